"""Finding concepts' names and synonyms in texts, in any inflection and, where the language allows, any order."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Concept, Text
from classifier.features.token_cache import SCATTER, Hashes
from classifier.features.tokens import END, Stream, Tokeniser, batches
from classifier.features.vocabulary import Vocabulary
from classifier.languages import Analyser
from classifier.sparse import offsets, ranges, run_bounds, steps
from classifier.subjects.tables import Places, Vector

LONGEST, _LONGEST_REORDERED = 8, 4  # words
_MOST_MEANINGS = 20  # concepts that one phrase may stand for; more tell nothing
_SLOTS_A_NAME, _MOST_FILTER_BITS = 64, 23
_PARTS = 8  # of a text, to see whether a name runs through all of it
# What tells two concepts of one name apart, as in "Mercury (planet)". Texts do not repeat it.
_QUALIFIER = re.compile(r"\s*[(<\[].*", re.DOTALL)


def unqualified(name: str) -> str:
    return _QUALIFIER.sub("", name) or name


class Speller:
    """Reads texts as a vocabulary's stems, and beside them as the forms that were written."""

    def __init__(self, vocabulary: Vocabulary, analyser: Analyser) -> None:
        self.stems, self.analyser = vocabulary.tokeniser, analyser
        self.forms = Tokeniser(self._forms)
        numeric = vocabulary.words.begin_with(" 0")
        self.is_number, self.counts = numeric, vocabulary.meaningful[: len(numeric)] | numeric
        self.counts[0] = True  # an unknown word still stands between its neighbours

    def _forms(self, tokens: list[str]) -> Iterator[int]:
        """Numbers that are small enough for the tokens' cache. The last bit says that the token is in capitals."""
        place = 0
        for word in self.analyser.words_by_line("\n".join(tokens) + "\n"):
            if word:
                yield (crc32(self.analyser.singular(word).encode()) >> 14) << 1 | self.analyser.in_capitals(
                    tokens[place]
                )
            else:
                place += 1
                yield END


@dataclass(frozen=True)
class Occurrences:
    """Each time that a concept's name stands in a text."""

    rows: Places
    concepts: Places
    first: Places  # in the stream of words
    last: Places
    as_written: NDArray[np.bool_]  # the very words of the name, but for plurals and capitals
    preferred: NDArray[np.bool_]  # no synonym
    alone: NDArray[np.bool_]  # no part of a longer name
    meanings: NDArray[np.int32]


@dataclass(frozen=True)
class Names:
    """Sorted by `keys`. A name of several words stands twice: as its stems in order, and as a set of them."""

    also_stored: ClassVar = ("_filter",)

    keys: Hashes
    concepts: NDArray[np.int32]
    forms: Hashes
    preferred: NDArray[np.bool_]
    # Stems take all numbers of one length for the same, and "AIDS" for "aid". These must be written as they are.
    numbered: NDArray[np.bool_]
    acronym: NDArray[np.bool_]

    @classmethod
    def learn(cls, concepts: Sequence[Concept], speller: Speller) -> Self:
        listed = [
            (column, unqualified(name), place < len(concept.names))
            for column, concept in enumerate(concepts)
            for place, name in enumerate(chain(concept.names, concept.synonyms, concept.seeds))
        ]
        texts = [Text(name, "") for _, name, _ in listed]
        words, sizes = _joined(texts, speller.stems)
        forms, starts = _joined(texts, speller.forms)[0], offsets(sizes)
        telling = _totals(speller.counts[words] & ~speller.is_number[words], starts)
        capitals = _totals(forms & 1, starts)
        letters = np.array([len(text.title) for text in texts])
        acronym = (sizes == 1) & (capitals == 1) & (letters <= 5) & (letters > 1)
        usable = ((telling > 0) | acronym) & (sizes <= LONGEST) & (letters > 1) & (_totals(words == 0, starts) == 0)
        counted = _totals(speller.counts[words], starts)
        loose = usable & (counted > 1) & (counted <= _LONGEST_REORDERED) & (not speller.analyser.by_syllables)
        ordered = _in_order(words, starts[:-1], sizes)
        keys = np.append(ordered[usable], _totals(_scattered(words) * speller.counts[words], starts)[loose] + 1)
        names = np.append(usable.nonzero()[0], loose.nonzero()[0])
        order = keys.argsort(kind="stable")
        runs = steps(run_bounds(keys[order]))
        order = order[runs.repeat(runs) <= _MOST_MEANINGS]
        names = names[order]
        return cls(
            keys[order],
            np.array([column for column, _, _ in listed], np.int32)[names],
            _in_order(forms >> 1, starts[:-1], sizes)[names],
            np.array([preferred for _, _, preferred in listed], bool)[names],
            (_totals(speller.is_number[words], starts) > 0)[names],
            acronym[names],
        )

    def find(self, stream: Stream, forms: Stream, speller: Speller) -> Occurrences:
        words = stream.words
        parts = np.arange(len(stream.starts) - 1).repeat(steps(stream.starts))  # titles and bodies
        found = [*self._spans(words, np.arange(len(words)), ordered=True)]
        if not speller.analyser.by_syllables:
            found += self._spans(words, speller.counts[words].nonzero()[0], ordered=False)
        first, last, keys = (np.concatenate(column) for column in zip(*found, strict=True))
        begins = self.keys.searchsorted(keys)
        meanings = (self.keys.searchsorted(keys, "right") - begins) * (parts[first] == parts[last])
        meanings *= last - first < LONGEST
        names, spans = ranges(begins, meanings), np.arange(len(keys)).repeat(meanings)
        first, last = first[spans], last[spans]
        as_written = _in_order(forms.words >> 1, first, last - first + 1) == self.forms[names]
        fits = (as_written | ~self.numbered[names]) & (~self.acronym[names] | as_written & (forms.words[first] & 1 > 0))
        # A span counts once for a concept, however many of its names match there.
        same = (first * LONGEST + last - first) * (int(self.concepts.max(initial=0)) + 1) + self.concepts[names]
        order = fits.nonzero()[0]
        order = order[(same[order] * 4 + 2 * ~as_written[order] + ~self.preferred[names[order]]).argsort()]
        kept = order[run_bounds(same[order])[:-1]]
        first, last, names = first[kept], last[kept], names[kept]
        sizes, widest = last - first + 1, np.zeros(len(words), np.intp)
        np.maximum.at(widest, ranges(first, sizes), sizes.repeat(sizes))
        return Occurrences(
            parts[first] // 2,
            self.concepts[names].astype(np.intp),
            first,
            last,
            as_written[kept],
            self.preferred[names],
            np.minimum(widest[first], widest[last]) == sizes,
            meanings[spans[kept]].astype(np.int32),
        )

    @cached_property
    def _filter(self) -> NDArray[np.bool_]:
        """Spares searching for nearly all the runs of words that are no name."""
        known = np.zeros(1 << min((_SLOTS_A_NAME * len(self.keys) + 1).bit_length(), _MOST_FILTER_BITS), bool)
        known[_slots(self.keys, known)] = True
        return known

    def _spans(self, words: NDArray[Any], places: Places, ordered: bool) -> Iterator[tuple[Places, Places, Hashes]]:
        """The runs of the words at `places` that may be names: their first and last places, and their keys."""
        own = _scattered(words[places])
        keys = own if ordered else own + np.uint64(1)
        for size in range(1, 1 + (LONGEST if ordered else _LONGEST_REORDERED)):
            if size > 1:
                keys = (keys[:-1] * SCATTER if ordered else keys[:-1]) + own[size - 1 :]
            if ordered or size > 1:
                starts = self._filter.take(_slots(keys, self._filter)).nonzero()[0]
                yield places[starts], places[starts + size - 1], keys[starts]


