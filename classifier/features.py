"""From texts to a sparse matrix of terms: stems, and pairs of neighbouring stems."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.languages import Analyser, analyser_for
from classifier.tokens import END, Numbering, Stream, Tokeniser, batches

MOST_WORDS = 400_000
MOST_PAIRS = 600_000
_MOST_SPELLINGS = 150_000
_PAIR_SAMPLE = 25_000_000  # words in which pairs are counted
_TITLE_WEIGHT = 3
_LEAD_WEIGHT, _LEAD_WORDS = 2, 30  # an opening says what a text is about
_LONG = 2000  # words
_LONGEST_WORD = 40
# Column 0 stands for every unknown word. Stop words and numbers are terms too, marked by a leading space.
_UNKNOWN, _MARK = " ", " "
# One 64-bit key holds an occurrence's text, column and place, so that one sort does all the counting.
_COLUMN_BITS, _PLACE_BITS = 21, 28
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Counted:
    matrix: csr_array  # (texts, terms): damped counts
    places: NDArray[np.int64]  # for each stored value, where in the stream its term first stands


class Vocabulary:
    """Columns are the words, then the pairs."""

    def __init__(self, language: str, words: list[str], pairs: NDArray[np.uint64], spellings: dict[str, int]) -> None:
        """`spellings` maps common tokens to their words, so that a model just loaded need not stem them."""
        self.words, self.pairs, self.spellings = words, pairs, spellings
        self.size = len(words) + len(pairs)
        numbers = {word: number for number, word in enumerate(words)}
        analyser = analyser_for(language)
        self.tokeniser = Tokeniser(_numbering(analyser, lambda term: numbers.get(term, 0), spellings), spellings)
        # A table without probing: of two pairs in one slot the commoner stays. A few in a hundred are lost.
        self._bits = (8 * len(pairs) + 1).bit_length()
        slots, first = np.unique(_slots(pairs, self._bits), return_index=True)
        self._table = np.full(1 << self._bits, len(pairs), dtype=np.int32)
        self._table[slots] = first
        self._keys = np.append(pairs, ~np.uint64(0))
        content = np.array([not word.startswith(_MARK) for word in words])
        # The columns that mean something to a reader.
        self.meaningful = np.append(content, content[pairs >> 32] & content[pairs & 0xFFFFFFFF])

    @classmethod
    def learn(cls, language: str, texts: Sequence[Text]) -> tuple[Self, csr_array]:
        """The vocabulary of some texts, and their matrix."""
        analyser = analyser_for(language)
        # Numbers and stop words are always known, so that an unknown word is always a real one.
        usual = analyser.words(" ".join(["0 00 000 0000", *sorted(analyser.stop_words)]))
        always = [_UNKNOWN, *(_term(analyser, word) for word in usual)]
        numbers = {term: number for number, term in enumerate(always)}
        tokeniser = Tokeniser(_numbering(analyser, lambda term: numbers.setdefault(term, len(numbers)), {}))
        streams = [tokeniser.stream(batch) for batch in batches(texts)]
        counts = np.zeros(len(numbers), dtype=np.int64)
        for stream in streams:
            np.add.at(counts, stream.words, 1)
        # Commonest first: the weights that are used most then lie together in memory.
        kept = np.append(0, 1 + np.argsort(-counts[1:], kind="stable")[:MOST_WORDS])
        renumbered = np.zeros(len(numbers), dtype=np.int32)
        renumbered[kept] = np.arange(len(kept))
        for stream in streams:
            stream.words[:] = renumbered.take(stream.words)
        words, new_number = list(numbers), renumbered.tolist()
        spellings = {token: new_number[n] for token, n in islice(tokeniser.spellings.items(), _MOST_SPELLINGS)}
        vocabulary = cls(language, [words[n] for n in kept.tolist()], _common_pairs(streams), spellings)
        streams.reverse()
        return vocabulary, _stack([vocabulary.count(streams.pop()).matrix for _ in range(len(streams))])

    def matrix(self, texts: Sequence[Text]) -> csr_array:
        return _stack([self.count(self.tokeniser.stream(batch)).matrix for batch in batches(texts)])

    def count(self, stream: Stream) -> Counted:
        texts = np.arange(len(stream) + 1, dtype=np.int64) << (_COLUMN_BITS + _PLACE_BITS)
        occurrences = np.repeat(texts[:-1], stream.lengths) | np.arange(len(stream.words))
        pairs = _pairs(stream)
        found = self._table.take(_slots(pairs, self._bits))
        known = np.flatnonzero(self._keys.take(found) == pairs)
        keys = np.concatenate([stream.words, found.take(known) + len(self.words)], dtype=np.int64)
        keys <<= _PLACE_BITS
        keys[: len(occurrences)] |= occurrences
        keys[len(occurrences) :] |= occurrences.take(known)
        keys.sort()

        places = keys & ((1 << _PLACE_BITS) - 1)
        keys >>= _PLACE_BITS
        is_last = np.ones(len(keys), dtype=bool)
        np.not_equal(keys[1:], keys[:-1], out=is_last[:-1])
        ends = np.append(0, np.flatnonzero(is_last) + 1)
        totals = np.zeros(len(keys) + 1, dtype=np.int32)
        np.cumsum(_emphasis(stream).take(places), out=totals[1:])
        counts = np.diff(totals.take(ends)).astype(np.float32)
        keys = keys.take(ends[:-1])
        starts = np.searchsorted(keys, texts >> _PLACE_BITS).astype(np.int32)
        columns = (keys & ((1 << _COLUMN_BITS) - 1)).astype(np.int32)
        values = _damp(counts, stream.lengths, np.diff(starts))
        matrix = csr_array((values, columns, starts), shape=(len(stream), self.size))
        return Counted(matrix, places.take(ends[:-1]))


def _numbering(analyser: Analyser, number: Callable[[str], int], spellings: Mapping[str, int]) -> Numbering:
    """A new token is often a known one with a capital or a quotation mark, and then needs no stemming."""

    def numbers(tokens: list[str]) -> Iterator[int]:
        words = analyser.words_by_line("\n".join(tokens) + "\n")
        found = {word: spellings.get(word) or number(_term(analyser, word)) for word in dict.fromkeys(words) if word}
        return map(found.get, words, repeat(END))

    return numbers


def _term(analyser: Analyser, word: str) -> str:
    if word in analyser.stop_words:
        return _MARK + word
    return _MARK + "0" * min(len(word), 4) if word.isdigit() else analyser.stem(word[:_LONGEST_WORD])


def _pairs(stream: Stream) -> NDArray[np.uint64]:
    """For each place, its word and the next as one number; 0 at the end of a title or a body."""
    words = stream.words.astype(np.uint64)
    pairs = words << np.uint64(32)
    pairs[:-1] |= words[1:]
    pairs[stream.starts[stream.starts > 0] - 1] = 0
    return pairs


def _common_pairs(streams: list[Stream]) -> NDArray[np.uint64]:
    step = 1 + sum(len(stream.words) for stream in streams) // _PAIR_SAMPLE
    pairs, counts = np.unique(np.concatenate([_pairs(s) for s in streams[::step]]), return_counts=True)
    useful = (counts > 1) & (pairs >> 32 > 0) & (pairs & 0xFFFFFFFF > 0)
    return pairs[useful][np.argsort(-counts[useful], kind="stable")[:MOST_PAIRS]]


def _slots(pairs: NDArray[np.uint64], bits: int) -> NDArray[np.int64]:
    return ((pairs * _SCATTER) >> np.uint64(64 - bits)).view(np.int64)


def _emphasis(stream: Stream) -> NDArray[np.int32]:
    """How many times each place counts."""
    titles, bodies = np.diff(stream.starts).reshape(-1, 2).T
    leads = np.minimum(bodies, _LEAD_WORDS)
    weights = np.tile(np.array([_TITLE_WEIGHT, _LEAD_WEIGHT, 1], dtype=np.int32), len(stream))
    return np.repeat(weights, np.column_stack([titles, leads, bodies - leads]).ravel())


def _damp(counts: NDArray[np.float32], lengths: NDArray[np.int64], terms: NDArray[np.int32]) -> NDArray[np.float32]:
    """1 + log(count). A book is first scaled down to an article, or its every passing word would count."""
    if lengths.max(initial=0) <= _LONG:
        return 1 + np.log(counts)
    counts *= np.repeat(_LONG / np.maximum(lengths, _LONG), terms).astype(np.float32)
    return np.minimum(counts, 1 + np.log(np.maximum(counts, 1)))


def _stack(matrices: list[csr_array]) -> csr_array:
    """Stack and consume the matrices, so that the whole is never in memory twice."""
    sizes = np.concatenate([[0], *(np.diff(matrix.indptr) for matrix in matrices)])
    starts = np.cumsum(sizes).astype(np.int32 if sizes.sum() < 2**31 else np.int64)
    shape, end = (len(starts) - 1, matrices[0].shape[1]), int(starts[-1])
    values, columns = np.empty(end, dtype=np.float32), np.empty(end, dtype=np.int32)
    while matrices:
        last = matrices.pop()
        values[end - last.nnz : end], columns[end - last.nnz : end] = last.data, last.indices
        end -= last.nnz
    return csr_array((values, columns, starts), shape=shape)
