"""Texts that no score should be trusted for: empty, garbled, or in another language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.languages import contradicts
from classifier.methods.linear import Linear
from classifier.sparse import chunks, row_sums

_SAMPLE = 2000  # characters
_ORDINARY = 0.97  # the share of training documents that set what is ordinary
_ENOUGH_WORDS = 12  # to judge a text by how many are known
# Replacement, control and private characters, and UTF-8 that was read as a one-byte encoding.
_DEBRIS = re.compile(
    "[\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]|[ÃÄÅÆ][\xa1-\xbfŸœ‘‡–ž]|á[º»]|\\(cid:\\d+\\)"
)


@dataclass(frozen=True)
class Doubts:
    """What is ordinary for the library's texts. Only a text whose words are unusual gets a closer look."""

    rarity: float  # the mean IDF of a text's words that few training documents exceed
    known: float  # the share of a new text's words that the model can expect to know

    @classmethod
    def learn(cls, linear: Linear, matrix: csr_array) -> Self:
        rows = np.arange(matrix.shape[0])[:: 1 + matrix.shape[0] // 5000]
        rarities = np.concatenate([_rarity(linear, chunk) for chunk in chunks(matrix, rows)])
        # After Good and Turing: new words come as often as those that only one document has.
        words = linear.idf[: len(linear.vocabulary.words)]
        uses = np.concatenate([c.indices[c.indices < len(words)] for c in chunks(matrix, rows)])
        known = float(np.mean(words[uses] < words.max())) if len(uses) else 0.0
        return cls(float(np.quantile(rarities, _ORDINARY)), known)

    def find(
        self,
        linear: Linear,
        texts: Sequence[Text],
        matrix: csr_array,
        lengths: NDArray[np.int64],
        unknown: NDArray[np.int64],
    ) -> list[str]:
        """The doubt about each text, or "". `unknown` counts the words of each that the model has never met."""
        usable = row_sums(matrix, linear.vocabulary.meaningful.take(matrix.indices).astype(np.int32)) > 0
        doubts = [""] * len(texts)
        unusual = ~usable | (_rarity(linear, matrix, unknown) > self.rarity)
        for row in np.flatnonzero(unusual).tolist():
            text = f"{texts[row].title[:_SAMPLE]} {texts[row].body[: 50 * _SAMPLE]}"
            sample = text[:_SAMPLE]
            if len(_DEBRIS.findall(sample)) > 0.03 * len(sample):
                doubts[row] = "garbled"
            elif not usable[row] and not unknown[row]:
                doubts[row] = "empty"
            elif contradicts(text, linear.language):
                doubts[row] = "wrong_language"
            elif lengths[row] >= _ENOUGH_WORDS and 1 - unknown[row] / lengths[row] < self.known / 3:
                doubts[row] = "garbled"
            elif not usable[row]:
                doubts[row] = "off_topic"
        return doubts


def _rarity(linear: Linear, matrix: csr_array, unknown: NDArray[np.int64] | int = 0) -> NDArray[np.float64]:
    """The mean IDF of each text's words, with the unknown ones as rare as any."""
    words = len(linear.vocabulary.words)
    values = matrix.data * ((matrix.indices < words) & (matrix.indices > 0))
    total = row_sums(matrix, values * linear.idf.take(matrix.indices)) + unknown * linear.idf[words - 1]
    return total / (row_sums(matrix, values) + unknown + 1e-9)
