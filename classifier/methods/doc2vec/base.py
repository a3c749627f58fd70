"""What the five Doc2Vec methods share: all but the classifier on top of the vectors."""

import sys
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.methods import options
from classifier.methods.base import Scores, State
from classifier.methods.doc2vec.preprocessing import PREPROCESSINGS, preprocess
from classifier.methods.doc2vec.vectors import ParagraphVectors, Vectors, Words
from classifier.methods.prepared import PreparedMethod

Arrays = dict[str, NDArray[Any]]

_VECTORS = "vectors_"  # starts the names of their arrays


class Doc2VecMethod(PreparedMethod[Sequence[str]]):
    # The paper's settings.
    defaults = {"preprocessing": "clean-lemma", "architecture": "dm", "epochs": 50, "min_count": 5, "seed": 0}
    folds = 3

    def __init__(self, language: str, **given: Any) -> None:
        super().__init__(language, **given)
        options.choose(self.options, "preprocessing", PREPROCESSINGS)
        options.choose(self.options, "architecture", ("dm", "dbow"))
        options.count(self.options, "epochs", most=1000)
        options.count(self.options, "min_count", most=1000)
        options.count(self.options, "seed", least=0, most=2**31)

    @abstractmethod
    def _learn(self, vectors: Vectors, members: NDArray[np.bool_]) -> Arrays:
        """Fit the classifier. `members` is (documents, topics), with two or more topics and none empty."""

    @abstractmethod
    def _predict(self, arrays: Arrays, vectors: Vectors) -> NDArray[np.floating]:
        """Scores, (documents, topics)."""

    def fit_prepared(self, documents: Words, labels: csr_array) -> None:
        self._vectors = ParagraphVectors.learn(documents, self.options, self.pulse)
        # Inferred like those of new documents: the vectors left by training are distributed differently.
        self.fit_vectors(self._vectors.infer(documents, self.pulse), labels)

    def fit_vectors(self, vectors: Vectors, labels: csr_array) -> None:
        known = labels.sum(axis=0) > 0
        learned = self._learn(vectors, labels[:, known].astype(bool).toarray()) if known.sum() > 1 else {}
        self._arrays = learned | {"known": known}

    def score_vectors(self, vectors: Vectors) -> Scores:
        known = self._arrays["known"]
        scores = np.zeros((len(vectors), len(known)), np.float32)
        if len(vectors) and known.sum() > 1:
            scores[:, known] = self._predict(self._arrays, vectors)
        scores[:, ~known] = scores.min(axis=1, keepdims=True) - 1
        return scores

    def state(self) -> State:
        vectors = self._vectors.state
        arrays = {_VECTORS + name: array for name, array in vectors.arrays.items()}
        return State(self._arrays | arrays, vectors.values)

    def restore(self, state: State) -> None:
        self._arrays = {name: array for name, array in state.arrays.items() if not name.startswith(_VECTORS)}
        arrays = {name.removeprefix(_VECTORS): state.arrays[name] for name in state.arrays.keys() - self._arrays}
        self._vectors = ParagraphVectors(self.options, State(arrays, state.values))

    def _prepare_batch(self, texts: Sequence[Text]) -> list[Sequence[str]]:
        # A string of its own for each occurrence of a word would take eight times the memory.
        return [
            tuple(map(sys.intern, preprocess(text, self.language, self.options["preprocessing"]))) for text in texts
        ]

    def _score_batch(self, documents: Words) -> Scores:
        return self.score_vectors(self._vectors.infer(documents, self.pulse))
