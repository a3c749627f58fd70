"""The extreme learning machine (Huang et al., 2006), and its variant with features weighted by regression."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.linalg import inv, solve
from scipy.optimize import nnls
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from classifier.examples import ClassifierError, Text
from classifier.languages import analyser_for
from classifier.methods import options
from classifier.methods.base import Method, Rows, Scores, State

Counts = Sequence[Counter[str]]

FEATURES = ("tf-idf", "tf", "thematic")
MOST_TERMS = 30_000
THEMATIC_WORDS = 10
# Each input feeds this many hidden units. A dense layer would take a gigabyte and do no better.
CONNECTIONS = 32
GAIN = 0.5  # the spread of a hidden unit's input
RIDGE = 0.3
_LONGEST_TEXT = 1_000_000
_BATCH = 2048
_REGRESSION_SAMPLE = 2000


class ELM(Method):
    defaults = {"hidden": 4096, "seed": 0}

    def __init__(self, language: str, **given: Any) -> None:
        super().__init__(language, **given)
        options.count(self.options, "hidden", least=8, most=16_384)
        options.count(self.options, "seed", least=0, most=2**31)

    def fit(self, texts: Sequence[Text], labels: csr_array) -> None:
        self._fit(self._count(texts), labels)

    def score(self, texts: Sequence[Text]) -> Scores:
        return self._score(self._count(texts))

    def fit_with_folds(
        self, texts: Sequence[Text], labels: csr_array, folds: Sequence[tuple[Rows, Rows]]
    ) -> Iterator[Scores]:
        counts = self._count(texts)
        for training, held_out in folds:
            self._fit([counts[row] for row in training], labels[training])
            yield self._score([counts[row] for row in held_out])
        self._fit(counts, labels)

    def state(self) -> State:
        return State(self._arrays, {"terms": list(self._columns)})

    def restore(self, state: State) -> None:
        self._arrays = dict(state.arrays)
        self._columns = {term: column for column, term in enumerate(state.values["terms"])}
        units, weights = state.arrays["units"], state.arrays["input_weights"].astype(np.float32)
        starts = np.arange(0, units.size + 1, units.shape[1])
        self._layer = csr_array((weights.ravel(), units.ravel(), starts), (len(units), self.options["hidden"]))

    def _feature_weights(self, blocks: list[csr_array], labels: csr_array) -> NDArray[np.float64]:
        return np.ones(len(FEATURES))

    def _fit(self, counts: Counts, labels: csr_array) -> None:
        frequencies = Counter(term for document in counts for term in document)
        terms = sorted(frequencies, key=lambda term: (-frequencies[term], term))[:MOST_TERMS]
        if not terms:
            raise ClassifierError("These documents hold only stop words and numbers: there is nothing to learn.")
        random, hidden = np.random.default_rng(self.options["seed"]), self.options["hidden"]
        shape = (len(FEATURES) * len(terms), CONNECTIONS)
        arrays = {
            "idf": np.log([(1 + len(counts)) / frequencies[term] for term in terms]).astype(np.float32),
            "units": random.integers(hidden, size=shape, dtype=np.int16),
            "input_weights": random.choice(np.array([-1, 1], np.int8), size=shape),
            "biases": random.uniform(-1, 1, hidden).astype(np.float32),
        }
        self.restore(State(arrays, {"terms": terms}))
        blocks = self._blocks(counts)
        self._arrays["feature_weights"] = self._feature_weights(blocks, labels)
        self._arrays["output_weights"] = self._least_squares(blocks, labels.astype(np.float32))

    def _least_squares(self, blocks: list[csr_array], labels: csr_array) -> NDArray[np.float32]:
        """Ridge regression from the hidden layer, solved over documents or units, whichever are fewer."""
        documents, units = labels.shape[0], self.options["hidden"]
        if documents <= units:
            hidden = np.vstack(list(self._hidden(blocks)))
            gram = hidden @ hidden.T + RIDGE * np.eye(documents, dtype=np.float32)
            return hidden.T @ solve(gram, labels.toarray(), assume_a="pos")
        gram, targets = (
            RIDGE * np.eye(units, dtype=np.float32),
            np.zeros((units, labels.shape[1]), np.float32),
        )
        for number, hidden in enumerate(self._hidden(blocks)):
            gram += hidden.T @ hidden
            targets += hidden.T @ labels[number * _BATCH : (number + 1) * _BATCH]
        return solve(gram, targets, assume_a="pos")

    def _score(self, counts: Counts) -> Scores:
        output = self._arrays["output_weights"]
        return np.vstack([output[:0], *(hidden @ output for hidden in self._hidden(self._blocks(counts)))])

    def _hidden(self, blocks: list[csr_array]) -> Iterator[NDArray[np.float32]]:
        """The sigmoid layer, a batch at a time. Its output is centred and scaled, for the ridge's sake."""
        weights, biases = self._arrays["feature_weights"], self._arrays["biases"]
        scales = weights / np.linalg.norm(weights) * GAIN * np.sqrt(len(biases) / CONNECTIONS)
        inputs = hstack([block * float(scale) for block, scale in zip(blocks, scales, strict=True)], "csr")
        for start in range(0, inputs.shape[0], _BATCH):
            self.pulse()
            outputs = expit((inputs[start : start + _BATCH] @ self._layer).toarray() + biases)
            yield (outputs - expit(biases)) * np.float32(4 / GAIN / np.sqrt(len(biases)))

    def _blocks(self, counts: Counts) -> list[csr_array]:
        """The three features, each (documents, terms) with rows of unit length."""
        columns = self._columns
        rows = [[(columns[term], n) for term, n in document.most_common() if term in columns] for document in counts]
        terms, frequency = np.array([pair for row in rows for pair in row], np.int32).reshape(-1, 2).T
        lengths = np.array([len(row) for row in rows], np.int32)
        starts = np.append(0, np.cumsum(lengths))
        first = np.repeat(starts[:-1], lengths)  # where the most frequent term of the same document is
        tf = frequency / frequency[first]
        tf_idf = (1 + np.log(frequency)) * self._arrays["idf"][terms]
        thematic = np.arange(len(terms)) - first < THEMATIC_WORDS
        owners = np.repeat(np.arange(len(rows)), lengths)
        units = [values / np.sqrt(np.bincount(owners, values**2.0))[owners] for values in (tf_idf, tf, thematic)]
        shape = (len(rows), len(columns))
        return [csr_array((values.astype(np.float32), terms.copy(), starts.copy()), shape) for values in units]

    def _count(self, texts: Sequence[Text]) -> list[Counter[str]]:
        analyser = analyser_for(self.language)
        stem = Stemmer.Stemmer("porter").stemWord if self.language == "en" else analyser.stem
        stems: dict[str, str] = {}
        counts = []
        for number, text in enumerate(texts):
            if number % _BATCH == 0:
                self.pulse()
            words = analyser.words(f"{text.title}\n{text.body}"[:_LONGEST_TEXT])
            for word in set(words).difference(stems):
                stems[word] = stem(word) if word[0].isalpha() and word not in analyser.stop_words else ""
            counts.append(Counter(filter(None, map(stems.__getitem__, words))))
        return counts


class WeightedELM(ELM):
    def details(self) -> dict[str, Any]:
        return {"feature_weights": dict(zip(FEATURES, self._arrays["feature_weights"].tolist(), strict=True))}

    def _feature_weights(self, blocks: list[csr_array], labels: csr_array) -> NDArray[np.float64]:
        """Regress the topic indicators on the scores that each feature alone gives to unseen documents."""
        rows = np.random.default_rng(self.options["seed"]).permutation(labels.shape[0])[:_REGRESSION_SAMPLE]
        targets = labels[rows].toarray().astype(float)
        targets -= targets.mean(axis=0)
        scores = np.column_stack([_leave_one_out(block[rows], targets).ravel() for block in blocks])
        # In front of a random layer a negative weight would act as a positive one, so none is allowed.
        weights = nnls(scores, targets.ravel())[0]
        return weights if weights.any() else np.ones(len(FEATURES))


def _leave_one_out(features: csr_array, targets: NDArray[np.float64]) -> NDArray[np.float64]:
    """Ridge regression's prediction for each row from all the others, which has a closed form."""
    inverse = inv((features @ features.T).toarray() + RIDGE * np.eye(len(targets)))
    return targets - inverse @ targets / np.diag(inverse)[:, None]
