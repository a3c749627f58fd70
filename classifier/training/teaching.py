"""Labels in other languages, and the topics' names in any, teach a language's word model.

An encoder's vectors mean the same in every language, so a regression on them can guess the topics of this language's
unlabelled documents. The word model learns from those guesses, and files without the encoder. As in `guessing`, they
live only inside one fit, and each fold guesses anew from its own labels.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import softmax

from classifier.encoder.runtime import Vectors, unit
from classifier.evaluation.figures import HeldOut
from classifier.examples import Text
from classifier.methods.base import Rows, Scores
from classifier.methods.linear import Linear
from classifier.model.base import Model
from classifier.sparse import indicator
from classifier.training.guessing import latent_space, surest_of_each_topic, useful_terms

_NAME_WEIGHT = 8.0  # of a text's likeness to a topic's name, which is all there is until labels say more
_OWN_WEIGHT = 4.0  # of a label in this language, against one in another
_PULL, _STEPS = 0.3, 40  # of the regression on the vectors
_DIMENSIONS, _ROUNDS = 150, 2
_WORDS_WEIGHT, _VECTORS_WEIGHT = 1.5, 0.6
_LEAST_CHANCE = 0.01
_DOUBTED = 0.2  # the share of each topic's guesses that is dropped
_ENOUGH_TO_TELL = 100  # held-out documents of equal weight
_SAMPLE = 1000  # unlabelled documents are enough to tell their mix


@dataclass(frozen=True)
class Teaching:
    """What an encoder made of a library."""

    own: Mapping[int, Vectors]  # the vector of each example, by its key
    unlabelled: Sequence[Text]
    unlabelled_vectors: Vectors
    foreign: Vectors  # of confirmed documents in other languages
    foreign_topics: Sequence[Sequence[int]]
    names: Mapping[int, Vectors]  # by topic: a row for each of its names and lists of seed words, in any language

    @property
    def topics(self) -> set[int]:
        return set(self.names).union(*self.foreign_topics)


@dataclass(frozen=True)
class Verdict:
    """How the same held-out documents fared with the teacher and without."""

    used: bool = True
    documents: int = 0
    accuracy: float | None = None
    accuracy_without: float | None = None

    @classmethod
    def of(cls, taught: HeldOut, untaught: HeldOut, unlabelled: Mapping[int, float]) -> Self:
        """The teacher must win or, while the cases are too few to show that, lose by no more than chance.

        First labels are often a few of each topic, which is not the library's mix. So a case also stands for its share
        of its topic's `unlabelled` documents.
        """
        _, ours, theirs = np.intersect1d(taught.keys, untaught.keys, return_indices=True)
        counted = taught.evidence[ours]
        right, without = taught.right[ours][counted], untaught.right[theirs][counted]
        if not len(right):
            return cls()
        topics = [taught.true[row][0] for row in ours[counted].tolist()]
        cases = Counter(topics)
        weights = np.array([1 + unlabelled.get(topic, 0) / cases[topic] for topic in topics])
        weights /= weights.sum()
        gains = weights * (right.astype(int) - without)
        enough = 1 / (weights @ weights) >= _ENOUGH_TO_TELL
        gain = round(gains.sum(), 9)
        used = gain > 0 if enough else gain >= -np.linalg.norm(gains)  # its standard error, if the two are alike
        return cls(bool(used), len(right), float(weights @ right), float(weights @ without))


def topic_sizes(models: Sequence[Model], texts: Sequence[Text]) -> dict[int, float]:
    """About how many of the texts each topic has. Each model has an equal say."""
    sample = texts[:: 1 + len(texts) // _SAMPLE]
    votes = Counter(topic for model in models for guess in model.predict(sample) for topic in guess.topics[:1])
    return {topic: count * len(texts) / len(sample) / len(models) for topic, count in votes.items()}


class Teacher:
    head_start = 1.0  # the strength of `rare_topics`, by the topics' sizes with their guesses

    def __init__(
        self, teaching: Teaching, keys: Sequence[int], topics: Sequence[int], linear: Linear, matrix: csr_array
    ) -> None:
        """The matrix holds the examples that have these `keys` first, and the teaching's unlabelled last."""
        self._examples = len(keys)
        self._unlabelled = np.arange(matrix.shape[0] - len(teaching.unlabelled), matrix.shape[0])
        self._latent = _with_constant(latent_space(useful_terms(linear, matrix), _DIMENSIONS))
        documents = np.vstack([*(teaching.own[key] for key in keys), teaching.foreign, teaching.unlabelled_vectors])
        named = np.array([topic in teaching.names for topic in topics])
        names = np.zeros((len(topics), documents.shape[1]), np.float32)
        if named.any():
            means = np.array([teaching.names[topic].mean(axis=0) for topic in topics if topic in teaching.names])
            names[named] = unit(means - means.mean(axis=0))
        # One centre for all languages: a language's own mean would take away the subject of a one-sided collection.
        documents = _with_constant(unit(documents - documents.sum(axis=0) / (len(documents) + 1)))
        self._own, self._foreign, self._pupils = np.split(documents, [len(keys), len(keys) + len(teaching.foreign)])
        self._start = _NAME_WEIGHT * np.vstack([names.T, np.zeros(len(topics), np.float32)])
        column = {topic: place for place, topic in enumerate(topics)}
        columns = [[column[topic] for topic in own] for own in teaching.foreign_topics]
        self._foreign_labels = _shares(indicator(columns, len(topics)))

    def extend(self, rows: Rows, labels: csr_array) -> tuple[Rows, csr_array]:
        """The labelled rows and their labels, followed by the surer guesses."""
        known, examples = _shares(labels), rows < self._examples
        by_vectors = self._by_vectors(rows[examples], known[examples])
        # The encoder reads only a text's opening, and knows few technical terms. Documents that share their words
        # mostly share their topic too, so each guess is weighed against what the others make of its words.
        latent = self._latent[np.append(rows, self._unlabelled)]
        weighted = latent.T * np.where(np.arange(len(latent)) < len(rows), np.float32(_OWN_WEIGHT), np.float32(1))
        ridge = np.linalg.solve(weighted @ latent + np.eye(latent.shape[1], dtype=np.float32), weighted)
        scores = by_vectors
        for _ in range(_ROUNDS):
            by_words = latent[len(rows) :] @ (ridge @ np.vstack([known, softmax(scores, axis=1)]))
            scores = _WORDS_WEIGHT * np.log(np.maximum(by_words, _LEAST_CHANCE)) + _VECTORS_WEIGHT * by_vectors
        sure, topics = surest_of_each_topic(scores, _DOUBTED).nonzero()
        guesses = indicator(topics[:, None].tolist(), labels.shape[1])
        return np.append(rows, self._unlabelled[sure]), vstack([labels, guesses], format="csr")

    def _by_vectors(self, rows: Rows, known: Scores) -> Scores:
        """A logistic regression's scores for the unlabelled. It starts from the topics' names, and is drawn to them."""
        from scipy.optimize import minimize

        vectors = np.vstack([self._own[rows], self._foreign])
        wanted = np.vstack([_OWN_WEIGHT * known, self._foreign_labels])
        weights, start = wanted.sum(axis=1, keepdims=True), self._start

        def loss(change: Scores) -> tuple[float, Scores]:
            chances = softmax(vectors @ (start + change.reshape(start.shape).astype(np.float32)), axis=1)
            value = _PULL * (change @ change) / 2 - np.sum(wanted * np.log(chances + 1e-12), dtype=float)
            return value, (vectors.T @ (weights * chances - wanted)).ravel() + _PULL * change

        change = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
        return (self._pupils @ (start + change.reshape(start.shape))).astype(np.float32)


def _with_constant(vectors: Vectors) -> Vectors:
    return np.hstack([vectors, np.ones((len(vectors), 1))], dtype=np.float32)


def _shares(labels: csr_array) -> Scores:
    """A document's topics share its one vote."""
    known = labels.toarray().astype(np.float32)
    return known / np.maximum(known.sum(axis=1, keepdims=True), 1)
