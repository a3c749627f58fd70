"""The held-out scores of a training, on their way to a calibration and to held-out predictions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.evaluation.calibration import Calibration, Floats, best_first
from classifier.evaluation.figures import HeldOut
from classifier.examples import Example
from classifier.methods.base import Folds, Rows, Scores


@dataclass(frozen=True)
class Candidates:
    """Each held-out row's best topics, best first. All scores of many topics would take too much memory."""

    rows: Rows
    folds: Rows  # the number of each row's fold
    columns: Rows  # (rows, candidates), like the next two
    values: Floats
    right: NDArray[np.bool_]
    cues: Floats | None = None

    @classmethod
    def collect(cls, scores: Iterable[Scores], splits: Folds, labels: csr_array) -> Self:
        """`scores` are those of the splits' held-out rows, in order, in parts of any size."""
        nothing = np.zeros((0, labels.shape[1]), np.float32)
        parts = [best_first(part) for part in chain(scores, [nothing])]
        columns, values = np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts])
        rows = np.concatenate([np.zeros(0, np.intp), *(held_out for _, held_out in splits)])
        right = labels[rows[:, None], columns].toarray() > 0 if len(rows) else np.zeros(columns.shape, bool)
        folds = np.arange(len(splits)).repeat([len(held_out) for _, held_out in splits])
        return cls(rows, folds, columns, values, right)

    def calibrate(
        self, examples: Sequence[Example], groups: Rows, topics: int, several: bool
    ) -> tuple[Calibration, Floats]:
        """Also the candidates' chances."""
        evidence = self._evidence(examples, groups)
        return Calibration.fit(self.columns, self.values, self.right, evidence, self.folds, topics, several, self.cues)

    def _evidence(self, examples: Sequence[Example], groups: Rows) -> NDArray[np.bool_]:
        return np.array([examples[row].evidence for row in self.rows.tolist()], bool) & (groups[self.rows] == self.rows)

    def judge(
        self,
        examples: Sequence[Example],
        groups: Rows,
        topics: tuple[int, ...],
        several: bool,
        fit: Callable[[Floats], Floats],
        limits: Floats | None = None,
    ) -> tuple[Calibration, HeldOut]:
        """`fit` gives the rows' fits from their confidences. `limits` are the highest chances allowed."""
        held = [examples[row] for row in self.rows.tolist()]
        calibration, chances = self.calibrate(examples, groups, len(topics), several)
        counts, confidence, chances = calibration.assign(chances, limits)
        ranked, right = np.array(topics, np.int32)[self.columns], self.right
        return calibration, HeldOut(
            keys=np.array([example.key for example in held], dtype=np.int64),
            true=[example.topics for example in held],
            predicted=[tuple(own[:count]) for own, count in zip(ranked.tolist(), counts.tolist(), strict=True)],
            confidence=confidence,
            evidence=self._evidence(examples, groups),
            fit=fit(confidence),
            disagreement=(1 + (chances * ~right).max(axis=1) - (chances * right).max(axis=1)) / 2,
            topics=topics,
            ranked=ranked,
            chances=chances.astype(np.float32),
        )
