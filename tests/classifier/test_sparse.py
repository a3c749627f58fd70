import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from classifier.sparse import keep_largest, row_sums

MATRICES = arrays(np.float32, st.tuples(st.integers(1, 6), st.integers(1, 8)), elements=st.integers(-2, 5))


@settings(derandomize=True, deadline=None)
@given(MATRICES, st.integers(1, 4))
def test_each_row_keeps_its_largest_positive_values_in_order(dense, count):
    kept = keep_largest(csr_array(dense), count)
    for row, (start, end) in zip(dense, zip(kept.indptr, kept.indptr[1:], strict=False), strict=True):
        assert kept.data[start:end].tolist() == sorted(row[row > 0], reverse=True)[:count]
        assert row[kept.indices[start:end]].tolist() == kept.data[start:end].tolist()


@settings(derandomize=True, deadline=None)
@given(MATRICES)
def test_rows_are_summed_also_when_some_are_empty(dense):
    matrix = csr_array(dense)
    assert row_sums(matrix.indptr, matrix.data).tolist() == dense.sum(axis=1).tolist()
