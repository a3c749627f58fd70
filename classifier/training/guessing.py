"""Day one: while labels are few, unlabelled documents are given guessed topics to learn from.

The guesses live only inside one fit. Each fold guesses anew from its own labels, so no held-out label leaks.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from classifier.encoder.runtime import unit
from classifier.methods.base import Rows, Scores
from classifier.methods.linear import Linear
from classifier.methods.svm import document_counts
from classifier.sparse import indicator, unit_rows

MOST_GUESSED = 8000
_FEW_LABELS = 30  # a topic; beyond it, guesses stop helping
_FEW_LABELS_IF_UNEVEN = 10
_MOST_TOPICS = 100
_DIMENSIONS = 50
_ROUNDS = 3


def guessing_helps(labels: csr_array, unlabelled: int) -> bool:
    documents, topics = labels.shape
    return topics <= _MOST_TOPICS and documents <= _FEW_LABELS * topics and unlabelled >= max(2 * documents, 20)


def useful_terms(linear: Linear, matrix: csr_array) -> csr_array:
    """The weighted rows, without the pairs of words that are too rare to link documents."""
    vocabulary = linear.vocabulary
    useful = vocabulary.meaningful & (document_counts(matrix, np.arange(matrix.shape[0])) >= 3)
    useful[: len(vocabulary.words)] = True
    return unit_rows(matrix[:, useful], linear.idf[useful])


def latent_space(terms: csr_array, dimensions: int) -> NDArray[np.float32]:
    """Latent semantic analysis: words that keep the same company come to stand for each other."""
    from sklearn.utils.extmath import randomized_svd

    left, strengths, _ = randomized_svd(terms, dimensions, n_iter=2, random_state=0)
    return unit(left * strengths)


class Guesser:
    head_start = 0.0  # its guesses have already evened the topics out

    def __init__(self, linear: Linear, matrix: csr_array, labelled: int) -> None:
        """The matrix holds the `labelled` rows first, then the unlabelled."""
        self._linear, self._matrix = linear, matrix
        self._unlabelled = np.arange(labelled, matrix.shape[0])
        self._terms = useful_terms(linear, matrix)
        self._latent = latent_space(self._terms, _DIMENSIONS)

    def extend(self, rows: Rows, labels: csr_array) -> tuple[Rows, csr_array]:
        """The labelled rows and their labels, followed by the surest guesses."""
        known = labels.toarray()
        first = self._first_scores(rows, labels)
        shares = np.bincount(first.argmax(axis=1)) / len(first)
        spread_over = np.exp(-np.sum(shares * np.log(shares + 1e-9)))
        # Where a few topics hold most documents, self-training lets them spill into the small ones. Then the
        # guesses stay close to the first scores, and are given up sooner.
        even = spread_over > 0.75 * known.any(axis=0).sum()
        if not even and len(rows) > _FEW_LABELS_IF_UNEVEN * known.shape[1]:
            return rows, labels
        scores, terms = first, self._terms[self._unlabelled]
        for _ in range(_ROUNDS):
            counts = terms.T @ surest_of_each_topic(scores, 0.3) + 3 * (self._terms[rows].T @ known)
            scores = _standardise(terms @ _naive_bayes(counts, even))
            scores[:, ~known.any(axis=0)] = scores.min() - 1
        if not even:
            scores += first / 2
        leads = _leads(scores)
        sure = np.flatnonzero(leads > np.quantile(leads, 0.3 if even else 0.4))
        guesses = indicator(scores[sure].argmax(axis=1)[:, None].tolist(), known.shape[1])
        return np.append(rows, self._unlabelled[sure]), vstack([labels, guesses], format="csr")

    def _first_scores(self, rows: Rows, labels: csr_array) -> Scores:
        """The SVM's scores plus those of a ridge regression in the latent space."""
        known, latent = labels.toarray(), self._latent[rows]
        ridge = np.linalg.solve(latent.T @ latent + np.eye(latent.shape[1]) / 2, latent.T @ (known - known.mean(0)))
        direct = self._linear.machines_for(self._matrix, rows, labels).score(self._matrix[self._unlabelled])
        direct = np.maximum(direct, direct[:, known.any(axis=0)].min())
        return _standardise(self._latent[self._unlabelled] @ ridge) + _standardise(direct)


def _naive_bayes(counts: NDArray[np.float32], even: bool) -> NDArray[np.float32]:
    """Term weights from (terms, topics) counts: of topics made equal in size, or else of their complements."""
    if even:
        counts = counts / (counts.sum(axis=0) + 1e-9) * counts.sum(axis=0).mean() + 0.1
        return np.log(counts / counts.sum(axis=0))
    counts = counts.sum(axis=1, keepdims=True) - counts + 0.1
    return -np.log(counts / counts.sum(axis=0))


def surest_of_each_topic(scores: Scores, dropped: float) -> NDArray[np.float32]:
    """Ones at each row's best topic, but for the share of each topic's rows that lead by least."""
    best, leads = scores.argmax(axis=1), _leads(scores)
    chosen = np.zeros(scores.shape, dtype=np.float32)
    for topic in np.unique(best):
        chosen[:, topic] = (best == topic) & (leads >= np.quantile(leads[best == topic], dropped))
    return chosen


def _leads(scores: Scores) -> NDArray[np.float32]:
    return np.diff(np.sort(scores, axis=1)[:, -2:], axis=1)[:, 0]


def _standardise(scores: Scores) -> Scores:
    centred = scores - scores.mean(axis=1, keepdims=True)
    return centred / (centred.std() + 1e-9)
