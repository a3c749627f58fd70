"""Sparse tables of texts by concepts, and the few operations on them that suggesting needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.sparse import (
    keep_largest,
    largest,
    offsets,
    ranges,
    row_sums,
    run_bounds,
    steps,
    unit_rows,
    with_values,
)

Vector = NDArray[np.float32]
Places = NDArray[np.intp]
Signs = dict[str, Vector]  # kinds of evidence, each with a value for every pair of a text and a concept


def best_of_product(left: csr_array, right: csr_array, count: int) -> csr_array:
    """Each row's `count` largest values, largest first. The whole product is never held."""
    # Its public function copies all the indices of `right` at every call, which takes longer than a batch's product.
    from sparse_dot_topn.lib._sparse_dot_topn_core import sp_matmul_topn_sorted

    shape = left.shape[0], right.shape[1]
    if not (left.nnz and right.nnz):
        return csr_array(shape, dtype=np.float32)
    if left.shape[1] != right.shape[0]:
        raise ValueError(f"Matrices of the shapes {left.shape} and {right.shape} have no product.")
    parts = {
        f"{side}_{part}": np.ascontiguousarray(getattr(matrix, part), kind)
        for side, matrix in (("A", left), ("B", right))
        for part, kind in (("data", np.float32), ("indptr", np.int32), ("indices", np.int32))
    }
    limits = {"top_n": min(count, shape[1]), "threshold": 0.0, "density": 1.0}
    return csr_array(sp_matmul_topn_sorted(nrows=shape[0], ncols=shape[1], **limits, **parts), shape)


def postings(rows: csr_array, longest: int) -> csr_array:
    """For each column, the rows in which it weighs most. So a search costs the same in a library of any size."""
    return keep_largest(rows.T.tocsr(), longest)


def row_numbers(matrix: csr_array) -> Places:
    return np.arange(matrix.shape[0]).repeat(steps(matrix.indptr))


def scaled(matrix: csr_array, factors: NDArray[Any]) -> csr_array:
    """Each row times its factor."""
    return with_values(matrix, matrix.data * factors.astype(np.float32).repeat(steps(matrix.indptr)))


def lengths(matrix: csr_array) -> Vector:
    return np.sqrt(row_sums(matrix.indptr, matrix.data * matrix.data))


def unit(matrix: csr_array) -> csr_array:
    return scaled(matrix, 1 / (lengths(matrix) + 1e-9))


def weighted(counts: csr_array, weights: Vector) -> csr_array:
    """Rows of length one, without the terms that weigh nothing."""
    rows = unit_rows(counts, weights).copy()
    rows.eliminate_zeros()
    return rows


def ones(matrix: csr_array) -> csr_array:
    return with_values(matrix, (matrix.data > 0).astype(np.float32))


def log_of(values: Vector, least: float) -> Vector:
    """A logarithm that is 0 for no evidence."""
    return np.log1p(values / np.float32(least))


def column_sums(matrix: csr_array) -> Vector:
    return np.bincount(matrix.indices, matrix.data, matrix.shape[1]).astype(np.float32)


def commonest(counts: Vector, fewest: int, most: int) -> Places:
    order = np.argsort(-counts, kind="stable")[:most]
    return np.sort(order[counts[order] >= fewest])


def renumbered(matrix: csr_array, columns: NDArray[np.int32], width: int) -> csr_array:
    new = columns.take(matrix.indices)
    kept = new >= 0
    return csr_array(
        (matrix.data[kept], new[kept], offsets(kept.astype(np.intp))[matrix.indptr]), (matrix.shape[0], width)
    )


def entries(matrix: csr_array, rows: NDArray[Any]) -> tuple[Places, Places]:
    """For every stored value of some rows: which of `rows` it is in, and its place in the matrix."""
    firsts = matrix.indptr[rows]
    sizes = matrix.indptr[rows + 1] - firsts
    return np.arange(len(rows)).repeat(sizes), ranges(firsts, sizes)


