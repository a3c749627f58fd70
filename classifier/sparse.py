"""Row-wise operations on CSR matrices that SciPy lacks, or does with needless copies."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_CHUNK = 2_000_000  # stored values


def with_values(matrix: csr_array, values: NDArray[Any]) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_sums(matrix: csr_array, values: NDArray[Any]) -> NDArray[Any]:
    """Sum `values`, one for each stored entry of the matrix, by row. For booleans that is "any"."""
    sums = np.zeros(matrix.shape[0], dtype=values.dtype)
    filled = np.flatnonzero(np.diff(matrix.indptr))
    sums[filled] = np.add.reduceat(values, matrix.indptr[filled], dtype=values.dtype)
    return sums


def unit_rows(matrix: csr_array, weights: NDArray[Any]) -> csr_array:
    """The matrix with its columns weighted, and then each row scaled to length one."""
    values = weights.take(matrix.indices)
    values *= matrix.data
    values *= np.repeat(1 / np.sqrt(row_sums(matrix, values * values) + 1e-12), np.diff(matrix.indptr))
    return with_values(matrix, values)


def largest(matrix: csr_array, count: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each row's `count` largest positive values, largest first: their places in `data`, and row starts."""
    places = np.flatnonzero(matrix.data > 0)
    starts = np.searchsorted(places, matrix.indptr)
    sizes = np.diff(starts)
    # Positive floats sort as their bits do. Row, value and place share one key, as sorting beats argsort.
    place_bits, row_bits = int(matrix.nnz).bit_length(), int(matrix.shape[0]).bit_length()
    value_bits = min(31, 63 - place_bits - row_bits)
    values = 0x7FFFFFFF - matrix.data.take(places).astype(np.float32, copy=False).view(np.int32)
    keys = np.repeat(np.arange(len(sizes)) << value_bits, sizes) | (values >> (31 - value_bits))
    keys <<= place_bits
    keys |= places
    keys.sort()
    kept = np.minimum(sizes, count)
    kept_starts = np.append(0, np.cumsum(kept))
    chosen = np.repeat(starts[:-1] - kept_starts[:-1], kept) + np.arange(kept_starts[-1])
    return keys.take(chosen) & ((1 << place_bits) - 1), kept_starts


def keep_largest(matrix: csr_array, count: int) -> csr_array:
    places, starts = largest(matrix, count)
    return csr_array((matrix.data[places], matrix.indices[places], starts.astype(np.int32)), shape=matrix.shape)


def chunks(matrix: csr_array, rows: NDArray[np.intp]) -> Iterator[csr_array]:
    """The given rows, a bounded amount at a time."""
    stored = int(np.diff(matrix.indptr)[rows].sum())
    for part in np.array_split(rows, 1 + stored // _CHUNK + len(rows) // 8192):
        yield matrix[part]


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
