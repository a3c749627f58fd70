"""The extreme learning machine (Huang et al., 2006), and its variant with features weighted by regression.

The variant is from Salman, "Text Classification Based on Weighted Extreme Learning Machine" (2019). Three features feed
a random, fixed sigmoid layer, whose output weights come from least squares.

Where this departs from the paper:
- Its three numbers a document carry almost no topic. Here each feature has a value for every term: TF-IDF, TF over the
  highest TF, and whether the term is among the most frequent.
- It regresses on the class's number, which depends on the order of the classes. Here topic indicators are regressed on
  each feature's leave-one-out score, and no weight is negative.
- Its hidden layer is fully connected, and it iterates. Ours is sparse, and ridge regression needs no iteration.
- It uses Porter's stems. Languages other than English use their own stemmer.
"""

import sys
from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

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
from classifier.methods.base import Scores, State
from classifier.methods.prepared import PreparedMethod
from classifier.sparse import offsets

FEATURES = ("tf-idf", "tf", "thematic")
MOST_TERMS = 30_000
THEMATIC_WORDS = 10
# Each input feeds this many hidden units. A dense layer would take a gigabyte and do no better.
CONNECTIONS = 32
GAIN = 0.5  # the spread of a hidden unit's input
RIDGE = 0.3
_LONGEST_TEXT = 1_000_000
_BATCH = 2048  # in training, where a product of matrices gains from its size
_REGRESSION_SAMPLE = 2000


class Counted(NamedTuple):
    terms: list[str]  # the most frequent first
    counts: "array[int]"


