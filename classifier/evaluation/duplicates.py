"""Which examples are duplicates of each other."""

import string
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha1

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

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
    remaining = [e if e.topics == own else replace(e, topics=own) for _, own, e in (marked[row] for row in rows)]
    return remaining, np.searchsorted(rows, groups[rows])


def duplicate_groups(examples: Sequence[Example], fingerprints: Sequence[bytes]) -> Rows:
    """For each example, the first row among its duplicates and near-duplicates, however they are chained."""
    first_with: dict[bytes | int, int] = {}
    # Two near-duplicates of a third belong together even if the third is no example.
    links = [
        (row, first_with.setdefault(link, row))
        for row, (example, mark) in enumerate(zip(examples, fingerprints, strict=True))
        for link in (mark, example.key, example.same_as)
        if link is not None
    ]
    graph = coo_array((np.ones(len(links), bool), np.array(links, np.intp).reshape(-1, 2).T), (len(examples),) * 2)
    _, firsts, group = np.unique(connected_components(graph, directed=False)[1], return_index=True, return_inverse=True)
    return firsts[group]
