"""The held-out scores of a training, on their way to a calibration and to held-out predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.calibration import CANDIDATES, Calibration, Floats, best_first
from classifier.evaluation import HeldOut
from classifier.examples import Example
from classifier.methods.base import Rows, Scores


@dataclass(frozen=True)
class Candidates:
    """Each held-out row's best topics, best first. All scores of many topics would take too much memory."""

    rows: Rows
    columns: Rows  # (rows, candidates), like the next two
    values: Floats
    right: NDArray[np.bool_]

    @classmethod
    def collect(cls, scores: Iterable[Scores], splits: Sequence[tuple[Rows, Rows]], labels: csr_array) -> Self:
        """`scores` are those of the splits' held-out rows, in order, in parts of any size."""
        nothing = np.zeros((0, labels.shape[1]), np.float32)
        # Twice as many as are needed, since `shifted` may bring others forward.
        parts = [best_first(part, 2 * CANDIDATES) for part in chain(scores, [nothing])]
        columns, values = np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts])
        rows = np.concatenate([np.zeros(0, np.intp), *(held_out for _, held_out in splits)])
        right = labels[rows[:, None], columns].toarray() > 0 if len(rows) else np.zeros(columns.shape, bool)
        return cls(rows, columns, values, right)

    def shifted(self, by_topic: Floats) -> Self:
        order, values = best_first(self.values + by_topic[self.columns])
        columns, right = np.take_along_axis(self.columns, order, 1), np.take_along_axis(self.right, order, 1)
        return replace(self, columns=columns, values=values, right=right)

    def judge(
        self, examples: Sequence[Example], groups: Rows, topics: tuple[int, ...], several: bool
    ) -> tuple[Calibration, HeldOut]:
        held = [examples[row] for row in self.rows.tolist()]
        evidence = np.array([e.evidence for e in held], dtype=bool) & (groups[self.rows] == self.rows)
        columns, values = self.columns[:, :CANDIDATES], self.values[:, :CANDIDATES]
        right = self.right[:, :CANDIDATES]
        calibration, chances = Calibration.fit(columns, values, right, evidence, len(topics), several)
        counts, confidence = calibration.assign(chances)
        ids = np.array(topics)[columns].tolist()
        return calibration, HeldOut(
            keys=np.array([example.key for example in held], dtype=np.int64),
            true=[example.topics for example in held],
            predicted=[tuple(own[:count]) for own, count in zip(ids, counts.tolist(), strict=True)],
            confidence=confidence,
            evidence=evidence,
            fit=values[:, 0].copy(),
            disagreement=(1 + (chances * ~right).max(axis=1) - (chances * right).max(axis=1)) / 2,
            topics=topics,
        )
