"""Methods that first reduce each text on its own, so that all the folds can share that work."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

import numpy as np
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.methods.base import Folds, Method, Scores

Document = TypeVar("Document")

BATCH = 256


class PreparedMethod(Method, Generic[Document]):
    @abstractmethod
    def _prepare_batch(self, texts: Sequence[Text]) -> list[Document]:
        """Reduce each text to what the method needs. Keep that small: training holds it for every text."""

    @abstractmethod
    def fit_prepared(self, documents: Sequence[Document], labels: csr_array) -> None: ...

    @abstractmethod
    def _score_batch(self, documents: Sequence[Document]) -> Scores:
        """Score some prepared texts. There may be none."""

    def prepare(self, texts: Sequence[Text]) -> list[Document]:
        return [document for rows in self._batches(len(texts)) for document in self._prepare_batch(texts[rows])]

    def score_prepared(self, documents: Sequence[Document]) -> Scores:
        return np.vstack([self._score_batch(documents[rows]) for rows in self._batches(len(documents))])

    def fit(self, texts: Sequence[Text], labels: csr_array) -> None:
        self.fit_prepared(self.prepare(texts), labels)

    def score(self, texts: Sequence[Text]) -> Scores:
        return self.score_prepared(self.prepare(texts))

    def fit_with_folds(self, texts: Sequence[Text], labels: csr_array, folds: Folds) -> Iterator[Scores]:
        documents = self.prepare(texts)
        for training, held_out in folds:
            self.fit_prepared([documents[row] for row in training], labels[training])
            yield self.score_prepared([documents[row] for row in held_out])
        self.fit_prepared(documents, labels)

    def _batches(self, count: int, size: int = BATCH) -> Iterator[slice]:
        """Batches of rows. There is always one, so that even no documents give scores of the right shape."""
        for start in range(0, max(count, 1), size):
            self.pulse()
            yield slice(start, start + size)
