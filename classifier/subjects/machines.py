"""Linear machines for the commonest classes and the classes above them. They tell close neighbours apart best."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.methods.svm import Machines, fit_machines
from classifier.subjects.tables import Pairs, Places, Signs, Vector, column_sums, commonest, ones

_MOST, _FEWEST_RECORDS, _FEWEST_IN_ALL = 450, 5, 500
# Where the concepts in use are many more, machines for a few of them gain too little for their time.
_MOST_IN_USE = 3000
_COST = 0.33
_MARGIN = 1.0  # added to a score, so that 0 is about what an unlike text gets


@dataclass(frozen=True)
class CommonClasses:
    columns: NDArray[np.int32]  # of each concept's machine, or -1
    # Those of `Machines`.
    weights: csr_array
    shared: Vector
    excess: csr_array
    bias: Vector

    @classmethod
    def learn(
        cls,
        counts: csr_array,
        rows: Places,
        labels: csr_array,
        broader: csr_array,
        weights: Vector,
        pulse: Callable[[], None],
    ) -> Self:
        """`counts` and `labels` are of all the records, so that every fold has machines if the model does."""
        wanted = len(np.unique(labels.indices)) <= _MOST_IN_USE and labels.shape[0] >= _FEWEST_IN_ALL
        labels = ones((labels[rows] + labels[rows] @ broader).tocsr())
        chosen = commonest(column_sums(labels), _FEWEST_RECORDS, _MOST * wanted)
        columns = np.full(labels.shape[1], -1, np.int32)
        columns[chosen] = np.arange(len(chosen))
        if not len(chosen):
            nothing, table = np.zeros(0, np.float32), csr_array((0, 0), dtype=np.float32)
            return cls(columns, table, nothing, table, nothing)
        fitted = fit_machines(counts, rows, labels[:, chosen], lambda *_: weights, _COST, lambda _: pulse())
        return cls(columns, csr_array(fitted.weights), fitted.shared, csr_array(fitted.excess), fitted.bias)

    def signs(self, counts: csr_array, pairs: Pairs, broader: csr_array) -> Signs:
        scores = np.zeros((counts.shape[0], len(self.bias) + 1), np.float32)  # the last column is for no machine
        if len(self.bias):
            scores[:, :-1] = self._machines.score(counts) + _MARGIN
        columns, first = self.columns[pairs.concepts], broader.indptr[pairs.concepts]
        above = np.full(len(pairs), -1)
        has_one = broader.indptr[pairs.concepts + 1] > first
        above[has_one] = self.columns[broader.indices[first[has_one]]]
        own, its_broader = scores[pairs.rows, columns], scores[pairs.rows, above]
        return {
            "has_machine": (columns >= 0).astype(np.float32),
            "machine": own,
            "machine_behind": pairs.behind_best(own),
            "broader_machine": its_broader,
            "broader_machine_behind": pairs.behind_best(its_broader),
        }

    @cached_property
    def _machines(self) -> Machines:
        return Machines(self.weights, self.shared, self.excess, self.bias)
