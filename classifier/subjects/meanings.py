"""A vector for each term and concept, learned from the records, so that a text can suit a concept in other words.

A text is the sum of its terms' vectors, and a concept that of its names' terms and a vector of its own. They start from
latent semantic analysis. Training draws each record towards its concepts, and away from those of its batch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from classifier.sparse import steps
from classifier.subjects.tables import Pairs, Vector, column_sums, commonest, ones, renumbered, row_numbers, unit

Vectors = NDArray[np.float32]

_DIMENSIONS = 192
_FEWEST_RECORDS = 500
_MOST_TERMS, _FEWEST_USES, _MOST_OWN = 50_000, 3, 50_000
_PASSES, _MOST_STEPS, _BATCH, _FEWEST_BATCHES = 3, 600, 1024, 16
_START_SAMPLE, _START_LENGTH, _NOISE = 50_000, 0.5, 0.3
_RATE, _SHARPNESS, _LEFT_OUT, _OWN_WEIGHT = 0.4, 12.0, 0.4, 0.5


@dataclass(frozen=True)
class Meanings:
    vectors: Vectors  # those of terms, and then the concepts' own
    terms: NDArray[np.int32]  # the row of each term, or -1
    concepts: csr_array  # (concepts, rows): what each is the sum of

    @classmethod
    def learn(cls, records: csr_array, labels: csr_array, names: csr_array, pulse: Callable[[], None]) -> Self:
        uses, sizes = column_sums(ones(records)), column_sums(labels)
        enough = records.shape[0] >= _FEWEST_RECORDS
        kept = commonest((uses + (column_sums(names) > 0)) * (uses > 1), _FEWEST_USES, _MOST_TERMS * enough)
        own = commonest(sizes, 1, _MOST_OWN * enough)
        terms = np.full(records.shape[1], -1, np.int32)
        terms[kept] = np.arange(len(kept))
        alone = csr_array(
            (np.full(len(own), _OWN_WEIGHT, np.float32), (own, np.arange(len(own)))), (len(sizes), len(own))
        )
        concepts = hstack([names[:, kept], alone], format="csr")
        vectors = np.zeros((concepts.shape[1], _DIMENSIONS), np.float32)
        if len(kept):
            random, texts = np.random.default_rng(0), renumbered(records, terms, len(vectors))
            sample = slice(None, None, 1 + texts.shape[0] // _START_SAMPLE)
            described = unit(records[sample][:, kept] + 0.7 * unit((labels[sample] @ names[:, kept]).tocsr()))
            vectors[: len(kept)] = _start(described, random)
            _train(vectors, texts, concepts, labels, random, pulse)
        return cls(vectors, terms, concepts)

    def likeness(self, texts: csr_array, pairs: Pairs) -> Vector:
        """The cosine of each pair's text and concept."""
        ours = _directions(renumbered(texts, self.terms, len(self._vectors)) @ self._vectors)[0]
        concepts, which = np.unique(pairs.concepts, return_inverse=True)
        theirs = _directions(self.concepts[concepts] @ self._vectors)[0]
        return (ours @ theirs.T)[pairs.rows, which]

    @cached_property
    def _vectors(self) -> Vectors:
        return self.vectors.astype(np.float32, copy=False)  # a file before version 4 has half precision


def _directions(vectors: Vectors) -> tuple[Vectors, Vectors]:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-6)
    return vectors / lengths, lengths


def _start(records: csr_array, random: np.random.Generator) -> Vectors:
    """Two rounds of subspace iteration are near enough to the singular vectors."""
    vectors = random.standard_normal((records.shape[1], _DIMENSIONS), np.float32)
    for _ in range(2):
        vectors = records.T @ (records @ vectors)
        strengths, axes = np.linalg.eigh((vectors.T @ vectors).astype(float))
        vectors = vectors @ (axes / np.sqrt(np.maximum(strengths, 1e-6 * strengths[-1] + 1e-12))).astype(np.float32)
    vectors /= _directions(vectors)[1] ** 0.6  # or common terms would drown the rest
    vectors *= _START_LENGTH / np.sqrt(np.mean(vectors**2) * _DIMENSIONS + 1e-12)
    return vectors + random.standard_normal(vectors.shape, np.float32) * np.float32(_NOISE / _DIMENSIONS**0.5)


def _train(
    vectors: Vectors,
    texts: csr_array,
    concepts: csr_array,
    labels: csr_array,
    random: np.random.Generator,
    pulse: Callable[[], None],
) -> None:
    """AdaGrad on a softmax in which each true concept competes with the wrong ones, and not with the other true."""
    history = np.full(len(vectors), 0.01, np.float32)
    count = max(texts.shape[0] // _BATCH, _FEWEST_BATCHES)
    passes = (np.array_split(random.permutation(texts.shape[0]), count) for _ in range(_PASSES))
    for rows in [batch for batches in passes for batch in batches][:_MOST_STEPS]:
        pulse()
        batch = texts[rows]
        batch.data *= random.random(batch.nnz, np.float32) > _LEFT_OUT
        batch.eliminate_zeros()
        present, true = _used_columns(labels[rows])
        used, inputs = _used_columns(vstack([batch, concepts[present]], format="csr"))
        own = vectors[used]
        directions, lengths = _directions(inputs @ own)
        ours, theirs = directions[: len(rows)], directions[len(rows) :]
        odds = (ours * np.float32(_SHARPNESS)) @ theirs.T
        np.exp(odds, out=odds)
        cells = row_numbers(true), true.indices
        right, shares = odds[cells], steps(true.indptr)[cells[0]] ** -0.5
        odds[cells] = 0
        wrong = odds.sum(axis=1)[cells[0]]
        odds *= np.bincount(cells[0], shares / (right + wrong), len(rows)).astype(np.float32)[:, None]
        odds[cells] = -shares * wrong / (right + wrong)
        slopes = np.vstack([odds @ theirs, odds.T @ ours])
        slopes -= directions * np.einsum("ij,ij->i", slopes, directions)[:, None]
        slopes = inputs.T.tocsr() @ (slopes / np.maximum(lengths, 0.05))
        history[used] += np.einsum("ij,ij->i", slopes, slopes)
        slopes *= (np.float32(_RATE) / np.sqrt(history[used]))[:, None]
        own -= slopes
        vectors[used] = own


def _used_columns(matrix: csr_array) -> tuple[NDArray[np.int32], csr_array]:
    used, columns = np.unique(matrix.indices, return_inverse=True)
    return used, csr_array((matrix.data, columns.astype(np.int32), matrix.indptr), shape=(matrix.shape[0], len(used)))
