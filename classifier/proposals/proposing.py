"""From texts without topics to named groups of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Progress, Text
from classifier.proposals.communities import SMALLEST, find_groups
from classifier.proposals.naming import keywords_of, name_from
from classifier.proposals.sorting import Sorter
from classifier.proposals.space import Space, Vectors, unit

Reader = Callable[[list[int]], Mapping[int, Text]]  # the texts of some keys, without those that have gone
Rows = NDArray[np.intp]

MOST_GROUPS = 20
CHARACTERS = 10_000  # of a text are enough for a reader to give
SAMPLE = 10_000  # the groups are found among so many texts, and the others are then put into them
_BATCH = 2000
_MOST_WITH_KNOWN = 60  # groups, when some will turn out to be topics that the library has
_FEWEST_KNOWN, _KNOWN_SHARE = 3, 0.4
# A text whose best group leads the next by less than this is left out, though never more than this share of them.
_CLEAR_LEAD, _MOST_UNCLEAR = 0.6, 0.16
_TERMS = 200
_SHOWN, _SAME_TEXT = 50, 0.98


@dataclass(frozen=True)
class Group:
    name: str
    keywords: list[str]
    keys: list[int]  # the most typical first
    terms: dict[str, float]  # of its average text; see `closeness`


@dataclass(frozen=True)
class _Aim:
    most: int  # groups
    most_unclear: float
    join_twins: bool


def propose(
    language: str, keys: Sequence[int], read: Reader, known: Sequence[Text] = (), progress: Progress | None = None
) -> list[Group]:
    """The groups among the texts of `keys`, the largest first. A text is in one group, or in none if that is unclear.

    `known` are texts that need no new topic. They are grouped with the others, and their groups are not proposed.
    """
    aim = _Aim(_MOST_WITH_KNOWN if known else MOST_GROUPS, _MOST_UNCLEAR, join_twins=True)
    return _groups(language, keys, read, known, aim, progress)[:MOST_GROUPS]


def split(language: str, keys: Sequence[int], read: Reader, progress: Progress | None = None) -> list[Group]:
    """The two halves of a group, or none if its texts are too few or too much alike."""
    halves = _groups(language, keys, read, (), _Aim(most=2, most_unclear=0, join_twins=False), progress)
    return halves if len(halves) == 2 else []


def _groups(
    language: str,
    keys: Sequence[int],
    read: Reader,
    known: Sequence[Text],
    aim: _Aim,
    progress: Progress | None,
) -> list[Group]:
    report = progress or (lambda _share, _step: None)
    report(0.0, "Reading the documents")
    shuffled = np.random.default_rng(0).permutation(keys).tolist()
    sample = read(shuffled[:SAMPLE])
    if len(sample) < SMALLEST:
        return []
    report(0.1, "Finding the groups")
    texts = [*sample.values(), *known]
    space = Space(language, texts)
    if (judged := space.vectors.any(axis=1)).sum() < SMALLEST:
        return []
    weights = find_groups(space.vectors[judged], aim.most, join_twins=aim.join_twins)

    sorter = Sorter(space, weights)
    sample_groups, sample_leads = sorter.sort(space.vectors, space.terms)
    found = list(sample)
    placed = [[values[: len(sample)] for values in (space.vectors, sample_groups, sample_leads)]]
    for start in range(SAMPLE, len(shuffled), _BATCH):
        report(0.3 + 0.4 * start / len(shuffled), "Reading the documents")
        if batch := read(shuffled[start : start + _BATCH]):
            found += batch
            vectors, terms = space.place(list(batch.values()))
            placed.append([vectors, *sorter.sort(vectors, terms)])
    vectors, group_of, leads = (np.concatenate(parts) for parts in zip(*placed, strict=True))
    clear = (group_of >= 0) & (leads >= min(_CLEAR_LEAD, float(np.quantile(leads, aim.most_unclear))))
    covered = _covered(sample_groups, len(sample))
    groups = [np.flatnonzero(clear & (group_of == group)) for group in range(weights.shape[1]) if group not in covered]
    groups = [_typical_first(rows, vectors, leads) for rows in groups if (rows < len(sample)).sum() >= SMALLEST]
    groups.sort(key=len, reverse=True)

    named = []
    for done, rows in enumerate(groups):
        report(0.7 + 0.3 * done / len(groups), "Naming the groups")
        sampled = rows[rows < len(sample)]
        # A group that no word marks out is none that a person could name.
        if keywords := keywords_of(space, texts, sampled):
            own = [found[row] for row in rows.tolist()]
            named.append(Group(name_from(keywords, language), keywords, own, _terms(space, sampled)))
    return named


def _covered(group_of: Rows, first_known: int) -> set[int]:
    """The groups in which known texts are not far rarer than they are among all."""
    usual = 1 - first_known / len(group_of)
    groups, counts = np.unique(group_of[first_known:], return_counts=True)
    return {
        group
        for group, count in zip(groups.tolist(), counts.tolist(), strict=True)
        if count >= max(_FEWEST_KNOWN, _KNOWN_SHARE * usual * (group_of == group).sum())
    }


def _typical_first(rows: Rows, vectors: Vectors, leads: Vectors) -> Rows:
    """Near the group's centre and far from other groups. Of the first, copies of an earlier one go last."""
    centre = unit(vectors[rows].mean(axis=0, keepdims=True))[0]
    rows = rows[np.argsort(-(vectors[rows] @ centre + leads[rows] / 4), kind="stable")]
    first = vectors[rows[:_SHOWN]]
    copies = np.flatnonzero(np.tril(first @ first.T > _SAME_TEXT, -1).any(axis=1))
    return np.concatenate([np.delete(rows, copies), rows[copies]])


def _terms(space: Space, rows: Rows) -> dict[str, float]:
    average = space.terms[rows].mean(axis=0)
    heaviest = np.argsort(-average, kind="stable")[:_TERMS].tolist()
    return {space.term(column): round(float(average[column]), 5) for column in heaviest if average[column] > 0}
