"""The chance that a document lies under a broader class, from the chances of the classes that a model ranks."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, log
from typing import NamedTuple, Self

import numpy as np

from classifier.hierarchy import Lineage

Ranking = Sequence[tuple[int, float]]

_LEAST_SHARE = 0.2  # of a ranking's chances; a class with less is not considered
_PRIOR = (1.0, 0.0, 0.0, 0.0, 0.0, 0.0)  # with no evidence, the sum of the chances is taken at its word
_PULL = 2.0


class Option(NamedTuple):
    """A class that has ranked classes under it."""

    topic: int
    level: int  # 1 at the top
    cues: tuple[float, ...]


def options_of(ranking: Ranking, lineage: Lineage, shallowest: int, divided: Container[int]) -> list[Option]:
    """A ranked class is an option itself only if it is among those that are `divided` into narrower ones."""
    sums: dict[int, float] = {}
    counts: dict[int, int] = {}
    levels: dict[int, int] = {}
    for topic, chance in ranking:
        line = lineage(topic) if chance > 0 else ()
        for level, above in enumerate(line[shallowest - 1 :], shallowest):
            sums[above], counts[above] = sums.get(above, 0.0) + chance, counts.get(above, 0) + 1
            if level < len(line) or topic in divided:
                levels[above] = level
    total, ranked = sum(chance for _topic, chance in ranking), sum(chance > 0 for _topic, chance in ranking)
    return [
        Option(
            topic,
            level,
            (_odds(sums[topic]), _odds(sums[topic] / total), counts[topic] / ranked, 1 / level, log(level), 1.0),
        )
        for topic, level in levels.items()
        if sums[topic] >= _LEAST_SHARE * total
    ]


def _odds(chance: float) -> float:
    chance = min(max(chance, 0.002), 0.998)
    return log(chance / (1 - chance))


@dataclass(frozen=True)
class ClassChances:
    """A ranking leaves most classes out, and neighbours err together, so a plain sum of chances is not a chance.

    A logistic regression corrects it, by its share of the ranking, how many classes it comes from, and its level.
    """

    shallowest: int
    candidates: int  # the length of the rankings that it learned from
    weights: list[float]
    divided: list[int]  # the classes that the model ranks although documents have narrower ones

    @classmethod
    def learn(cls, judged: Iterable[tuple[Option, bool]], shallowest: int, candidates: int, divided: set[int]) -> Self:
        from scipy.optimize import minimize
        from scipy.special import expit

        judged = list(judged)
        cues = np.array([option.cues for option, _right in judged]).reshape(-1, len(_PRIOR))
        right = np.array([was_right for _option, was_right in judged], dtype=bool)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds, off = cues @ weights, weights - _PRIOR
            value = np.logaddexp(0, odds).sum() - odds[right].sum() + _PULL * off @ off / 2
            return value, (expit(odds) - right) @ cues + _PULL * off

        return cls(
            shallowest, candidates, minimize(loss, _PRIOR, jac=True, method="L-BFGS-B").x.tolist(), sorted(divided)
        )

    @cached_property
    def _divided(self) -> frozenset[int]:
        return frozenset(self.divided)

    def of(self, option: Option) -> float:
        return 1 / (1 + exp(-sum(cue * weight for cue, weight in zip(option.cues, self.weights, strict=True))))

    def deepest(self, ranking: Ranking, lineage: Lineage, target: float) -> tuple[int, float]:
        options = options_of(ranking[: self.candidates], lineage, self.shallowest, self._divided)
        return choose([(option, self.of(option)) for option in options], target)


def choose(weighed: Sequence[tuple[Option, float]], target: float) -> tuple[int, float]:
    """The deepest class whose own chance reaches the target or, failing that, the likeliest; with its chance.

    So depth never uses up errors that would let another document be filed at all. Without options, the chance is 0.
    """
    if not weighed:
        return -1, 0.0
    option, chance = max(weighed, key=lambda one: (one[0].level if one[1] >= target else 0, one[1]))
    return option.topic, chance
