"""What the search index holds for each document, worked out a batch at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Text
from classifier.features.tokens import END, Tokeniser, batches
from classifier.search import postings
from classifier.search.pairs import pair_filter
from classifier.search.postings import Postings
from classifier.search.terms import FIELDS, PASSAGE, analyse, identifier_term
from classifier.sparse import offsets, run_bounds, steps

_SPACE = re.compile(r"\s")
# Where a word can stand. The last five are not in the catalogue entry that everybody may see.
_ZONES = (*FIELDS, "", "withheld keyword", "withheld", "text", "for accounts", "internal")
_OTHER, _TEXT, _FOR_ACCOUNTS, _INTERNAL = map(_ZONES.index, ("", "text", "for accounts", "internal"))
_BITS = np.array(
    [*postings.FIELD_BITS.values(), 0, postings.FIELD_BITS["keyword"], 0, 0, postings.FOR_ACCOUNTS, postings.INTERNAL]
)


@dataclass(frozen=True, slots=True)
class Searchable:
    fields: Sequence[tuple[str, str]]  # each a name from `FIELDS`, or "", and its value
    identifiers: Sequence[str]
    text: str
    withheld: Sequence[tuple[str, str]] = ()  # keywords and nameless fields that are hidden whenever the text is
    internal: Sequence[str] = ()  # for staff alone
    for_accounts: Sequence[str] = ()  # readers find its words, and staff also its phrases


@dataclass(frozen=True, slots=True)
class Entry:
    """The order of a document's words."""

    sequence: NDArray[np.uint32]  # each word's key: the fields, with a zero after each, and then the text
    spellings: NDArray[np.uint8]  # likewise
    # For each, where it starts in `sequence` and in the text. The first two are empty, and enclose the open fields.
    passages: NDArray[np.int64]

    @property
    def pairs(self) -> bytes:
        return pair_filter(self.sequence)


@dataclass(frozen=True, eq=False)
class Indexed:
    """Some documents of one language, in the order in which they were given."""

    entries: list[Entry]
    postings: Postings
    documents: NDArray[Any]  # of `postings.DOCUMENT`, with only their lengths filled in


def indexed(documents: Sequence[Searchable], language: str) -> Indexed:
    table = _Table(language)
    parts = [(own, *part) for own, document in enumerate(documents) for part in _parts(document)]
    owners, zones, starts = (np.array([part[column] for part in parts], np.intp) for column in range(3))
    tokeniser = Tokeniser(table.number)
    streams = [tokeniser.stream(batch) for batch in batches([Text("", part[3]) for part in parts])]
    words = np.concatenate([stream.words for stream in streams])
    sizes = np.concatenate([stream.lengths for stream in streams])

    lengths = np.zeros(len(documents), postings.DOCUMENT)
    for name, counted in (("title", zones == 0), ("catalogue", zones <= _OTHER), ("text", zones == _TEXT)):
        lengths[name] = np.bincount(owners, sizes * counted, len(documents))
    order = _entries(table, words, sizes, owners, zones, starts)

    named = [(own, identifier_term(value)) for own, document in enumerate(documents) for value in document.identifiers]
    words = np.append(words, np.array([table.add(term) for _own, term in named], np.int32))
    where = np.append((owners << 4 | zones).repeat(sizes), np.array([own << 4 | _OTHER for own, _ in named], np.intp))
    return Indexed(order, _inverted(list(table.numbers), words, where), lengths)


def _parts(document: Searchable) -> Iterator[tuple[int, int, str]]:
    """Its fields and then its passages, each with its zone and where it starts in the text."""
    yield from ((_INTERNAL, 0, value) for value in document.internal)
    yield from ((_FOR_ACCOUNTS, 0, value) for value in document.for_accounts)
    yield _TEXT, 0, ""
    yield from ((_ZONES.index(name), 0, value) for name, value in document.fields)
    yield _TEXT, 0, ""
    yield from ((_ZONES.index(f"withheld {name}".strip()), 0, value) for name, value in document.withheld)
    text, start = document.text, 0
    while len(text) - start > 2 * PASSAGE:
        space = _SPACE.search(text, start + PASSAGE, start + 2 * PASSAGE)
        end = space.end() if space else start + PASSAGE
        yield _TEXT, start, text[start:end]
        start = end
    yield _TEXT, start, text[start:]


@lru_cache(maxsize=200_000)
def _words_in(token: str, language: str) -> tuple[tuple[str, int], ...]:
    return tuple((word.term, word.key << 8 | word.spelling) for word in analyse(token, language))


class _Table:
    """Numbers the distinct terms of a batch."""

    def __init__(self, language: str) -> None:
        self._language = language
        self.numbers: dict[str, int] = {}
        self.codes: list[int] = []  # each one's key and spelling

    def add(self, term: str, code: int = 0) -> int:
        if (number := self.numbers.setdefault(term, len(self.codes))) == len(self.codes):
            self.codes.append(code)
        return number

    def number(self, tokens: list[str]) -> Iterator[int]:
        for token in tokens:
            for term, code in _words_in(token, self._language):
                yield self.add(term, code)
            yield END


def _entries(table: _Table, words: Any, sizes: Any, owners: Any, zones: Any, starts: Any) -> list[Entry]:
    """All but the first two arguments have a value for each part."""
    is_field = zones != _TEXT
    # The zero after each field keeps a phrase from running into the next.
    codes = np.insert(np.array(table.codes, np.int64).take(words), offsets(sizes)[1:][is_field], 0)
    keys, spellings = (codes >> 8).astype("<u4"), codes.astype(np.uint8)
    places = offsets(sizes + is_field)
    bounds = places[run_bounds(owners)]
    passages = np.column_stack([places[:-1] - bounds[owners], starts])[~is_field]
    cuts, ends = run_bounds(owners[~is_field]).tolist(), bounds.tolist()
    return [
        Entry(keys[ends[own] : end], spellings[ends[own] : end], passages[cuts[own] : cuts[own + 1]].ravel())
        for own, end in enumerate(ends[1:])
    ]


def _inverted(terms: list[str], words: NDArray[Any], where: NDArray[Any]) -> Postings:
    """`where` is each word's document and, in the lowest four bits, its zone."""
    if not terms:
        return Postings.of([])
    order = sorted(range(len(terms)), key=terms.__getitem__)
    ranks = np.empty(len(terms), np.int64)
    ranks[order] = np.arange(len(terms)) << 20
    occurrences = ranks.take(words) | where
    occurrences.sort()
    bounds = run_bounds(occurrences)
    distinct, counts = occurrences[bounds[:-1]], steps(bounds)
    zones, firsts = distinct & 0xF, run_bounds(distinct >> 4)[:-1]
    in_text = np.add.reduceat(counts * ((zones > _OTHER) & (zones <= _TEXT)), firsts)
    in_catalogue = np.add.reduceat(counts * (zones <= _OTHER), firsts)
    found = np.empty(len(firsts), postings.POSTING)
    found["place"] = distinct[firsts] >> 4 & 0xFFFF
    found["hits"] = (
        np.minimum(in_text, postings.MOST_IN_TEXT)
        | np.minimum(in_catalogue, postings.MOST_IN_CATALOGUE) << postings.CATALOGUE_SHIFT
        | np.bitwise_or.reduceat(_BITS.take(zones), firsts)
    )
    return Postings([terms[number] for number in order], np.bincount(distinct[firsts] >> 20), found)
