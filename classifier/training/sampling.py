"""Which documents a training learns from when a library has more than it needs. That bounds its time and memory.

At least half are drawn evenly, and only those are evidence, so the figures and the promise are of the whole library.
The rest of the room goes to the librarians' corrections and to the topics that an even draw leaves short.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.sparse import run_bounds, steps

MOST, MOST_AMONG_MANY_TOPICS = 200_000, 400_000
_ENOUGH = 1000  # documents of a topic, beyond which it is not favoured


@dataclass(frozen=True)
class Sample:
    even: NDArray[np.int64]  # keys, like the next
    added: NDArray[np.int64]


def lots_of(keys: NDArray[Any]) -> NDArray[np.uint64]:
    """An order that looks random (Knuth's multiplicative hash), yet is the same at the next training."""
    return keys.astype(np.uint64) * np.uint64(2654435761) % np.uint64(2**32)


def sample(labels: Iterable[tuple[int, Sequence[int]]], most: int, corrected: Collection[int] = ()) -> Sample:
    """`labels` has each document's key and topics. Every topic keeps its first document before any keeps a second."""
    each = ((key, topic) for key, topics in labels for topic in topics)
    pairs: NDArray[Any] = np.fromiter(each, np.dtype((np.int64, 2)))
    if not len(pairs):
        return Sample(pairs[:, 0], pairs[:, 0])
    keys, topics = pairs[np.lexsort((pairs[:, 0], lots_of(pairs[:, 0])))].T
    # How many documents of the same topic have an earlier lot.
    by_topic, turns = topics.argsort(kind="stable"), np.empty(len(topics), np.intp)
    bounds = run_bounds(topics[by_topic])
    turns[by_topic] = np.arange(len(topics)) - bounds[:-1].repeat(steps(bounds))
    firsts = run_bounds(keys)[:-1]
    keys, turns = keys[firsts], np.minimum.reduceat(turns, firsts).clip(max=_ENOUGH)
    turns[np.isin(keys, list(corrected))] = 0
    turns[: most // 2] = -1
    chosen = np.sort(turns.argsort(kind="stable")[:most])
    drawn = chosen == np.arange(len(chosen))  # all up to the first lot that was left out
    return Sample(keys[chosen[drawn]], keys[chosen[~drawn]])
