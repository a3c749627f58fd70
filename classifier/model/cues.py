"""A closer look at what a best score rests on, for collections whose topics are hard to tell apart.

A high score deserves less trust when it is spread thin over many ordinary words, or when the text nearly repeats one
training document, as the stock clauses of laws do under any topic. Both cost time, so easy collections do without.
"""

import numpy as np
from scipy.sparse import csr_array

from classifier.evaluation.calibration import Floats
from classifier.methods.base import Rows
from classifier.methods.svm import Machines
from classifier.model.explanation import Neighbours
from classifier.sparse import row_sums, steps


def cues_of(matrix: csr_array, best: Rows, machines: Machines, neighbours: Neighbours) -> Floats:
    """(texts, 2): how few terms carry the support for its `best` column, and its likeness to its nearest neighbour."""
    support = np.zeros(0, np.float32)
    if matrix.nnz:
        support = np.maximum(machines.weights[matrix.indices, best.repeat(steps(matrix.indptr))], 0) * matrix.data
    peak = np.sqrt(row_sums(matrix.indptr, support**2)) / (row_sums(matrix.indptr, support) + 1e-9)
    return np.column_stack([peak, neighbours.likeness(matrix)]).astype(float)