@dataclass(frozen=True)
class Mentions:
    """What the occurrences add up to, for each text and concept. The arrays follow the table's values."""

    counts: csr_array
    as_written: Vector  # counts, like the next three
    preferred: Vector
    alone: Vector
    in_title: Vector
    earliest: Vector  # words before the first
    spread: Vector  # the share of the text's parts that have it
    words: Vector  # of its longest occurrence
    meanings: Vector
    spans: NDArray[np.intp]  # (mentions, 2): the first and last place of the occurrence that shows it best
    tokens_at: Callable[[NDArray[np.int64]], list[str]]

    @classmethod
    def of(
        cls, found: Occurrences, stream: Stream, concepts: int, tokens_at: Callable[[NDArray[np.int64]], list[str]]
    ) -> Self:
        keys = found.rows * concepts + found.concepts
        order = (keys * 2 + ~found.as_written).argsort(kind="stable")
        bounds = run_bounds(keys[order])
        leads, rows = order[bounds[:-1]], found.rows

        def over(combine: np.ufunc, values: NDArray[Any]) -> Any:
            return combine.reduceat(values[order], bounds[:-1], dtype=np.int32) if len(order) else order

        before = found.first - stream.starts[2 * rows]
        parts = np.bitwise_count(over(np.bitwise_or, 1 << (before * _PARTS // stream.lengths[rows])))
        table = (steps(bounds).astype(np.float32), found.concepts[leads].astype(np.int32))
        columns = (
            *(over(np.add, flags) for flags in (found.as_written, found.preferred, found.alone)),
            over(np.add, found.first < stream.starts[2 * rows + 1]),
            over(np.minimum, before),
            parts / _PARTS,
            over(np.maximum, found.last - found.first + 1),
            over(np.minimum, found.meanings),
        )
        starts = rows[leads].searchsorted(np.arange(len(stream) + 1)).astype(np.int32)
        return cls(
            csr_array((*table, starts), shape=(len(stream), concepts)),
            *(column.astype(np.float32) for column in columns),  # type: ignore[arg-type]
            spans=np.column_stack([found.first[leads], found.last[leads]]),  # type: ignore[misc]
            tokens_at=tokens_at,  # type: ignore[misc]
        )


def _joined(texts: Sequence[Text], tokeniser: Tokeniser) -> tuple[NDArray[np.int32], Places]:
    """The words of all the texts, and how many each has."""
    streams = [tokeniser.stream(batch) for batch in batches(texts)] or [tokeniser.stream([])]
    return np.concatenate([stream.words for stream in streams]), np.concatenate([s.lengths for s in streams])


def _totals(values: NDArray[Any], starts: Places) -> NDArray[Any]:
    running = np.zeros(len(values) + 1, np.uint64 if values.dtype == np.uint64 else np.intp)
    values.cumsum(out=running[1:])
    return steps(running[starts])


def _scattered(words: NDArray[Any]) -> Hashes:
    mixed = (words.astype(np.uint64) + np.uint64(1)) * SCATTER
    mixed ^= mixed >> np.uint64(29)
    mixed *= SCATTER
    return mixed ^ (mixed >> np.uint64(32))


def _in_order(words: NDArray[Any], starts: Places, sizes: Places) -> Hashes:
    """One number for each run of words, the same as `Names._spans` gives."""
    keys, left = np.zeros(len(starts), np.uint64), np.arange(len(starts))
    for done in range(LONGEST):
        left = left[sizes[left] > done]
        keys[left] = keys[left] * SCATTER + _scattered(words[starts[left] + done])
    return keys


def _slots(keys: Hashes, table: NDArray[np.bool_]) -> NDArray[np.int64]:
    return (keys >> np.uint64(65 - len(table).bit_length())).view(np.int64)
