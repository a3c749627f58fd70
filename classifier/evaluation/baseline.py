"""A plain rival for every model: file each document under the topic whose average document it is most like.

It shares no code with the methods but the reading of the texts, so a fault in a method shows as a lost contest.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.evaluation.figures import clearly_worse
from classifier.methods.base import Folds
from classifier.methods.svm import Vector
from classifier.sparse import unit_rows

_ENOUGH, _MOST_LEARNED = 1000, 10_000  # documents tried, and learned from


@dataclass(frozen=True)
class Baseline:
    documents: int
    right: int  # how often the model's best topic was one of the document's
    plain_right: int
    lost: bool  # the model is clearly worse


def try_baseline(matrix: csr_array, idf: Vector, labels: csr_array, folds: Folds, right: NDArray[np.bool_]) -> Baseline:
    """`right` tells, for the folds' held-out rows in order, whether the model's best topic was right."""
    nearest: list[bool] = []
    commonest: list[bool] = []
    tried, start = [np.zeros(0, np.intp)], 0
    for training, held_out in folds:
        if len(nearest) >= _ENOUGH:
            break
        places = np.arange(0, len(held_out), 1 + len(held_out) // (2 * _ENOUGH))
        training, rows = training[:: 1 + len(training) // _MOST_LEARNED], held_out[places]
        centres = unit_rows((labels[training].T @ unit_rows(matrix[training], idf)).tocsr(), np.ones_like(idf))
        best = (centres @ unit_rows(matrix[rows], idf).T).toarray().argmax(axis=0)
        nearest += (labels[rows, best] > 0).tolist()
        # Where one topic holds most documents, always naming it is the harder rival.
        commonest += (labels[rows, np.full(len(rows), labels[training].sum(axis=0).argmax())] > 0).tolist()
        tried.append(start + places)
        start += len(held_out)
    plain, own = max(nearest, commonest, key=sum), right[np.concatenate(tried)]
    return Baseline(len(own), int(own.sum()), sum(plain), clearly_worse(own, plain))
