"""How many of the most confident held-out cases are shown to meet a target, and what it would take to show it."""

from dataclasses import dataclass, replace
from math import ceil, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.statistics import ALPHA, chance_of_at_most

Floats = NDArray[np.float64]
Sizes = NDArray[np.int64]

_STEPS = 200  # thresholds tried
EARLY_SHARE, _SHARES = 0.25, (0.25, 0.65, 0.1)  # of ALPHA, for each start
# Many cases leave hardly any margin for chance, but arrivals are never quite like them. This share of the errors
# that the target allows is kept in hand, and more where errors come in runs: no fold parts all series cleanly.
_RESERVE, _RESERVE_FOR_RUNS = 0.2, 0.1
_RUN = 10  # neighbours in order of arrival whose errors may go together
TOO_FEW_TO_TELL = 100  # cases; a model that has so few still has most of its learning before it
_MOST_GROWTH, _ALWAYS_IN_REACH = 10, 5000  # times the cases, or cases: more than both is out of reach


@dataclass(frozen=True)
class Ranked:
    """Cases, the most confident first."""

    confidence: Floats
    right: NDArray[np.bool_]
    weights: Floats
    clustering: float = 1.0  # this many cases tell as much as one independent case
    together: float = 1.0  # likewise, because a document has several cases
    most_reserve: float = 1.0  # in points of precision

    def only(self, chosen: NDArray[np.bool_]) -> "Ranked":
        return replace(self, confidence=self.confidence[chosen], right=self.right[chosen], weights=self.weights[chosen])

    @property
    def precision(self) -> float | None:
        return float(np.average(self.right, weights=self.weights)) if len(self.right) else None

    def likely(self, target: float) -> NDArray[np.bool_]:
        """The cases that are likely to be filed: by their own confidence, they meet the target."""
        return np.cumsum(self.weights * (1 - self.confidence)) <= np.cumsum(self.weights) * (1 - target)

    def proven(self, target: float) -> int:
        """The size of the largest top part that is shown to meet the target.

        Ever larger top parts get an exact binomial test, in a fixed sequence that stops at its first failure, so
        that trying many thresholds costs nothing. An early error would stop a single sequence, so three start at
        different sizes and share the chance of error; one that reaches the next start hands its share on (the
        fallback procedure of Wiens, 2003). They start as early as can be, where the confidences promise the
        clearest result, and half way.
        """
        cases = len(self.right)
        if not cases or target == 1:
            return 0
        early = min(ceil(flawless_run(target, ALPHA * EARLY_SHARE) * self.together), cases)
        steps = self._with_ties(np.linspace(early, cases, _STEPS).astype(np.int64))
        promising = steps[self._chances(1 - self.confidence, steps, target).argmin()]
        starts = self._with_ties(np.array([early, promising, max(early, cases // 2)]))
        sizes = np.union1d(starts, steps)
        chances = self._chances(~self.right, sizes, target)
        chances[self._sums(~self.right, sizes) > self._sums(1, sizes) * self._most_errors(target)] = 1
        proven, allowed = 0, 0.0
        for size, chance in zip(sizes.tolist(), chances.tolist(), strict=True):
            allowed += ALPHA * sum(share for start, share in zip(starts, _SHARES, strict=True) if start == size)
            if allowed and chance <= allowed:
                proven = size
            else:
                allowed = 0.0
        return proven

    def needed(self, target: float) -> int:
        """How many more cases would show the target at today's error rates; 0 if it is out of reach.

        The rates do not depend on the target, so a higher one never needs fewer.
        """
        cases = len(self.right)
        if target == 1:
            return 0
        if cases < TOO_FEW_TO_TELL:
            return max(ceil(flawless_run(target, ALPHA) * self.together) - cases, 1)
        sizes = self._with_ties(cases // np.array([8, 4, 2, 1]))
        # In a small top part, having no error is often luck. Then the confidences know better.
        seen, stated = (self._sums(errors, sizes) for errors in (~self.right, 1 - self.confidence))
        rates = np.where(seen > 0, seen, stated * (sizes < cases)) / self._sums(1, sizes)
        totals = np.unique(np.geomspace(1.05 * cases, in_reach(cases), 400).astype(int))
        grown = totals[:, None] * sizes / cases / self.clustering / self.together
        passes = chance_of_at_most(grown * rates, grown, 1 - target) <= np.where(seen[-1] > 0, ALPHA / 2, ALPHA)
        shown = (passes & (rates <= self._most_errors(target))).any(axis=1)
        return int(totals[shown.argmax()]) - cases if shown.any() else 0

    def _most_errors(self, target: float) -> float:
        reserve = min((1 - target) * _RESERVE, self.most_reserve)
        return 1 - target - reserve * (1 + _RESERVE_FOR_RUNS / _RESERVE * min(self.clustering - 1, 1))

    def _chances(self, errors: NDArray[Any], sizes: Sizes, target: float) -> Floats:
        """For each top part, the chance of so few errors if its precision were only the target.

        Weighted cases count as fewer: by the weight that an error typically has. Errors fall where the confidences
        say, and any that the target allows beyond those fall evenly.
        """
        total, stated = self._sums(1, sizes), self._sums(1 - self.confidence, sizes)
        beyond = np.maximum(1 - target - stated / total, 0)
        weighty = self._sums(self.weights * (1 - self.confidence), sizes) + beyond * self._sums(self.weights, sizes)
        typical = self.clustering * self.together * weighty / (stated + beyond * total)
        return chance_of_at_most(self._sums(errors, sizes) / typical, total / typical, 1 - target)

    def _sums(self, values: NDArray[Any] | float, sizes: Sizes) -> Floats:
        return np.cumsum(self.weights * values)[sizes - 1]

    def _with_ties(self, sizes: Sizes) -> Sizes:
        """Sizes of top parts, grown to take in all cases of equal confidence: no threshold can part those."""
        return np.searchsorted(-self.confidence, -self.confidence[sizes - 1], side="right")


def clustering(surprises: Floats, topics: NDArray[np.int64], keys: NDArray[np.int64]) -> float:
    """The design effect of errors that come in runs, as those of one series do. 1 unless that is beyond chance.

    A case's surprise is whether it was wrong, less the chance of that by its confidence.
    """
    if len(keys) < TOO_FEW_TO_TELL:
        return 1.0
    order, topic = np.lexsort((keys, topics)), np.unique(topics, return_inverse=True)[1]
    # That some topics are harder than others is no run.
    rest = (surprises - (np.bincount(topic, surprises) / np.bincount(topic))[topic])[order]
    together = np.concatenate([rest[lag:] * rest[:-lag] for lag in range(1, _RUN + 1)])
    beyond_chance = together.sum() > 3 * np.sqrt(together @ together)
    return float(1 + 2 * together.sum() / (rest @ rest)) if beyond_chance else 1.0


def flawless_run(target: float, alpha: float) -> int:
    """How many cases without an error prove the target."""
    return ceil(log(alpha) / log(target))


def in_reach(cases: int) -> int:
    """The most cases that a library which has these can be asked for."""
    return max(_MOST_GROWTH * cases, _ALWAYS_IN_REACH)
