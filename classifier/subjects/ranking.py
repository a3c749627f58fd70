"""Ranking a batch's candidates: a first look at all of them, and a second at the best.

A stored model's rankers know the signs only by their order. To add or change one, raise the version of model files,
and go on giving the old signs to old models.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from classifier.sparse import row_sums, steps
from classifier.subjects.first_look import FirstLook
from classifier.subjects.query import Query
from classifier.subjects.ranker import Ranker, Table, first_odds, table_of
from classifier.subjects.second_look import second_look
from classifier.subjects.tables import Pairs, Vector

SHORTLIST = 40
_FOUND = 0.8  # about this share of a record's subjects are among its candidates


def first_table(look: FirstLook) -> tuple[Pairs, Table]:
    pairs, signs = look.candidates()
    return pairs, table_of(first_odds(signs), signs)


def second_table(
    query: Query, pairs: Pairs, table: Table, odds: Vector, length: int, allowed: NDArray[np.bool_] | None = None
) -> tuple[Pairs, Table]:
    """The leaders stay among the candidates even if they are not allowed, since the others' chances depend on them."""
    chances = expit(odds)
    places = np.sort(pairs.best(chances, length)[0])
    if allowed is not None:
        places = np.union1d(places, pairs.best(chances * allowed[pairs.concepts], length)[0])
    pairs, odds = pairs.only(places), odds[places]
    signs = {"odds_behind": pairs.behind_best(odds), **second_look(query, pairs, chances[places])}
    return pairs, np.hstack([table_of(odds, signs), table[places]])


@dataclass(frozen=True)
class Rankings:
    """(texts, length): each text's best concepts, padded with -1, and their chances."""

    concepts: NDArray[np.intp]
    chances: NDArray[np.float64]
    likely: NDArray[np.intp]  # how many of them to tick

    @classmethod
    def of(
        cls, pairs: Pairs, odds: Vector, length: int, several: bool, allowed: NDArray[np.bool_] | None = None
    ) -> "Rankings":
        chances = expit(odds)
        expected = row_sums(pairs.starts, chances)
        if not several:
            chances = chances / np.maximum(expected, 1)[pairs.rows]  # only one is right
        places, starts = pairs.best(chances if allowed is None else chances * allowed[pairs.concepts], length)
        rows = pairs.rows[places]
        cells = rows, np.arange(len(places)) - starts[rows]
        concepts, best = np.full((pairs.shape[0], length), -1), np.zeros((pairs.shape[0], length))
        concepts[cells], best[cells] = pairs.concepts[places], chances[places]
        # As many as give the highest F1 that can be expected.
        merit = best.cumsum(axis=1) / (np.arange(1, length + 1) + expected[:, None] / _FOUND)
        return cls(concepts, best, np.minimum(merit.argmax(axis=1) + 1 if several else 1, steps(starts)))

    def followed_by(self, longer: "Rankings") -> "Rankings":
        """As long as `longer`, with the concepts that only it has at the end, and none likelier than those before."""
        concepts, chances = np.full_like(longer.concepts, -1), np.zeros_like(longer.chances)
        for row, (ours, theirs) in enumerate(zip(self.concepts, longer.concepts, strict=True)):
            kept, added = ours >= 0, (theirs >= 0) & ~np.isin(theirs, ours)
            joined = np.append(ours[kept], theirs[added])[: len(theirs)]
            falling = np.minimum.accumulate(np.append(self.chances[row, kept], longer.chances[row, added]))
            concepts[row, : len(joined)], chances[row, : len(joined)] = joined, falling[: len(joined)]
        return Rankings(concepts, chances, self.likely)

    @property
    def confidence(self) -> NDArray[np.float64]:
        """That all the likely ones are right."""
        ticked = np.arange(self.chances.shape[1]) < self.likely[:, None]
        return np.where(ticked, self.chances, 1).prod(axis=1) * (self.likely > 0)


@dataclass(frozen=True)
class Rankers:
    first: Ranker
    second: Ranker

    def rank(self, look: FirstLook, length: int, several: bool, allowed: NDArray[np.bool_] | None) -> Rankings:
        pairs, table = first_table(look)
        first = self.first.odds(table)

        def best(count: int) -> Rankings:
            shortlist, signs = second_table(look.query, pairs, table, first, count, allowed)
            return Rankings.of(shortlist, self.second.odds(signs), count, several, allowed)

        # A caller may ask for millions, and rankings are padded to their length.
        length = min(length, int(steps(pairs.starts).max()))
        # The second ranker learned on shortlists. Among more rivals its chances are not those that were measured.
        return best(SHORTLIST).followed_by(best(length)) if length > SHORTLIST else best(SHORTLIST)