@dataclass(frozen=True)
class Pairs:
    """Pairs of a text and a concept, ordered by text and then by concept."""

    keys: NDArray[np.int64]
    shape: tuple[int, int]

    @classmethod
    def of(cls, shape: tuple[int, int], *parts: tuple[NDArray[Any], NDArray[Any]]) -> Self:
        """Each part has some texts' rows, and a concept for each."""
        keys = np.concatenate([rows.astype(np.int64) * shape[1] + concepts for rows, concepts in parts])
        keys.sort()
        return cls(keys.take(run_bounds(keys)[:-1]), shape)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def rows(self) -> Places:
        return self.keys // self.shape[1]

    @cached_property
    def concepts(self) -> Places:
        return self.keys - self.rows * self.shape[1]

    @cached_property
    def starts(self) -> Places:
        return self.rows.searchsorted(np.arange(self.shape[0] + 1))

    def only(self, places: Places) -> "Pairs":
        return Pairs(self.keys[places], self.shape)

    def find(self, rows: NDArray[Any], concepts: NDArray[Any]) -> Places:
        """The places of some pairs. One past the last stands for a pair that is not here."""
        keys = rows.astype(np.int64) * self.shape[1] + concepts
        places = self.keys.searchsorted(keys)
        if len(self):
            places[self.keys.take(places, mode="clip") != keys] = len(self)
        return places

    def sums(self, places: Places, values: NDArray[Any]) -> Vector:
        return np.bincount(places, values, len(self) + 1)[:-1].astype(np.float32)

    def maxima(self, places: Places, values: NDArray[Any]) -> Vector:
        found = np.zeros(len(self) + 1, np.float32)
        np.maximum.at(found, places, values)
        return found[:-1]

    def values_in(self, table: csr_array) -> Vector:
        return self.maxima(self.find(row_numbers(table), table.indices), table.data)

    def behind_best(self, values: Vector) -> Vector:
        """How far each value is under the highest of its text."""
        filled = steps(self.starts).nonzero()[0]
        return values - np.maximum.reduceat(values, self.starts[filled]).repeat(steps(self.starts)[filled])

    def best(self, values: Vector, count: int) -> tuple[Places, Places]:
        """The places of each text's highest positive values, highest first, and where each text's start."""
        return largest(self.starts, values, count)

    def table(self, values: Vector, count: int) -> csr_array:
        places, starts = self.best(values, count)
        return csr_array((values[places], self.concepts[places].astype(np.int32), starts.astype(np.int32)), self.shape)


class Lookup:
    """A few texts' rows, laid out so that what they share with concepts' rows is found without searching."""

    def __init__(self, texts: csr_array) -> None:
        self._texts, used = texts, np.unique(texts.indices)
        self._slot = np.zeros(texts.shape[1], np.int32)
        self._slot[used] = np.arange(1, len(used) + 1)
        self._width = len(used) + 1
        self._values = np.zeros(texts.shape[0] * self._width, np.float32)
        self._values[row_numbers(texts) * self._width + self._slot[texts.indices]] = texts.data

    def at(self, rows: Places, columns: NDArray[Any]) -> Vector:
        return self._values.take(rows * self._width + self._slot.take(columns))

    def shared(self, pairs: Pairs, theirs: csr_array) -> tuple[Places, NDArray[np.int32], Vector, Vector]:
        """For each column that a pair's two rows both have: the pair, the column, the text's value, the concept's.

        `theirs` has the concept's row for each pair.
        """
        slots = self._slot.take(theirs.indices)
        slots += (pairs.rows * self._width).astype(np.int32).repeat(steps(theirs.indptr))
        ours = self._values.take(slots)
        both = (ours != 0).nonzero()[0]
        which = np.arange(len(pairs)).repeat(steps(both.searchsorted(theirs.indptr)))
        return which, theirs.indices.take(both), ours.take(both), theirs.data.take(both)

    def products(self, pairs: Pairs, concepts: csr_array) -> Vector:
        which, _, ours, theirs = self.shared(pairs, concepts[pairs.concepts])
        return pairs.sums(which, ours * theirs)
