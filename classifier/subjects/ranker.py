"""From the evidence for a candidate to the log-odds that it is right."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifier.subjects.tables import Places, Signs, Vector

Table = NDArray[np.float32]  # (candidates, signs); the first sign is the odds that the ranker improves on

PARTS = 3
_STEPS, _ROUNDS, _MOST_PASSES, _BATCH, _RATE = 1000, 20, 100, 512, 0.006
_PULL = 20.0
_HALF_TRUSTED = 200  # right candidates, with which the networks count as much as the odds that they were given

# The odds before any record is known. The signs of names and links were weighed by a logistic regression on the
# training parts of reports and of a catalogue. The votes are for the first corrections.
_AT_FIRST = {
    **{"words": 1.5, "words_behind": 2.8, "pieces": 1.7, "linked": 0.3, "related": 0.25, "length": -0.07},
    **{"named": -2.0, "density": 0.5, "as_written": 0.8, "alone": 1.4, "early": 1.9, "spread": 0.8, "phrase": 0.9},
    **{"meanings": -1.2, "votes": 0.2, "nearest_voter": 6.0, "sense": 2.0, "sense_behind": 4.0},
}
_AT_FIRST_BIAS = -4.5


def first_odds(signs: Signs) -> Vector:
    odds = np.full(len(signs["size"]), _AT_FIRST_BIAS, np.float32)
    for name, weight in _AT_FIRST.items():
        odds += np.float32(weight) * signs.get(name, np.float32(0))
    return odds


def table_of(odds: Vector, signs: Signs) -> Table:
    return np.array([odds, *signs.values()], np.float32).T


@dataclass(frozen=True)
class Ranker:
    """The mean of a few networks with one hidden layer, laid side by side, and of the odds that it was given."""

    hidden: Table  # (signs, units)
    hidden_bias: Vector
    output: Vector
    rest: Vector  # the weight of the given odds, and a constant

    @classmethod
    def untrained(cls, signs: int = 0) -> Self:
        nothing = np.zeros(0, np.float32)
        return cls(np.zeros((signs, 0), np.float32), nothing, nothing, np.array([1, 0], np.float32))

    @classmethod
    def learn(
        cls,
        table: Table,
        right: NDArray[np.bool_],
        weights: Vector,
        parts: Places,
        units: int,
        pulse: Callable[[], None],
    ) -> list[Self]:
        """One for each part, which has not seen that part."""
        rankers = []
        for part in range(PARTS):
            pulse()
            seen = parts != part
            rankers.append(cls._fit(table[seen], right[seen], weights[seen], units, part))
        return rankers

    @classmethod
    def mean(cls, rankers: Sequence[Self]) -> Self:
        return cls(
            np.hstack([ranker.hidden for ranker in rankers]),
            np.concatenate([ranker.hidden_bias for ranker in rankers]),
            np.concatenate([ranker.output for ranker in rankers]) / len(rankers),
            np.mean([ranker.rest for ranker in rankers], axis=0),
        )

    def odds(self, table: Table) -> Vector:
        if not len(self.output):
            return table[:, 0]
        units = table @ self.hidden
        units += self.hidden_bias
        return np.maximum(units, 0, out=units) @ self.output + self.rest[0] * table[:, 0] + self.rest[1]

    @classmethod
    def _fit(cls, table: Table, right: NDArray[np.bool_], weights: Vector, units: int, seed: int) -> Self:
        from sklearn import config_context
        from sklearn.neural_network import MLPClassifier

        if min(right.sum(), (~right).sum()) < 2 * PARTS:
            return cls.untrained(table.shape[1])
        centre, spread = table.mean(axis=0), table.std(axis=0)
        # A sign that never varied here, such as a link in a flat list, must not count when it does.
        scale = np.where(spread > 1e-4, 1 / np.maximum(spread, 0.05), 0).astype(np.float32)
        batch, random = min(_BATCH, len(table)), np.random.default_rng(seed)
        table = (table - centre) * scale
        network = MLPClassifier(
            (units,),
            alpha=_PULL * batch / len(table),
            batch_size=batch,
            learning_rate_init=_RATE,
            shuffle=False,
            random_state=seed,
        )
        steps = min(_STEPS, _MOST_PASSES * len(table) // batch) // _ROUNDS
        # Single steps jump about, so the weights are averaged over the second half of the way.
        way = []
        with config_context(assume_finite=True):
            for _ in range(_ROUNDS):
                rows = random.integers(len(table), size=steps * batch)
                network.partial_fit(table[rows], right[rows], weights[rows], [False, True])
                way.append([part.copy() for part in (*network.coefs_, *network.intercepts_)])
        inner, outer, inner_bias, bias = (np.mean(part, axis=0) for part in zip(*way[_ROUNDS // 2 :], strict=True))
        trust = right.sum() / (right.sum() + _HALF_TRUSTED)
        hidden = inner * scale[:, None]
        output = (trust * outer[:, 0]).astype(np.float32)
        rest = np.array([1 - trust, trust * bias[0]], np.float32)
        return cls(hidden, inner_bias - centre @ hidden, output, rest)
