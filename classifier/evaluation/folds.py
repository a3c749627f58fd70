"""How the examples are split for held-out predictions.

Documents come in series: a law's articles, a journal's issue, an author's works, an import. What arrives next is
mostly of a new series, so a model must not be tested on the siblings of what it learned. Each topic's documents are
therefore lined up by series and arrival, and cut into runs where one series ends.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Example
from classifier.methods.base import Folds, Rows

# For some rows, how alike each two of their texts are.
Likeness = Callable[[Rows], NDArray[np.floating]]

_REACH = 0.25  # of a topic's documents: how far a cut may move to spare a series
_TEXT_REACH, _MOST_TRIED = 0.4, 20  # of a run, and in documents: how far it may move to a change in the texts
_WINDOW = 4  # documents on each side of a cut whose texts are compared


def split(examples: Sequence[Example], groups: Rows, folds: int, likeness: Likeness | None = None) -> Folds:
    """Groups of duplicates stay whole, and each topic is in every fold if it can be."""
    sizes = Counter(topic for example in examples for topic in example.topics)
    by_topic: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row in _lined_up(examples, np.unique(groups).tolist()):
        by_topic[min((sizes[topic], topic) for topic in examples[row].topics)].append(row)
    fold_of, dealt = np.zeros(len(examples), dtype=np.intp), 0
    for _, own in sorted(by_topic.items()):
        rows = np.array(own)
        runs = min(folds, len(rows))
        cuts = _cuts(rows, [examples[row].series for row in own], runs, likeness)
        # Topics too small for every fold take turns, or the first fold would get them all.
        first, dealt = (dealt, dealt + runs) if runs < folds else (0, dealt)
        fold_of[rows] = (first + np.searchsorted(cuts, np.arange(len(rows)), side="right")) % folds
    fold_of = fold_of[groups]
    splits = [(np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in np.unique(fold_of)]
    # A fold whose training part has one topic, or none, has nothing to tell apart.
    return [fold for fold in splits if _has_two_topics(examples, fold[0])]


def _has_two_topics(examples: Sequence[Example], rows: Rows) -> bool:
    topics = (topic for row in rows for topic in examples[row].topics)
    first = next(topics, None)
    return any(topic != first for topic in topics)


def _lined_up(examples: Sequence[Example], rows: list[int]) -> list[int]:
    """In order of arrival, except that a document moves up to the first of its series."""
    began: dict[tuple[str, ...], int] = {}
    places = {}
    for place, row in enumerate(sorted(rows, key=lambda row: examples[row].key)):
        series = examples[row].series
        places[row] = (*(began.setdefault(series[: depth + 1], place) for depth in range(len(series))), place)
    return sorted(rows, key=places.__getitem__)


def _cuts(rows: Rows, series: list[tuple[str, ...]], runs: int, likeness: Likeness | None) -> list[int]:
    """The places at which the runs after the first begin: near an even cut, where the fewest bonds are broken."""
    bonds = np.array([0, *(len(set(one).intersection(other)) if one else 0 for one, other in pairwise(series))])
    reach, text_reach = int(_REACH * len(rows)), min(int(_TEXT_REACH * len(rows) / runs), _MOST_TRIED)
    cuts = []
    for even in (round(run * len(rows) / runs) for run in range(1, runs)):
        places = np.arange(max(even - reach, 1), min(even + reach + 1, len(rows)))
        places = places[bonds[places] == bonds[places].min()]
        distances = np.abs(places - even)
        close = places[distances <= text_reach]
        if likeness and len(close) > 1:
            cuts.append(_sharpest_change(rows, close, likeness))
        else:
            cuts.append(int(places[distances.argmin()]))
    return sorted(cuts)


def _sharpest_change(rows: Rows, places: Rows, likeness: Likeness) -> int:
    """Where no record names its series, the texts still show where one ends: they are least alike across it."""
    start = max(places[0] - _WINDOW, 0)
    alike = likeness(rows[start : places[-1] + _WINDOW])
    across = [alike[max(at - _WINDOW, 0) : at, at : at + _WINDOW].mean() for at in (places - start).tolist()]
    return int(places[np.argmin(across)])
