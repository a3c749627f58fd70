"""One linear support-vector machine a topic, each over its own weighting of the terms.

A term's weight for a topic is its IDF times the root of its naive Bayes log-ratio (after Wang and Manning,
2012), and a document is scaled to unit length under those weights.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from classifier.methods.base import Rows, Scores
from classifier.sparse import chunks, from_arrays, stack, stored, to_arrays, unit_rows, with_values

Vector = NDArray[np.float32]

_SMOOTHING, _FLOOR = 2.0, 0.2  # of the log-ratio
_DENSE_CELLS = 12_000_000  # beyond this many terms times topics, each topic keeps only its weightiest terms
_FEWEST_TERMS = 10_000
_WORK = 40_000_000  # stored values that all topics together may learn from before negatives are sampled
_FEWEST_ROWS, _MOST_ROWS = 400, 20_000
_ROWS_FOR_ALL, _ENOUGH_ROWS = 650_000, 1000  # each topic gets this many negatives, unless the topics are thousands
_TOPICS_A_RIVAL, _MOST_RIVALS = 25, 6  # negatives for each of a topic's own rows: more among many topics
_PASSES = 8
_BLOCK = 16  # topics whose hard negatives are found in one product
_NEVER = -3.0  # the score of a topic without examples


@dataclass(frozen=True)
class Machines:
    weights: Any  # (terms, topics), dense or sparse
    # The squared term weights, for a document's length: a part that the topics share, and each one's excess.
    shared: Vector
    excess: Any
    bias: Vector

    def score(self, matrix: csr_array) -> Scores:
        squares = with_values(matrix, matrix.data * matrix.data)
        lengths = _dense(squares @ self.excess) + (squares @ self.shared)[:, None]
        return _dense(matrix @ self.weights) / np.sqrt(np.maximum(lengths, 1e-6)) + self.bias

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {"weights": self.weights, "excess": self.excess}
        if not isinstance(self.weights, np.ndarray):
            arrays = to_arrays("weights", self.weights) | to_arrays("excess", self.excess)
        return {"shared": self.shared, "bias": self.bias} | arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        # A file before version 4 has half precision, which SciPy cannot multiply.
        arrays = {name: a.astype(np.float32) if a.dtype == np.float16 else a for name, a in arrays.items()}
        weights, excess = (arrays[n] if n in arrays else from_arrays(n, arrays) for n in ("weights", "excess"))
        return cls(weights, arrays["shared"], excess, arrays["bias"])


def document_counts(matrix: csr_array, rows: Rows) -> Vector:
    """In how many of the rows each term stands."""
    counts = np.zeros(matrix.shape[1], np.float32)
    for chunk in chunks(matrix, rows):
        np.add.at(counts, chunk.indices, np.float32(1))
    return counts


def fit_machines(
    matrix: csr_array,
    rows: Rows,
    labels: csr_array,
    weigh: Callable[[Vector, int], Vector],
    cost: float,
    tick: Callable[[float], None] | None,
    effort: int = 1,
) -> Machines:
    """Learn from some `rows` of the matrix, with one row of `labels` each.

    `weigh` gives IDFs from document counts. `tick` is told the share that is done. More `effort` samples less.
    """
    terms, topics = matrix.shape[1], labels.shape[1]
    counts = document_counts(matrix, rows)
    idf = weigh(counts, len(rows))
    # The squared weight of a term for any topic that lacks it.
    shared = idf * idf * (_FLOOR + np.log1p(counts / _SMOOTHING))
    dense = terms * topics <= _DENSE_CELLS
    keep = max(_FEWEST_TERMS, _DENSE_CELLS // topics)
    per_row = max(matrix.nnz / matrix.shape[0], 1)
    fewest = np.clip(_ROWS_FOR_ALL * min(len(rows) / _MOST_ROWS, 1) / topics, _FEWEST_ROWS, _ENOUGH_ROWS)
    quota = int(np.clip(effort * _WORK / (2 * topics * per_row), fewest, _MOST_ROWS))
    rivals = np.clip(topics / _TOPICS_A_RIVAL, 1, _MOST_RIVALS)
    weights, excess, bias = [], [], np.full(topics, _NEVER, dtype=np.float32)
    for topic, (positive, negative) in enumerate(_sides(matrix, rows, labels, idf, quota)):
        if tick and topic % (1 + topics // 10) == 0:
            tick(topic / topics)
        slopes, squares = np.zeros_like(idf), shared
        if len(positive) and len(negative):
            inside = document_counts(matrix, positive)
            used = np.flatnonzero(inside > 0)
            ratios = _log_ratios(inside[used], counts[used], len(positive) / len(rows))
            squares = shared.copy()
            squares[used] = idf[used] ** 2 * (_FLOOR + np.abs(ratios))
            size = int(np.clip(rivals * len(positive), quota, _MOST_ROWS))
            slopes, bias[topic] = _fit_one(matrix, positive, negative, np.sqrt(squares), size, cost)
        elif len(positive):
            bias[topic] = 1.0  # every document has this topic
        weights.append(slopes if dense else _prune(slopes, np.sqrt(counts), keep))
        excess.append(squares - shared if dense else _prune(squares - shared, counts, keep))
    join = np.column_stack if dense else lambda parts: vstack(parts, format="csr").T.tocsr()
    return Machines(join(weights), shared, join(excess), bias)


def _sides(matrix: csr_array, rows: Rows, labels: csr_array, idf: Vector, quota: int) -> Iterator[tuple[Rows, Rows]]:
    """Each topic's rows and the other rows; if those will be sampled, the most like the topic come first."""
    by_topic = labels.tocsc()
    members = np.split(by_topic.indices, by_topic.indptr[1:-1])
    if len(rows) <= 2 * quota:
        yield from ((rows[own], np.delete(rows, own)) for own in members)
        return

    def centre(some: Rows) -> Vector:
        sample = matrix[some[:: 1 + len(some) // 1000]]
        total = unit_rows(sample, idf).T @ np.ones(sample.shape[0], np.float32)
        return total / (np.linalg.norm(total) + 1e-9)

    squares = idf**2
    lengths = np.sqrt(np.concatenate([with_values(c, c.data**2) @ squares for c in chunks(matrix, rows)]) + 1e-9)
    average = centre(rows)
    for start in range(0, len(members), _BLOCK):
        block = members[start : start + _BLOCK]
        centres = np.column_stack([(centre(rows[own]) - average) * idf for own in block])
        for own, likeness in zip(block, (matrix @ centres)[rows].T / lengths, strict=True):
            likeness[own] = -np.inf
            yield rows[own], rows[np.argsort(-likeness)[: len(rows) - len(own)]]


def _log_ratios(inside: Vector, counts: Vector, share: float) -> Vector:
    """How much commoner terms are inside a topic, which has this share of the documents, than outside it."""
    return np.log((inside / share + _SMOOTHING) / ((counts - inside) / (1 - share) + _SMOOTHING))


def _fit_one(
    matrix: csr_array, positive: Rows, negative: Rows, weights: Vector, size: int, cost: float
) -> tuple[Vector, float]:
    """Fit one topic's SVM on 2 * `size` negatives: those near the boundary, and a sample of the others."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    random = np.random.default_rng(0)
    near, far = np.split(negative, [3 * size // 2])
    parts = [random.permutation(positive)[:_MOST_ROWS], near, random.permutation(far)[: size // 2]]
    # A rare topic's documents count for more, or the cheapest machine would be one that always says no.
    boost = max(1, (len(positive) + len(negative)) / len(positive) / 10) ** 0.5
    importance = [boost * len(positive) / len(parts[0]), 1, len(far) / max(len(parts[2]), 1)]
    sizes = [len(part) for part in parts]
    rows = np.concatenate(parts)
    weighted = (unit_rows(chunk, weights) for chunk in chunks(matrix, rows))
    examples = stack(weighted, stored(matrix, rows), len(weights), np.float64)  # or LinearSVC would copy it
    machine = LinearSVC(C=cost, dual=True, tol=0.1, max_iter=_PASSES, random_state=0)
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        machine.fit(examples, np.repeat([1, 0, 0], sizes), np.repeat(importance, sizes))
    return machine.coef_[0].astype(np.float32) * weights, machine.intercept_[0]


def _prune(values: Vector, use: Vector, keep: int) -> csr_array:
    columns = np.flatnonzero(values != 0).astype(np.int32)
    if len(columns) > keep:
        columns = columns[np.argpartition(-np.abs(values[columns]) * use[columns], keep)[:keep]]
    return csr_array((values[columns], columns, np.array([0, len(columns)], np.int32)), shape=(1, len(values)))


def _dense(product: Any) -> Scores:
    return product if isinstance(product, np.ndarray) else product.toarray()
