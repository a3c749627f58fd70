"""A model's words with their rarity, and batches of texts that were read with them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.features.tokens import Stream
from classifier.features.vocabulary import Spellings, Vocabulary
from classifier.features.word_list import WordList


@dataclass(frozen=True)
class Reading:
    """A batch of texts, read once for scores, checks and explanations."""

    texts: Sequence[Text]
    stream: Stream
    tokens_at: Callable[[NDArray[np.int64]], list[str]]
    matrix: csr_array


class Reader:
    language: str
    vocabulary: Vocabulary
    idf: NDArray[np.float32]

    def reading(self, batch: Sequence[Text]) -> Reading:
        stream, tokens_at = self.vocabulary.tokeniser.trace(batch)
        return Reading(batch, stream, tokens_at, self.vocabulary.count(stream))

    @cached_property
    def word_idf(self) -> NDArray[np.float32]:
        """The IDF of each word, and then a zero that stands for every pair."""
        return np.append(self.idf[: len(self.vocabulary.words)], np.float32(0))

    @cached_property
    def highest_idf(self) -> float:
        return float(self.word_idf.max())

    def saved_words(self) -> dict[str, NDArray[Any]]:
        vocabulary, spellings = self.vocabulary, self.vocabulary.spellings
        return {
            "words": vocabulary.words.data,
            "spellings": spellings.tokens.data,
            "spelled": spellings.numbers,
            "pairs": vocabulary.pairs,
            "pair_table": vocabulary.pair_table,
            "idf": self.idf,
        }

    def restore_words(self, arrays: Mapping[str, NDArray[Any]], values: Mapping[str, Any]) -> None:
        """A file before version 4 has its words among the `values` of its JSON."""
        if "words" in values:
            words, spellings = WordList.of(values["words"]), Spellings.of(values["spellings"])
        else:
            words, spellings = WordList(arrays["words"]), Spellings(WordList(arrays["spellings"]), arrays["spelled"])
        self.vocabulary = Vocabulary(self.language, words, arrays["pairs"], spellings, arrays.get("pair_table"))
        self.idf = arrays["idf"]
