"""An inverted index of some documents: for each term, which of them have it, where and how often.

One is made for each batch of documents, and never changed. Small ones are merged. It is stored in pages of
neighbouring terms, so that a query reads only the pages of its words.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.search.terms import FIELDS, Span
from classifier.sparse import offsets

MOST_DOCUMENTS = 2**16
# A posting is a document's place in the index, and its hits. From the lowest bit of those: how often the term is in
# the text, whether in a field for accounts, or in an internal one, how often in the catalogue entry, and whether in
# each of `FIELDS`.
POSTING = np.dtype([("place", "<u2"), ("hits", "<u2")])
MOST_IN_TEXT, FOR_ACCOUNTS, INTERNAL, MOST_IN_CATALOGUE = 0x3F, 0x40, 0x80, 0xF
CATALOGUE_SHIFT = 8
FIELD_BITS = {name: 1 << 12 + place for place, name in enumerate(FIELDS)}
# `number` tells a document's entries apart, as an earlier one stays until its index is merged. The rest count words.
DOCUMENT = np.dtype([("id", "<i8"), ("number", "<i8"), ("title", "<f4"), ("catalogue", "<f4"), ("text", "<f4")])
_PAGE_BYTES = 2000

Mask = NDArray[np.bool_]


class Page(NamedTuple):
    terms: str  # one a line
    sizes: bytes
    postings: bytes


@dataclass(frozen=True)
class Postings:
    terms: list[str]  # sorted
    sizes: NDArray[Any]  # how many postings each term has
    postings: NDArray[Any]

    @classmethod
    def of(cls, pages: Sequence[Page]) -> "Postings":
        return cls(
            [term for page in pages for term in page.terms.split("\n")],
            np.frombuffer(b"".join(page.sizes for page in pages), "<u4"),
            np.frombuffer(b"".join(page.postings for page in pages), POSTING),
        )

    def pages(self) -> Iterator[Page]:
        starts = offsets(self.sizes)
        room = POSTING.itemsize * self.sizes + np.fromiter(map(len, self.terms), np.intp, len(self.terms)) + 5
        # A common word has a page to itself, or each of its neighbours would cost as much to read.
        cuts = (np.diff(offsets(room)[:-1] // _PAGE_BYTES, prepend=-1) > 0) | (room > _PAGE_BYTES)
        sizes = self.sizes.astype("<u4")
        for first, end in pairwise([*np.flatnonzero(cuts).tolist(), len(self.terms)]):
            own = self.postings[starts[first] : starts[end]]
            yield Page("\n".join(self.terms[first:end]), sizes[first:end].tobytes(), own.tobytes())


def merged(parts: Sequence[tuple[Postings, Mask]]) -> Postings:
    """One index of the documents that each part's mask keeps, in that order. No term of the others remains."""
    terms = list(dict.fromkeys(sorted(chain.from_iterable(part.terms for part, _kept in parts))))
    numbers = {term: number for number, term in enumerate(terms)}
    sizes, laid, first = np.zeros(len(terms), np.intp), [], 0
    for part, kept in parts:
        postings, counts = part.postings.copy(), part.sizes.astype(np.intp)
        if not kept.all() and len(postings):
            stays = kept[postings["place"]]
            postings, counts = postings[stays], np.add.reduceat(stays, offsets(counts)[:-1], dtype=np.intp)
        postings["place"] = (kept.cumsum() - 1 + first).astype(np.uint16)[postings["place"]]
        first += int(kept.sum())
        own = np.fromiter(map(numbers.__getitem__, part.terms), np.intp, len(part.terms))
        laid.append((own, sizes[own], counts, postings))
        sizes[own] += counts
    starts = offsets(sizes)
    whole = np.empty(starts[-1], "<u4")
    for own, before, counts, postings in laid:
        moves = starts[own] + before - offsets(counts)[:-1]
        whole[moves.repeat(counts) + np.arange(len(postings))] = postings.view("<u4")
    return Postings(list(compress(terms, sizes.tolist())), sizes[sizes > 0], whole.view(POSTING))


@dataclass(frozen=True)
class Found:
    """The postings of some terms in all the indexes, whose documents are numbered end to end."""

    terms: list[str]
    which: NDArray[np.int32]  # each posting's term
    places: NDArray[np.intp]
    hits: NDArray[np.uint16]

    @classmethod
    def within(cls, spans: Sequence[Span], pages: Iterable[tuple[int, Page]]) -> "Found":
        """Each page comes with the place of its index's first document. The spans must be `joined`."""
        numbers: dict[str, int] = {}
        which: list[int] = []
        sizes, pieces, firsts = [np.empty(0, "<u4")], [], []
        for first, page in pages:
            terms, own = page.terms.split("\n"), np.frombuffer(page.sizes, "<u4")
            bounds = [0, *(POSTING.itemsize * own.cumsum()).tolist()]
            for start, end in runs_within(terms, spans):
                which += [numbers.setdefault(term, len(numbers)) for term in terms[start:end]]
                sizes.append(own[start:end])
                pieces.append(memoryview(page.postings)[bounds[start] : bounds[end]])
                firsts.append(first)
        postings = np.frombuffer(b"".join(pieces), POSTING)
        places = np.array(firsts, np.intp).repeat([len(piece) // POSTING.itemsize for piece in pieces])
        places += postings["place"]
        return cls(
            list(numbers), np.array(which, np.int32).repeat(np.concatenate(sizes)), places, postings["hits"].copy()
        )

    def where(self, kept: Mask) -> "Found":
        return self if kept.all() else Found(self.terms, self.which[kept], self.places[kept], self.hits[kept])

    def in_field(self, field: str) -> "Found":
        return self.where(self.hits & FIELD_BITS[field] > 0) if field else self

    def censored(self, text_hidden: Mask, *, has_account: bool) -> "Found":
        """Without the fields that are not for them, and as if some documents had neither a text nor keywords."""
        hits = self.hits & ~np.uint16(INTERNAL if has_account else INTERNAL | FOR_ACCOUNTS)
        hits[text_hidden.take(self.places)] &= ~np.uint16(MOST_IN_TEXT | FIELD_BITS["keyword"])
        return Found(self.terms, self.which, self.places, hits).where(hits > 0)


def runs_within(terms: list[str], spans: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """Where a page's terms lie within spans that are `joined`."""
    for low, high in spans[bisect_left(spans, terms[0], key=itemgetter(1)) :]:
        if low > terms[-1]:
            return
        if (start := bisect_left(terms, low)) < (end := bisect_left(terms, high)):
            yield start, end


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, and with those that overlap made one."""
    distinct: list[Span] = []
    for low, high in sorted(spans):
        if distinct and low <= distinct[-1][1]:
            distinct[-1] = distinct[-1][0], max(high, distinct[-1][1])
        else:
            distinct.append((low, high))
    return distinct
