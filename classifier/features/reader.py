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
from classifier.features.vocabulary import Vocabulary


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

    def saved_words(self) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
        """As arrays and as JSON."""
        vocabulary = self.vocabulary
        values = {"words": vocabulary.words, "spellings": vocabulary.spellings}
        return {"pairs": vocabulary.pairs, "idf": self.idf}, values

    def restore_words(self, arrays: Mapping[str, NDArray[Any]], values: Mapping[str, Any]) -> None:
        self.vocabulary = Vocabulary(self.language, values["words"], arrays["pairs"], values["spellings"])
        self.idf = arrays["idf"]
