"""The default method: weighted stems and pairs of stems, and a linear SVM for each topic."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from classifier.examples import ClassifierError, Text
from classifier.features.reader import Reader
from classifier.features.tokens import batches
from classifier.features.vocabulary import Vocabulary
from classifier.methods.base import Method, Rows, Scores, State
from classifier.methods.svm import Machines, Vector, document_counts, fit_machines

# A Vietnamese word is mostly two syllables, so there a pair weighs as much as a single one.
_PAIR_WEIGHTS, _PAIR_WEIGHT = {"vi": 1.0, "zh": 1.0, "ja": 1.0}, 0.5


class Linear(Method, Reader):
    defaults = {"cost": 1.0}

    machines: Machines

    def __init__(self, language: str, **options: Any) -> None:
        super().__init__(language, **options)
        cost = self.options["cost"]
        if not isinstance(cost, int | float) or not 0 < cost < 1e6:
            raise ClassifierError(f"The option cost must be a number above 0, such as 1, not {cost!r}.")

    @staticmethod
    def beside(method: Method) -> "Linear":
        """The linear model that checks texts and explains scores for a method. A subclass may score in its own way."""
        return method if type(method) is Linear else Linear(method.language)

    def fit(self, texts: Sequence[Text], labels: csr_array) -> None:
        self.machines = self.machines_for(self.read(texts), np.arange(len(texts)), labels)

    def read(self, texts: Sequence[Text]) -> csr_array:
        """Take the vocabulary from the texts, and give their matrix."""
        self.vocabulary, matrix = Vocabulary.learn(self.language, texts)
        self.idf = self._weigh(document_counts(matrix, np.arange(len(texts))), len(texts))
        return matrix

    def machines_for(
        self,
        matrix: csr_array,
        rows: Rows,
        labels: csr_array,
        tick: Callable[[float], None] | None = None,
        effort: int = 1,
        softness: float = 1.0,
    ) -> Machines:
        """Learn from some rows of the matrix that `read` gave, so that folds share one reading."""
        return fit_machines(matrix, rows, labels, self._weigh, self.options["cost"] / softness, tick, effort)

    def score(self, texts: Sequence[Text]) -> Scores:
        scores = [self.machines.score(self.reading(batch).matrix) for batch in batches(texts)]
        return np.vstack(scores) if scores else np.zeros((0, len(self.machines.bias)), np.float32)

    def state(self) -> State:
        return State(self.saved_words() | self.machines.arrays())

    def restore(self, state: State) -> None:
        self.restore_words(state.arrays, state.values)
        self.machines = Machines.from_arrays(state.arrays)

    def details(self) -> dict[str, int]:
        return {"words": len(self.vocabulary.words) - 1, "pairs": len(self.vocabulary.pairs)}

    def _weigh(self, counts: Vector, documents: int) -> Vector:
        """IDF, and zero for the terms that these documents alone would not have put in the vocabulary."""
        idf = (1 + np.log((1 + documents) / (1 + counts))) * (counts > 0)
        pairs = slice(len(self.vocabulary.words), None)
        idf[pairs] *= (counts[pairs] > 1) * np.float32(_PAIR_WEIGHTS.get(self.language, _PAIR_WEIGHT))
        idf[0] = 0  # the unknown words
        return idf
