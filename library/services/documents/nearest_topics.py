"""The topic whose name is most like a heading, for many headings at once."""

from collections.abc import Iterable, Sequence
from itertools import chain
from weakref import WeakKeyDictionary

from classifier.languages import plain_form
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree, split_path

LEAST_LIKENESS = 60  # of 100: the share of two names' letters that they have in common, in order
_COMPARED_LETTERS = 64
_AT_ONCE = 64  # headings; the scores of each take a byte for every name

# A collection repeats its headings from batch to batch.
_found: WeakKeyDictionary[TopicTree, dict[str, int | None]] = WeakKeyDictionary()


def nearest(tree: TopicTree, headings: Sequence[str]) -> list[int | None]:
    """By any of its names, or its notation. Accents do not count, since they are often what is wrong."""
    keys = [_key((split_path(heading) or [""])[-1]) for heading in headings]
    found = _found.setdefault(tree, {})
    # A URI that differs in one digit is another concept, however alike the two look.
    if new := {key for key in keys if key not in found and "://" not in key}:
        found.update(_look_up(tree, sorted(new, key=len)))
    return [found.get(key) for key in keys]


def _key(name: str) -> str:
    return plain_form(name[: 2 * _COMPARED_LETTERS])[:_COMPARED_LETTERS]


def _keys_of(topic: TopicNode) -> set[str]:
    names = (topic.name, topic.notation, *topic.names.values(), *chain(*topic.alternative_names.values()))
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
