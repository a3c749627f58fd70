"""Texts as short vectors that lie close when the texts are about the same things."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from classifier.examples import Text
from classifier.features.tokens import batches
from classifier.features.vocabulary import Vocabulary
from classifier.sparse import unit_rows

Vectors = NDArray[np.float32]

_MOST_DIMENSIONS = 100
_MOST_TERMS = 60_000
# The documents that a word and a pair of words must be in, among few documents and among many.
_FEW_DOCUMENTS, _RAREST_AMONG_FEW, _RAREST = 1000, (2, 3), (3, 5)


def unit(vectors: Vectors) -> Vectors:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


class Space:
    """Latent semantic analysis of a sample. Other texts can then be placed in it."""

    def __init__(self, language: str, sample: Sequence[Text]) -> None:
        from sklearn.utils.extmath import randomized_svd

        self.language = language
        self.vocabulary, counts = Vocabulary.learn(language, sample)
        spread = np.bincount(counts.indices, minlength=counts.shape[1]) * self.vocabulary.meaningful
        is_word = np.arange(len(spread)) < len(self.vocabulary.words)
        rarest = _RAREST_AMONG_FEW if len(sample) < _FEW_DOCUMENTS else _RAREST
        useful = np.flatnonzero(spread >= np.where(is_word, *rarest))
        self.columns = np.sort(useful[np.argsort(-spread[useful], kind="stable")[:_MOST_TERMS]])
        self._idf = np.log(len(sample) / spread[self.columns]).astype(np.float32)
        self.terms = self._weighted(counts)  # (sample, columns)
        dimensions = min(_MOST_DIMENSIONS, round(2 * len(sample) ** 0.5), *self.terms.shape)
        self._axes = np.zeros((len(self.columns), 1), np.float32)
        if self.terms.data.any():
            self._axes = randomized_svd(self.terms, dimensions, n_iter=3, random_state=0)[2].T.copy()
        self.vectors = unit(self.terms @ self._axes)  # all zero for a text that shares no term with another

    def place(self, texts: Sequence[Text]) -> tuple[Vectors, csr_array]:
        """Their vectors and their terms, as those of the sample."""
        terms = self._weighted(self.count(texts))
        return unit(terms @ self._axes), terms

    def count(self, texts: Sequence[Text]) -> csr_array:
        """(texts, all the vocabulary's terms)."""
        counted = [self.vocabulary.count(self.vocabulary.tokeniser.stream(batch)) for batch in batches(texts)]
        return vstack(counted, format="csr")

    def term(self, column: int) -> str:
        """A name for one of `terms`' columns, which is the same in another space."""
        number, words = int(self.columns[column]), self.vocabulary.words
        if number < len(words):
            return words[number]
        pair = int(self.vocabulary.pairs[number - len(words)])
        return f"{words[pair >> 32]} {words[pair & 0xFFFFFFFF]}"

    def _weighted(self, counts: csr_array) -> csr_array:
        return unit_rows(counts[:, self.columns], self._idf)
