from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from classifier import sparse
from classifier.sparse import keep_largest, product, row_sums, stack

MATRICES = arrays(np.float32, st.tuples(st.integers(1, 6), st.integers(1, 8)), elements=st.integers(-2, 5))


@settings(derandomize=True, deadline=None)
@given(MATRICES, st.integers(1, 4), st.sampled_from([2, 10, 1000]))
def test_each_row_keeps_its_largest_positive_values_in_order(dense, count, at_once):
    with patch.object(sparse, "_SORTED_AT_ONCE", at_once):
        kept = keep_largest(csr_array(dense), count)
    assert kept.shape == dense.shape
    for row, (start, end) in zip(dense, zip(kept.indptr, kept.indptr[1:], strict=False), strict=True):
        assert kept.data[start:end].tolist() == sorted(row[row > 0], reverse=True)[:count]
        assert row[kept.indices[start:end]].tolist() == kept.data[start:end].tolist()


@settings(derandomize=True, deadline=None)
@given(MATRICES)
def test_rows_are_summed_also_when_some_are_empty(dense):
    matrix = csr_array(dense)
    assert row_sums(matrix.indptr, matrix.data).tolist() == dense.sum(axis=1).tolist()


@settings(derandomize=True, deadline=None)
@given(MATRICES)
def test_the_product_is_the_same_as_that_of_dense_matrices(dense):
    left, right = csr_array(dense), dense.T[::-1]
    found = product((left.data, left.indices, left.indptr), csr_array(right))
    assert csr_array(found, shape=(len(dense), len(dense))).toarray().tolist() == (dense @ right).tolist()


@settings(derandomize=True, deadline=None)
@given(MATRICES, st.integers(1, 7))
def test_parts_are_stacked_in_order_without_their_spare_room(dense, parts):
    whole = stack(map(csr_array, np.array_split(dense, parts)), dense.size, dense.shape[1])
    assert (whole.toarray().tolist(), len(whole.data)) == (dense.tolist(), np.count_nonzero(dense))
