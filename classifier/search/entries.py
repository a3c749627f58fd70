"""What the search index holds for each document, worked out a batch at a time."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Text
from classifier.features.tokens import END, Tokeniser, batches
from classifier.search.pairs import pair_filter
from classifier.search.terms import FIELDS, PASSAGE, Word, analyse, identifier_term, in_field

_SPACE = re.compile(r"\s")
_BREAK = Word(0, 0, 0)  # stands between fields, so that no phrase runs from one into the next

_words_in = lru_cache(maxsize=200_000)(analyse)


@dataclass(frozen=True, slots=True)
class Searchable:
    fields: Sequence[tuple[str, str]]  # each a name from `FIELDS`, or "", and its value
    identifiers: Sequence[str]
    text: str


@dataclass(frozen=True, slots=True)
class Entry:
    terms: NDArray[np.int64]  # distinct
    sequence: NDArray[np.uint32]  # the low half of each word's key, in order: the fields, then the text
    spellings: NDArray[np.uint8]  # likewise
    passages: NDArray[np.int64]  # for each, where it starts in `sequence` and in the text

    @property
    def pairs(self) -> bytes:
        return pair_filter(self.sequence)


def entries(documents: Sequence[Searchable], language: str) -> list[Entry]:
    numbers: dict[Word, int] = {_BREAK: 0}

    def number(tokens: list[str]) -> Iterator[int]:
        for token in tokens:
            for word in _words_in(token, language):
                yield numbers.setdefault(word, len(numbers))
            yield END

    tokeniser = Tokeniser(number)
    cuts = [list(_cuts(document.text)) for document in documents]
    texts = []
    for document, starts in zip(documents, cuts, strict=True):
        texts += [Text("", value) for _field, value in document.fields]
        texts += [Text("", document.text[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)]
    parts: list[NDArray[np.int32]] = []
    for batch in batches(texts):
        stream = tokeniser.stream(batch)
        bounds = stream.starts[::2].tolist()
        parts += [stream.words[start:end] for start, end in pairwise(bounds)]

    table, remaining = _Table(numbers), iter(parts)
    return [table.entry(document, starts, remaining) for document, starts in zip(documents, cuts, strict=True)]


def _cuts(text: str) -> Iterator[int]:
    start = 0
    yield start
    while len(text) - start > 2 * PASSAGE:
        space = _SPACE.search(text, start + PASSAGE, start + 2 * PASSAGE)
        start = space.end() if space else start + PASSAGE
        yield start


class _Table:
    """The distinct words of a batch, by their numbers."""

    def __init__(self, numbers: Mapping[Word, int]) -> None:
        self.keys = np.array([word.key for word in numbers], np.int64).astype("<u4")
        self.spellings = np.array([word.spelling for word in numbers], np.uint8)
        self.terms = np.array([word.terms for word in numbers], np.int64)
        self.tags = {field: in_field(0, field) for field in FIELDS}
        self.gap = np.zeros(1, np.int32)

    def entry(self, document: Searchable, starts: list[int], parts: Iterator[NDArray[np.int32]]) -> Entry:
        runs, terms = [], [np.array([identifier_term(value) for value in document.identifiers], np.int64)]
        for field, _value in document.fields:
            runs += [next(parts), self.gap]
            if field:
                terms.append(self.terms.take(runs[-2], axis=0).ravel() ^ self.tags[field])
        place, passages = sum(map(len, runs)), []
        for start in starts:
            passages += [place, start]
            runs.append(next(parts))
            place += len(runs[-1])
        words = np.concatenate(runs)
        terms.append(self.terms.take(_distinct(words), axis=0).ravel())
        return Entry(
            _distinct(np.concatenate(terms)), self.keys.take(words), self.spellings.take(words), np.array(passages)
        )


def _distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Sorted, and without the zeros that stand between fields."""
    ordered = np.sort(values)
    keep = ordered != 0
    keep[1:] &= ordered[1:] != ordered[:-1]
    return ordered[keep]
