"""From a method's raw scores to the chance that each topic is right, and to the topics to assign."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifier.methods.base import Rows

Floats = NDArray[np.float64]

CANDIDATES = 12  # topics a document that are weighed against each other
_ASSIGN_FROM = 0.45  # the best F1 comes from assigning at half of that F1
_OFFSET_PULL = 10.0
_PRIOR = (1.0, 0.0, 0.0, 0.0)  # with no evidence, the softmax is taken at its word


def best_first(scores: NDArray[np.floating], count: int = CANDIDATES) -> tuple[NDArray[np.intp], Floats]:
    """The columns and values of each row's highest scores."""
    falling = np.maximum(np.fmin(-scores, 1e9), -1e9)  # what is not a number comes last
    rows = np.arange(len(scores))[:, None]
    if scores.shape[1] > 4 * count:
        columns = np.sort(falling.argpartition(count, axis=1)[:, :count], axis=1)
        columns = columns[rows, falling[rows, columns].argsort(axis=1, kind="stable")]
    else:
        columns = falling.argsort(axis=1, kind="stable")[:, :count]
    return columns, np.negative(falling[rows, columns], dtype=np.float64)


@dataclass(frozen=True)
class Calibration:
    """Logistic regressions on a topic's lead and its own score: one for the best topic, one for the others."""

    several: bool  # whether a document may get more than one topic
    offsets: list[float]  # for each column: how much more often than the rest it is right when it is best
    centre: float = 0.0
    spread: float = 1.0
    sharpness: float = 2.0
    first: Sequence[float] = _PRIOR
    others: Sequence[float] = _PRIOR
    cues: Sequence[float] = ()  # further weights for the best topic, if the model uses `cues`

    @classmethod
    def fit(
        cls,
        columns: Rows,
        values: Floats,
        right: NDArray[np.bool_],
        evidence: NDArray[np.bool_],
        folds: Rows,
        topics: int,
        several: bool,
        cues: Floats | None = None,
    ) -> tuple[Self, Floats]:
        """Learn from held-out candidates, (documents, candidates) and best first; also give their chances.

        `folds` has the number of each document's fold.
        """
        plain = cls(several, [0.0] * topics)
        if evidence.any():
            known, known_right = values[evidence], right[evidence]
            centre, spread = float(known[:, 0].mean()), float(known[:, :2].std()) or 1.0
            scaled = (known - centre) / spread
            sharpness = _sharpness(scaled, known_right)
            inputs = _inputs(scaled, sharpness)
            of_best = inputs[:, 0] if cues is None else np.hstack([inputs[:, 0], cues[evidence]])
            first = _logistic(of_best, known_right[:, 0])
            others = _logistic(inputs[:, 1:].reshape(-1, len(_PRIOR)), known_right[:, 1:].ravel())
            plain = cls(
                several, plain.offsets, centre, spread, sharpness, first[: len(_PRIOR)], others, first[len(_PRIOR) :]
            )
        # One Newton step gives the offsets. A document is judged with those of the other folds, since the promise
        # rests on these chances, and its own fold holds the rest of its series.
        best, chance = columns[:, 0], plain.chances(columns, values, cues)[:, 0]
        slope, curve = evidence * (right[:, 0] - chance), evidence * chance * (1 - chance)
        slopes, curves = np.bincount(best, slope, topics), np.bincount(best, curve, topics) + _OFFSET_PULL
        own = folds * topics + best
        without_own = (slopes[best] - np.bincount(own, slope)[own]) / (curves[best] - np.bincount(own, curve)[own])
        return replace(plain, offsets=(slopes / curves).tolist()), plain._chances(values, without_own, cues)

    def chances(self, columns: Rows, values: Floats, cues: Floats | None = None) -> Floats:
        return self._chances(values, self._offsets[columns[:, 0]], cues)

    @cached_property
    def _offsets(self) -> Floats:
        return np.array(self.offsets)

    def _chances(self, values: Floats, offsets: Floats, cues: Floats | None) -> Floats:
        inputs = _inputs((values - self.centre) / self.spread, self.sharpness)
        odds = inputs @ self.others
        odds[:, 0] = inputs[:, 0] @ self.first + offsets + (cues @ self.cues if self.cues and cues is not None else 0)
        chances = _sigmoid(odds)
        if not self.several:
            # One topic is right, so the others share what the best one leaves.
            chances[:, 1:] *= (1 - chances[:, :1]) / chances[:, 1:].sum(axis=1, keepdims=True)
        return np.minimum.accumulate(chances, axis=1)

    def assign(self, chances: Floats, limits: Floats | None = None) -> tuple[NDArray[np.intp], Floats, Floats]:
        """How many of its candidates each document gets, the chance that all of those are right, and that of each.

        `limits` lower the chances, but take no topic away.
        """
        assigned = (chances >= _ASSIGN_FROM) & self.several
        assigned[:, 0] = True
        if limits is not None:
            chances = np.minimum.accumulate(np.minimum(chances, limits), axis=1)
        return assigned.sum(axis=1), np.where(assigned, chances, 1).prod(axis=1), chances


def _inputs(scaled: Floats, sharpness: float) -> Floats:
    """For each candidate: its log-odds under a softmax, its score, how low its best rival's is, and a constant."""
    logits = np.maximum(sharpness * (scaled - scaled[:, :1]), -30)
    shares = np.exp(logits)
    rest = shares[:, 1:].sum(axis=1, keepdims=True)
    rivals = 1 + rest - shares
    rivals[:, :1] = rest
    own = scaled.clip(-8, 8)
    inputs = np.empty((*scaled.shape, len(_PRIOR)))
    inputs[..., 0], inputs[..., 1], inputs[..., 2], inputs[..., 3] = logits - np.log(rivals), own, -own[:, :1], 1
    inputs[:, 0, 2] = -own[:, 1]
    return inputs


def _sharpness(scaled: Floats, right: NDArray[np.bool_]) -> float:
    """The softmax's inverse temperature under which the right topics are likeliest."""
    rows = np.flatnonzero(right.any(axis=1))[:: 1 + len(right) // 20_000]
    gaps = scaled[rows] - scaled[rows, :1]
    # A little of each answer is spread over all, or a few flawless cases would claim certainty.
    smoothing = 1 / (len(rows) + 2)

    def loss(sharpness: float) -> float:
        shares = np.exp(np.maximum(sharpness * gaps, -30))
        chance = ((shares * right[rows]).sum(axis=1) / shares.sum(axis=1)).clip(1e-9, 1 - 1e-9)
        return -float(((1 - smoothing) * np.log(chance) + smoothing * np.log1p(-chance)).sum())

    return float(min(np.geomspace(0.5, 32, 25), key=loss))


def _logistic(inputs: Floats, right: NDArray[np.bool_]) -> tuple[float, ...]:
    """Drawn towards the prior. A higher score never lowers a chance. Inputs beyond the prior's may weigh either way."""
    from scipy.optimize import minimize

    further = inputs.shape[1] - len(_PRIOR)
    prior, pull = np.array([*_PRIOR, *[0.0] * further]), np.array([2.0, 0.5, 0.5, 0.5, *[0.1] * further])
    bounds = [(0.01, None), (0, None), (0, None), *[(None, None)] * (1 + further)]

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, off = inputs @ weights, weights - prior
        value = np.logaddexp(0, odds).sum() - odds[right].sum() + pull @ off**2 / 2
        return value, (_sigmoid(odds) - right) @ inputs + pull * off

    return tuple(minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x.tolist())


def _sigmoid(odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-odds.clip(-35, 35)))