class ELM(PreparedMethod[Counted]):
    defaults = {"hidden": 4096, "seed": 0}

    def __init__(self, language: str, **given: Any) -> None:
        super().__init__(language, **given)
        options.count(self.options, "hidden", least=8, most=16_384)
        options.count(self.options, "seed", least=0, most=2**31)

    def state(self) -> State:
        return State(self._arrays, {"terms": list(self._columns)})

    def restore(self, state: State) -> None:
        self._arrays = dict(state.arrays)
        self._columns = {term: column for column, term in enumerate(state.values["terms"])}
        units, weights = state.arrays["units"], state.arrays["input_weights"].astype(np.float32)
        starts = np.arange(0, units.size + 1, units.shape[1])
        self._layer = csr_array((weights.ravel(), units.ravel(), starts), (len(units), self.options["hidden"]))

    def _feature_weights(self, documents: Sequence[Counted], labels: csr_array) -> NDArray[np.float64]:
        return np.ones(len(FEATURES))

    def fit_prepared(self, documents: Sequence[Counted], labels: csr_array) -> None:
        frequencies = Counter(chain.from_iterable(document.terms for document in documents))
        terms = sorted(frequencies, key=lambda term: (-frequencies[term], term))[:MOST_TERMS]
        if not terms:
            raise ClassifierError("These documents hold only stop words and numbers: there is nothing to learn.")
        random, hidden = np.random.default_rng(self.options["seed"]), self.options["hidden"]
        shape = (len(FEATURES) * len(terms), CONNECTIONS)
        arrays = {
            "idf": np.log([(1 + len(documents)) / frequencies[term] for term in terms]).astype(np.float32),
            "units": random.integers(hidden, size=shape, dtype=np.int16),
            "input_weights": random.choice(np.array([-1, 1], np.int8), size=shape),
            "biases": random.uniform(-1, 1, hidden).astype(np.float32),
        }
        self.restore(State(arrays, {"terms": terms}))
        self._arrays["feature_weights"] = self._feature_weights(documents, labels)
        self._arrays["output_weights"] = self._least_squares(documents, labels.astype(np.float32))

    def _least_squares(self, documents: Sequence[Counted], labels: csr_array) -> NDArray[np.float32]:
        """Ridge regression from the hidden layer, solved over documents or units, whichever are fewer."""
        units, batches = self.options["hidden"], self._batches(len(documents), _BATCH)
        gram = RIDGE * np.eye(min(len(documents), units), dtype=np.float32)
        if len(documents) <= units:
            hidden = np.vstack([self._hidden(documents[rows]) for rows in batches])
            return hidden.T @ solve(gram + hidden @ hidden.T, labels.toarray(), assume_a="pos")
        targets = np.zeros((units, labels.shape[1]), np.float32)
        for rows in batches:
            hidden = self._hidden(documents[rows])
            gram += hidden.T @ hidden
            targets += hidden.T @ labels[rows]
        return solve(gram, targets, assume_a="pos")

    def _score_batch(self, documents: Sequence[Counted]) -> Scores:
        return self._hidden(documents) @ self._arrays["output_weights"]

    def _hidden(self, documents: Sequence[Counted]) -> NDArray[np.float32]:
        """The sigmoid layer. Its output is centred and scaled, as ridge regression expects."""
        weights, biases = self._arrays["feature_weights"], self._arrays["biases"]
        scales = weights / np.linalg.norm(weights) * GAIN * np.sqrt(len(biases) / CONNECTIONS)
        blocks = [block * float(scale) for block, scale in zip(self._blocks(documents), scales, strict=True)]
        outputs = expit((hstack(blocks, "csr") @ self._layer).toarray() + biases)
        return (outputs - expit(biases)) * np.float32(4 / GAIN / np.sqrt(len(biases)))

    def _blocks(self, documents: Sequence[Counted]) -> list[csr_array]:
        """The three features, each (documents, terms) with rows of unit length."""
        written = chain.from_iterable(document.terms for document in documents)
        terms = np.fromiter(map(self._columns.get, written, repeat(-1)), np.int32)
        frequency = np.frombuffer(b"".join(document.counts for document in documents), np.intc)
        owners = np.arange(len(documents)).repeat([len(document.terms) for document in documents])
        known = terms >= 0
        terms, frequency, owners = terms[known], frequency[known], owners[known]
        starts = offsets(np.bincount(owners, minlength=len(documents)))
        first = starts[owners]  # where the most frequent term of the same document is
        tf = frequency / frequency[first]
        tf_idf = (1 + np.log(frequency)) * self._arrays["idf"][terms]
        thematic = np.arange(len(terms)) - first < THEMATIC_WORDS
        units = [values / np.sqrt(np.bincount(owners, values**2.0))[owners] for values in (tf_idf, tf, thematic)]
        shape = (len(documents), len(self._columns))
        return [csr_array((values.astype(np.float32), terms.copy(), starts.copy()), shape) for values in units]

    def _prepare_batch(self, texts: Sequence[Text]) -> list[Counted]:
        analyser = analyser_for(self.language)
        stem = Stemmer.Stemmer("porter").stemWord if self.language == "en" else analyser.stem
        stems: dict[str, str] = {}
        documents = []
        for text in texts:
            words = analyser.words(f"{text.title}\n{text.body}"[:_LONGEST_TEXT])
            for word in set(words).difference(stems):
                stems[word] = sys.intern(stem(word)) if word[0].isalpha() and word not in analyser.stop_words else ""
            counts = dict(Counter(filter(None, map(stems.__getitem__, words))).most_common())
            documents.append(Counted(list(counts), array("i", counts.values())))
        return documents


class WeightedELM(ELM):
    def details(self) -> dict[str, Any]:
        return {"feature_weights": dict(zip(FEATURES, self._arrays["feature_weights"].tolist(), strict=True))}

    def _feature_weights(self, documents: Sequence[Counted], labels: csr_array) -> NDArray[np.float64]:
        rows = np.random.default_rng(self.options["seed"]).permutation(len(documents))[:_REGRESSION_SAMPLE]
        return _regress(self._blocks([documents[row] for row in rows]), labels[rows])


def _regress(blocks: list[csr_array], labels: csr_array) -> NDArray[np.float64]:
    """Regress the topic indicators on the scores that each feature alone gives to unseen documents."""
    targets = labels.toarray().astype(float)
    targets -= targets.mean(axis=0)
    scores = np.column_stack([_leave_one_out(block, targets).ravel() for block in blocks])
    # In front of a random layer a negative weight would act as a positive one, so none is allowed.
    weights = nnls(scores, targets.ravel())[0]
    return weights if weights.any() else np.ones(len(FEATURES))


def _leave_one_out(features: csr_array, targets: NDArray[np.float64]) -> NDArray[np.float64]:
    """Ridge regression's prediction for each row from all the others, which has a closed form."""
    inverse = inv((features @ features.T).toarray() + RIDGE * np.eye(len(targets)))
    return targets - inverse @ targets / np.diag(inverse)[:, None]
