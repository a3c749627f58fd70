"""From texts to a sparse matrix of terms: stems, and pairs of neighbouring stems."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.features.token_cache import SCATTER
from classifier.features.tokens import END, Ints, Stream, Tokeniser, batches
from classifier.features.word_list import ABSENT, WordList
from classifier.languages import Analyser, analyser_for
from classifier.sparse import ranges, run_bounds, stack, steps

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
# One 32-bit key holds an occurrence's text and column, so that one sort does all the counting.
_COLUMN_BITS = 20


@dataclass(frozen=True)
class Spellings:
    """Common tokens with the numbers of their words, so that a model just loaded need not stem them."""

    tokens: WordList
    numbers: Ints

    @classmethod
    def of(cls, numbers: Mapping[str, int]) -> Self:
        return cls(WordList.of(numbers), np.fromiter(numbers.values(), np.int32, len(numbers)))


class Vocabulary:
    """Columns are the words, then the pairs."""

    def __init__(
        self, language: str, words: WordList, pairs: NDArray[np.uint64], spellings: Spellings, table: Ints | None = None
    ) -> None:
        """`table` is the `pair_table` of a stored vocabulary."""
        self.words, self.pairs, self.spellings = words, pairs, spellings
        self.size = len(words) + len(pairs)
        self.tokeniser = Tokeniser(partial(_known_numbers, analyser_for(language), words, spellings))
        self.tokeniser.remember(spellings.tokens.hashes(), spellings.numbers)
        self._bits = (8 * len(pairs) + 1).bit_length()
        if table is None:
            # A hash table that keeps the commoner pair on a collision. A few pairs in a hundred are lost.
            table = np.full(1 << self._bits, len(pairs), dtype=np.int32)
            np.minimum.at(table, _slots(pairs, self._bits), np.arange(len(pairs), dtype=np.int32))
        elif table.view(np.uint32).max() > len(pairs):
            raise ValueError("The table of pairs is not this vocabulary's.")
        self.pair_table = table
        self._keys = pairs if len(pairs) else np.array([~np.uint64(0)])
        content = ~words.begin_with(_MARK)
        # The columns that mean something to a reader.
        self.meaningful = np.append(content, content[pairs >> 32] & content[pairs & 0xFFFFFFFF])

    @classmethod
    def learn(cls, language: str, texts: Sequence[Text]) -> tuple[Self, csr_array]:
        """The vocabulary of some texts, and their matrix."""
        analyser = analyser_for(language)
        # Numbers and stop words are always known, so that an unknown word is always a real one.
        usual = analyser.words(" ".join(["0 00 000 0000", *sorted(analyser.stop_words)]))
        always = [_UNKNOWN, *_terms(analyser, usual)]
        numbers = {term: number for number, term in enumerate(always)}
        spellings: dict[str, int] = {}
        tokeniser = Tokeniser(partial(_growing_numbers, analyser, numbers, spellings), spellings, _MOST_SPELLINGS)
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
        words, noted = WordList.of(map(list(numbers).__getitem__, kept.tolist())), Spellings.of(spellings)
        vocabulary = cls(language, words, _common_pairs(streams), Spellings(noted.tokens, renumbered[noted.numbers]))
        most = 2 * sum(len(stream.words) for stream in streams)
        streams.reverse()
        return vocabulary, stack((vocabulary.count(streams.pop()) for _ in range(len(streams))), most, vocabulary.size)

    def count(self, stream: Stream) -> csr_array:
        """(texts, terms): damped counts."""
        words, pairs, is_known = self._occurrences(stream)
        again = _emphasised(stream)
        keys = np.concatenate([words, words[again], pairs[is_known], pairs[again[is_known[again]]]])
        keys.sort()
        bounds = run_bounds(keys)
        keys = keys.take(bounds[:-1])
        starts = keys.searchsorted(_text_keys(len(stream) + 1)).astype(np.int32)
        keys &= (1 << _COLUMN_BITS) - 1
        values = _damp(steps(bounds).astype(np.float32), stream.lengths, starts)
        return csr_array((values, keys, starts), shape=(len(stream), self.size))

    def first_places(self, stream: Stream, rows: NDArray[np.intp], columns: Ints) -> NDArray[np.int64]:
        """Where in the stream some terms of its matrix first stand."""
        words, pairs, is_known = self._occurrences(stream)
        places = np.arange(len(words))
        keys = np.concatenate([words, pairs[is_known]], dtype=np.int64)
        keys <<= 32
        keys |= np.concatenate([places, places[is_known]])
        keys.sort()
        return keys[keys.searchsorted((rows << _COLUMN_BITS | columns) << 32)] & 0xFFFFFFFF

    def _occurrences(self, stream: Stream) -> tuple[Ints, Ints, NDArray[np.bool_]]:
        """For each place: the key of its word, the key of the pair that starts there, and whether that is a term."""
        texts = _text_keys(len(stream)).repeat(stream.lengths)
        pairs = _pairs(stream)
        found = self.pair_table.take(_slots(pairs, self._bits))
        is_known = self._keys.take(found, mode="clip") == pairs
        found += len(self.words)
        found |= texts
        return texts | stream.words, found, is_known


def _growing_numbers(
    analyser: Analyser, numbers: dict[str, int], spellings: Mapping[str, int], tokens: list[str]
) -> Ints:
    """A new token is often a known one with a capital or a quotation mark, and then needs no stemming."""
    words = analyser.words_by_line("\n".join(tokens) + "\n")
    found: dict[str, Any] = {word: spellings.get(word) for word in words if word}
    new = [word for word, known in found.items() if known is None]
    found.update(zip(new, [numbers.setdefault(term, len(numbers)) for term in _terms(analyser, new)], strict=True))
    return np.fromiter(map(found.get, words, repeat(END)), np.int32, len(words))


def _known_numbers(analyser: Analyser, known: WordList, spellings: Spellings, tokens: list[str]) -> Ints:
    """The same for a vocabulary that is finished."""
    words = analyser.words_by_line("\n".join(tokens) + "\n")
    written = WordList.of(words)
    places, is_end = spellings.tokens.places_of(written.hashes()), written.begin_with("\n")
    numbers, spelled = np.full(len(words), END, np.int32), places != ABSENT
    numbers[spelled] = spellings.numbers[places[spelled]]
    new = (~(spelled | is_end)).nonzero()[0]
    terms = WordList.of(_terms(analyser, [words[place] for place in new.tolist()]))
    numbers[new] = np.maximum(known.places_of(terms.hashes()), 0)
    return numbers


def _terms(analyser: Analyser, words: list[str]) -> list[str]:
    stop_words, stems = analyser.stop_words, analyser.stems([word[:_LONGEST_WORD] for word in words])
    return [
        _MARK + word if word in stop_words else _MARK + "0" * min(len(word), 4) if word.isdigit() else stem
        for word, stem in zip(words, stems, strict=True)
    ]


def _pairs(stream: Stream) -> NDArray[np.uint64]:
    """For each place, its word and the next as one number; 0 at the end of a title or a body."""
    words = stream.words.astype(np.uint64)
    pairs = words << np.uint64(32)
    pairs[:-1] |= words[1:]
    if len(pairs):
        pairs[stream.starts - 1] = 0  # the first start stands for the last end
    return pairs


def _common_pairs(streams: list[Stream]) -> NDArray[np.uint64]:
    step = 1 + sum(len(stream.words) for stream in streams) // _PAIR_SAMPLE
    pairs, counts = np.unique(np.concatenate([_pairs(s) for s in streams[::step]]), return_counts=True)
    useful = (counts > 1) & (pairs >> 32 > 0) & (pairs & 0xFFFFFFFF > 0)
    return pairs[useful][np.argsort(-counts[useful], kind="stable")[:MOST_PAIRS]]


def _slots(pairs: NDArray[np.uint64], bits: int) -> NDArray[np.int64]:
    return ((pairs * SCATTER) >> np.uint64(64 - bits)).view(np.int64)


def _text_keys(texts: int) -> Ints:
    return np.arange(0, texts << _COLUMN_BITS, 1 << _COLUMN_BITS, dtype=np.int32)


def _emphasised(stream: Stream) -> NDArray[np.intp]:
    """The places of titles and openings, once for each further time that they count."""
    sizes = steps(stream.starts)
    np.minimum(sizes[1::2], _LEAD_WORDS, out=sizes[1::2])
    times = np.array([_TITLE_WEIGHT - 1, _LEAD_WEIGHT - 1] * len(stream))
    return ranges(stream.starts[:-1].repeat(times), sizes.repeat(times))


def _damp(counts: NDArray[np.float32], lengths: NDArray[np.int64], starts: Ints) -> NDArray[np.float32]:
    """1 + log(count). A long text's counts are first scaled down, so that its incidental words weigh little."""
    values = np.log(counts)
    values += 1
    for row in (lengths > _LONG).nonzero()[0].tolist():
        own = slice(starts[row], starts[row + 1])
        scaled = counts[own] * np.float32(_LONG / lengths[row])
        values[own] = np.minimum(scaled, 1 + np.log(np.maximum(scaled, 1)))
    return values
