"""Which examples are duplicates of each other, and how the examples are split for held-out predictions."""

import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from hashlib import sha1

import numpy as np

from classifier.examples import Example, Text
from classifier.methods.base import Rows

_IGNORED = (string.whitespace + string.punctuation).encode()


def fingerprint(text: Text) -> bytes:
    """Equal for texts that differ only in spacing, punctuation, Unicode form or the case of ASCII letters."""
    whole = unicodedata.normalize("NFC", f"{text.title} {text.body}").encode(errors="replace")
    return sha1(whole.translate(None, _IGNORED).lower(), usedforsecurity=False).digest()


def distinct(examples: Sequence[Example]) -> tuple[list[Example], Rows]:
    """The usable examples without repeats, in an order that depends on nothing but them, and their groups.

    Equal texts with different topics both stay, in one group.
    """
    nothing = fingerprint(Text("", ""))
    marked = [(fingerprint(e.text), tuple(sorted(set(e.topics))), e) for e in examples if e.topics]
    # Evidence comes first, so that it is what stands for a group.
    marked = sorted((m for m in marked if m[0] != nothing), key=lambda m: (not m[2].evidence, *m[:2], m[2].key))
    groups = duplicate_groups([example for *_, example in marked], [mark for mark, *_ in marked])
    kept: dict[tuple[bytes, tuple[int, ...]], int] = {}
    for row, (mark, topics, _) in enumerate(marked):
        kept.setdefault((mark, topics), row)
    rows = list(kept.values())
    remaining = [Example(e.key, e.text, topics, e.evidence) for _, topics, e in (marked[row] for row in rows)]
    return remaining, np.searchsorted(rows, groups[rows])


def duplicate_groups(examples: Sequence[Example], fingerprints: Sequence[bytes]) -> Rows:
    """For each example, the first row among its duplicates and near-duplicates, however they are chained."""
    parents = list(range(len(examples)))

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    first_with: dict[bytes | int, int] = {}
    for row, (example, mark) in enumerate(zip(examples, fingerprints, strict=True)):
        # Two near-duplicates of a third belong together even if the third is no example.
        for link in (mark, example.key, example.same_as):
            if link is not None:
                one, other = root(row), root(first_with.setdefault(link, row))
                parents[max(one, other)] = min(one, other)
    return np.array([root(row) for row in range(len(examples))], dtype=np.intp)


def split(examples: Sequence[Example], groups: Rows, folds: int) -> list[tuple[Rows, Rows]]:
    """The training and held-out rows of each fold. Groups stay whole, and each topic is dealt out evenly."""
    sizes = Counter(topic for example in examples for topic in example.topics)
    leaders = np.unique(groups).tolist()
    leaders.sort(key=lambda row: min((sizes[topic], topic) for topic in examples[row].topics))
    fold_of = np.zeros(len(examples), dtype=np.intp)
    fold_of[leaders] = np.arange(len(leaders)) % folds
    fold_of = fold_of[groups]
    splits = [(np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in np.unique(fold_of)]
    # A fold whose training part has one topic, or none, has nothing to tell apart.
    return [fold for fold in splits if len({topic for row in fold[0].tolist() for topic in examples[row].topics}) > 1]
