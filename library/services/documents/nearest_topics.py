"""The topic whose name is most like a heading, for many headings at once."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from weakref import WeakKeyDictionary

from classifier.languages import plain_form
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree, split_path

LEAST_LIKENESS = 60  # of 100: the share of two names' letters that they have in common, in order
_COMPARED_LETTERS = 64
_NUMBER = re.compile(r"([a-z]{0,3} ?)\d[\d.]*", re.IGNORECASE)  # 530.12, QC174, UB 1000
_AT_ONCE = 64  # headings; the scores of each take a byte for every name

# A collection repeats its headings from batch to batch.
_found: WeakKeyDictionary[TopicTree, dict[str, int | None]] = WeakKeyDictionary()


def nearest(tree: TopicTree, headings: Sequence[str]) -> list[int | None]:
    """By any of its names, or else its number. Accents do not count, since they are often what is wrong."""
    keys = [_key((split_path(heading) or [""])[-1]) for heading in headings]
    found = _found.setdefault(tree, {})
    # A URI that differs in one digit is another concept, however alike the two look.
    if new := {key for key in keys if key not in found and "://" not in key}:
        found.update(_look_up(tree, sorted(new, key=len)))
    return [found.get(key) or _class_near(tree, heading) for heading, key in zip(headings, keys, strict=True)]


def _class_near(tree: TopicTree, heading: str) -> int | None:
    """Numbers are near if they begin alike: 810 is near 800, and far from 100, though it has as many digits of both."""
    if not (found := _NUMBER.match(heading[:_COMPARED_LETTERS])):
        return None
    number, (whole, point, rest) = found[0], found[0].partition(".")
    candidates = [number, whole.zfill(3) + point + rest]  # a spreadsheet makes 4.6 of 004.6
    for end in range(len(number), len(found[1]), -1):
        candidates += [number[:end], number[:end].ljust(len(whole), "0")]
    topics = chain.from_iterable(map(tree.with_notation, candidates))
    return next(filter(None, (tree.live(topic.pk) for topic in topics)), None)


def _key(name: str) -> str:
    return plain_form(name[: 2 * _COMPARED_LETTERS])[:_COMPARED_LETTERS]


def _keys_of(topic: TopicNode) -> set[str]:
    names = (topic.name, *topic.names.values(), *chain(*topic.alternative_names.values()))
    return set() if topic.retired_at else {_key(name) for name in names if name}


def _look_up(tree: TopicTree, keys: list[str]) -> Iterable[tuple[str, int | None]]:
    import numpy as np
    from rapidfuzz import fuzz, process

    index = tree.index(_keys_of)
    names = list(index)
    for first in range(0, len(keys), _AT_ONCE):
        part = keys[first : first + _AT_ONCE]
        scores = process.cdist(part, names, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS, dtype=np.uint8)
        for key, row in zip(part, scores, strict=True):
            yield key, index[names[row.argmax()]][0] if row.any() else None
