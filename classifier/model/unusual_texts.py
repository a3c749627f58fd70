"""Texts that no score should be trusted for: empty, garbled, in another language, or on none of the topics."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.features.reader import Reader, Reading
from classifier.languages import contradicts
from classifier.methods.base import Rows
from classifier.sparse import row_sums, steps

_SAMPLE = 2000  # characters
_UNUSUAL = 0.03  # the share of the training documents that count as unusual
_NO_LIMIT = -1e30
_ENOUGH_WORDS = 12  # to judge a text by how many are known
_FAMILIAR = 0.75  # of the usual share of known words; a text with less is never archived
_MOST_DEBRIS = 0.02  # of the characters
# Replacement, control and private characters, UTF-8 read as a one-byte encoding, and a PDF's unmapped glyphs.
_DEBRIS = re.compile("[\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]|[ÃÄÅÆ][\xa1-\xbfŸœ‘‡–ž]|á[º»]|\\(cid:\\d+\\)")


@dataclass(frozen=True)
class TextCheck:
    """What is ordinary for the library's texts. Only an unusual one gets the slower, closer look."""

    rarity: float  # the mean IDF of a text's words beyond which it may not be ordinary prose
    known: float  # the share of a new text's words that the model can expect to know
    lowest_fit: float  # the best linear score under which a text is on none of the topics

    @classmethod
    def learn(cls, reader: Reader, matrix: csr_array, rows: Rows, best_scores: NDArray[np.float64]) -> Self:
        """`best_scores` are those of the held-out documents."""
        # Unusually low, and much lower if a topic still claims the text: of two topics, one always does.
        unusual = float(np.quantile(best_scores, _UNUSUAL)) if len(best_scores) else _NO_LIMIT
        lowest_fit = min(unusual, unusual / 2)
        sample = matrix[rows[:: 1 + len(rows) // 2000]]
        if not sample.nnz:
            return cls(0.0, 0.0, lowest_fit)
        # After Good and Turing: new words come as often as those that only one document has.
        words = reader.idf[: len(reader.vocabulary.words)]
        known = np.mean(words[sample.indices[sample.indices < len(words)]] < words.max())
        usual, high = np.quantile(_rarity(reader, sample, 0), [0.5, 1 - _UNUSUAL])
        return cls(float(max(high, usual + (words.max() - usual) / 3)), float(known), lowest_fit)

    def find(self, reader: Reader, reading: Reading, fit: NDArray[np.float64]) -> list[str]:
        """The problem with each text, or "". `fit` is each one's best score."""
        texts, stream, matrix = reading.texts, reading.stream, reading.matrix
        lengths = stream.lengths
        unknown = steps((stream.words == 0).nonzero()[0].searchsorted(stream.starts[::2]))
        usable = row_sums(stream.starts[::2], reader.vocabulary.meaningful.take(stream.words))
        off_topic = ~usable | (fit < self.lowest_fit)
        problems = [""] * len(texts)
        strange = _rarity(reader, matrix, unknown) > self.rarity
        known = 1 - unknown / np.maximum(lengths, 1)
        # A foreign text may be too short to name its language, and a wrong encoding spares the plainest words.
        unfamiliar = (known < _FAMILIAR * self.known) & (strange | (lengths >= _ENOUGH_WORDS))
        for row in (off_topic | strange | (known < 0.9 * self.known)).nonzero()[0].tolist():
            text = f"{texts[row].title[:_SAMPLE]} {texts[row].body[: 50 * _SAMPLE]}"
            if len(_DEBRIS.findall(text, 0, _SAMPLE)) > _MOST_DEBRIS * min(len(text), _SAMPLE):
                problems[row] = "garbled"
            elif not usable[row] and not unknown[row]:
                problems[row] = "empty"
            elif (strange[row] or unfamiliar[row]) and contradicts(text, reader.language):
                problems[row] = "wrong_language"
            elif lengths[row] >= _ENOUGH_WORDS and known[row] < self.known / 3:
                problems[row] = "garbled"
            elif off_topic[row] or unfamiliar[row]:
                problems[row] = "off_topic"
        return problems


def _rarity(reader: Reader, matrix: csr_array, unknown: NDArray[np.int64] | int) -> NDArray[np.float64]:
    """The mean IDF of each text's words, with the unknown ones as rare as the rarest."""
    idf = reader.word_idf.take(matrix.indices, mode="clip")
    total = row_sums(matrix.indptr, matrix.data * idf) + unknown * reader.highest_idf
    return total / (row_sums(matrix.indptr, matrix.data * (idf > 0)) + unknown + 1e-9)
