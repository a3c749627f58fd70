"""Row-wise operations on CSR matrices that SciPy lacks, or does with needless copies."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array

Parts = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]  # of a CSR matrix: values, columns and row starts

_CHUNK, _SORTED_AT_ONCE = 400_000, 1_000_000  # stored values


# NumPy's `diff`, `append` and `flatnonzero` and SciPy's constructor cost more than their work on one text.
def steps(values: NDArray[Any]) -> NDArray[Any]:
    return values[1:] - values[:-1]


def offsets(sizes: NDArray[Any]) -> NDArray[np.intp]:
    """Where parts of these sizes start when laid end to end, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.intp)
    sizes.cumsum(out=starts[1:])
    return starts


def ranges(starts: NDArray[Any], sizes: NDArray[Any]) -> NDArray[np.intp]:
    """The numbers of several ranges, end to end."""
    laid = offsets(sizes)
    return (starts - laid[:-1]).repeat(sizes) + np.arange(laid[-1])


def run_bounds(values: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of equal values starts, and where the last ends."""
    is_bound = np.empty(len(values) + 1, bool)
    is_bound[0] = is_bound[-1] = True
    np.not_equal(values[1:], values[:-1], out=is_bound[1:-1])
    return is_bound.nonzero()[0]


def with_values(matrix: csr_array, values: NDArray[Any]) -> csr_array:
    same = copy(matrix)
    same.data = values
    return same


def row_sums(starts: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    """Sum `values` by row, given where the rows start and the last ends. For booleans that is "any"."""
    sums = np.zeros(len(starts) - 1, dtype=values.dtype)
    filled = steps(starts).nonzero()[0]
    sums[filled] = np.add.reduceat(values, starts[filled], dtype=values.dtype)
    return sums


def unit_rows(matrix: csr_array, weights: NDArray[Any]) -> csr_array:
    """The matrix with its columns weighted, and then each row scaled to length one."""
    values = weights.take(matrix.indices)
    values *= matrix.data
    values *= (1 / np.sqrt(row_sums(matrix.indptr, values * values) + 1e-12)).repeat(steps(matrix.indptr))
    return with_values(matrix, values)


def largest(starts: NDArray[Any], values: NDArray[Any], count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each row's `count` largest positive values, largest first: their places, and where each row's start."""
    places = (values > 0).nonzero()[0]
    starts = places.searchsorted(starts)
    sizes = steps(starts)
    # Positive floats sort as their bits do. Row, value and place share one key, as sorting beats argsort.
    place_bits, row_bits = len(values).bit_length(), len(sizes).bit_length()
    value_bits = min(31, 63 - place_bits - row_bits)
    falling = 0x7FFFFFFF - values.take(places).astype(np.float32, copy=False).view(np.int32)
    keys = np.arange(0, len(sizes) << value_bits, 1 << value_bits).repeat(sizes)
    keys |= falling >> (31 - value_bits)
    keys <<= place_bits
    keys |= places
    keys.sort()
    kept = np.minimum(sizes, count)
    return keys.take(ranges(starts[:-1], kept)) & ((1 << place_bits) - 1), offsets(kept)


def keep_largest(matrix: csr_array, count: int) -> csr_array:
    if matrix.nnz > _SORTED_AT_ONCE and matrix.shape[0] > 1:  # sorting takes five times the room of what is sorted
        cuts = matrix.indptr.searchsorted(np.arange(0, matrix.nnz, _SORTED_AT_ONCE // 2), "right") - 1
        spans = pairwise(np.union1d(cuts, [0, 1, matrix.shape[0]]).tolist())
        most = int(np.minimum(steps(matrix.indptr), count).sum())
        parts = (keep_largest(matrix[start:end], count) for start, end in spans)
        return stack(parts, most, matrix.shape[1], matrix.dtype)
    places, starts = largest(matrix.indptr, matrix.data, count)
    return csr_array((matrix.data[places], matrix.indices[places], starts.astype(np.int32)), shape=matrix.shape)


def product(left: Parts, right: csr_array) -> Parts:
    """The product of a few short rows and a matrix. SciPy's takes time for every column of the matrix."""
    values, inner, starts = left
    firsts = right.indptr[inner]
    sizes = right.indptr[inner + 1] - firsts
    places = ranges(firsts, sizes)
    terms = values.repeat(sizes) * right.data.take(places)
    place_bits, column_bits = len(places).bit_length(), int(right.shape[1]).bit_length()
    rows = np.arange(len(starts)) << column_bits
    keys = rows[:-1].repeat(steps(offsets(sizes)[starts])) | right.indices.take(places)
    keys <<= place_bits
    keys |= np.arange(len(keys))
    keys.sort()
    cells = keys >> place_bits
    runs = run_bounds(cells)[:-1]
    cells = cells.take(runs)
    sums = np.add.reduceat(terms.take(keys & ((1 << place_bits) - 1)), runs)
    return sums, cells & ((1 << column_bits) - 1), cells.searchsorted(rows)


def stored(matrix: csr_array, rows: NDArray[np.intp]) -> int:
    return int(steps(matrix.indptr)[rows].sum())


def row_parts(matrix: csr_array, rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The given rows, in parts that fit the processor's cache."""
    return np.array_split(rows, 1 + stored(matrix, rows) // _CHUNK + len(rows) // 8192)


def chunks(matrix: csr_array, rows: NDArray[np.intp]) -> Iterator[csr_array]:
    return (matrix[part] for part in row_parts(matrix, rows))


def stack(parts: Iterable[csr_array], most: int, columns: int, dtype: DTypeLike = np.float32) -> csr_array:
    """Parts with at most `most` values in all. Each is copied as it comes, so the whole is never in memory twice."""
    values, indices = np.empty(most, dtype), np.empty(most, np.int32)
    sizes, end = [np.zeros(0, np.int32)], 0
    for part in parts:
        values[end : end + part.nnz], indices[end : end + part.nnz] = part.data, part.indices
        sizes.append(steps(part.indptr))
        end += part.nnz
    values.resize(end, refcheck=False)
    indices.resize(end, refcheck=False)
    starts = offsets(np.concatenate(sizes)).astype(np.int32 if end < 2**31 else np.int64)
    return csr_array((values, indices, starts), shape=(len(starts) - 1, columns))


def indicator(rows: Sequence[Sequence[int]], columns: int) -> csr_array:
    """A 0/1 matrix with ones in the given columns of each row."""
    indices = np.array([column for row in rows for column in row], dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(len(indices), dtype=np.float32), indices, starts), shape=(len(rows), columns))


def to_arrays(name: str, matrix: csr_array) -> dict[str, NDArray[Any]]:
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": matrix.shape}
    return {f"{name}.{part}": np.asarray(array) for part, array in parts.items()}


def from_arrays(name: str, arrays: dict[str, NDArray[Any]]) -> csr_array:
    data, indices, indptr, shape = (arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr", "shape"))
    matrix = csr_array((data, indices, indptr), shape=tuple(shape.tolist()))
    matrix.check_format()  # SciPy's products trust the indices
    return matrix
