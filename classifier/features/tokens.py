"""From raw texts to a stream of word numbers, in batches. Only a new token goes through Python code."""

import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Text
from classifier.features.token_cache import MISSING, PADDING, Hashes, TokenCache, hashes
from classifier.languages import unescaped
from classifier.sparse import offsets, ranges, run_bounds

Ints = NDArray[np.int32]
# For some tokens, which are runs without ASCII separators: the numbers of each one's words, and then END.
Numbering = Callable[[list[str]], Iterable[int]]
END = -1

LONGEST_TEXT = 4_000_000  # characters read of one text: about 1,500 pages
_BATCH_CHARACTERS = 400_000
_BATCH_TEXTS = 1024
_LONGEST_NOTED = 60
_SEPARATORS = bytes(range(33)) + string.punctuation.replace("'", "").replace("`", "").encode()
_IS_IN_TOKEN = bytes(byte not in _SEPARATORS for byte in range(256))
_TRIMMED = re.compile(r"\w(?:.*[\w\u0300-\u036f\u0900-\u0963])?")


@dataclass(frozen=True)
class Stream:
    """The words of some texts, end to end."""

    words: Ints
    starts: NDArray[np.int64]  # where each title and each body starts, and the last ends: 2 * texts + 1

    def __len__(self) -> int:
        return len(self.starts) // 2

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return self.starts[2::2] - self.starts[:-2:2]


@dataclass(frozen=True)
class Tokens:
    """The runs of UTF-8 between ASCII separators."""

    data: bytes
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]

    @classmethod
    def split(cls, parts: list[bytes]) -> Self:
        """`data` is the parts with a space before each."""
        data = b" ".join([b"", *parts, PADDING])
        inside = np.frombuffer(data.translate(_IS_IN_TOKEN), bool)
        edges = (inside[1:] != inside[:-1]).nonzero()[0]
        return cls(data, edges[::2] + 1, edges[1::2] + 1)

    def hashes(self) -> Hashes:
        return hashes(self.data, self.starts, self.ends)

    def written(self, chosen: NDArray[np.intp]) -> list[str]:
        data, spans = self.data, zip(self.starts[chosen].tolist(), self.ends[chosen].tolist(), strict=True)
        return [data[start:end].decode() for start, end in spans]


def trimmed(token: str) -> str:
    """Without the quotation marks and dashes around it."""
    if token[0].isalnum() and token[-1].isalnum():
        return token
    return found[0] if (found := _TRIMMED.search(token)) else token


def batches(texts: Sequence[Text]) -> Iterator[Sequence[Text]]:
    """Runs of texts small enough for their arrays to stay in the processor's cache."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text.title) + len(text.body)
        if size >= _BATCH_CHARACTERS or end - start == _BATCH_TEXTS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


class Tokeniser:
    def __init__(self, number: Numbering, spellings: dict[str, int] | None = None, room: int = 0) -> None:
        """New tokens that are one word join `spellings`, with that word's number, until it holds `room`."""
        self._number, self._spellings, self._room = number, {} if spellings is None else spellings, room
        self._cache = TokenCache()

    def remember(self, tokens: Hashes, numbers: Ints) -> None:
        """Tokens that are one word each, the commonest first."""
        self._cache.put(tokens, numbers)

    def stream(self, texts: Sequence[Text]) -> Stream:
        return self.trace(texts)[0]

    def trace(self, texts: Sequence[Text]) -> tuple[Stream, Callable[[NDArray[np.int64]], list[str]]]:
        """The stream, and a function from places in it to the tokens that stood there."""
        written = (part[:LONGEST_TEXT] for text in texts for part in (text.title, text.body))
        parts = [unescaped(part).encode(errors="replace") for part in written]
        tokens = Tokens.split(parts)
        starts = tokens.starts.searchsorted(list(accumulate([len(part) + 1 for part in parts], initial=1)))
        hashed = tokens.hashes()
        words = self._cache.get(hashed)
        missed = (words == MISSING).nonzero()[0]
        if not len(missed):
            return Stream(words, starts), tokens.written
        firsts, which = _distinct(hashed[missed])
        new = missed[firsts]
        found, found_at, sizes = self._learn(tokens.written(new), hashed[new])
        words[missed] = found[found_at][which]
        # A token is nearly always one word, but may be none or several.
        odd = (sizes != 1)[which].nonzero()[0]
        if not len(odd):
            return Stream(words, starts), tokens.written
        counts = np.ones(len(words), np.intp)
        counts[missed[odd]] = sizes = sizes[which[odd]]
        words, ends = words.repeat(counts), offsets(counts)
        words[ranges(ends[missed[odd]], sizes)] = found[ranges(found_at[which[odd]], sizes)]
        return Stream(words, ends[starts]), lambda places: tokens.written(ends.searchsorted(places, "right") - 1)

    def _learn(self, tokens: list[str], hashed: Hashes) -> tuple[Ints, NDArray[np.intp], NDArray[np.intp]]:
        """The numbers of the tokens' words, and for each token where its own start and how many they are."""
        found = self._number(tokens)
        found = found if isinstance(found, np.ndarray) else np.fromiter(found, np.int32)
        ends = (found == END).nonzero()[0]
        starts = np.zeros(len(ends), np.intp)
        starts[1:] = ends[:-1] + 1
        sizes = ends - starts
        single = sizes == 1
        numbers = found[starts[single]]
        self._cache.put(hashed[single], numbers)
        if (room := self._room - len(self._spellings)) > 0:
            spelled = zip(compress(tokens, single.tolist()), numbers.tolist(), strict=True)
            new = (pair for pair in spelled if len(pair[0]) <= _LONGEST_NOTED and pair[0] not in self._spellings)
            self._spellings.update(islice(new, room))
        return found, starts, sizes


def _distinct(values: Hashes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each distinct value first stands, in order, and for each value which of those it is."""
    order = values.argsort()
    bounds = run_bounds(values[order])
    firsts = np.minimum.reduceat(order, bounds[:-1])
    met = firsts.argsort()
    which = np.empty_like(order)
    which[order] = met.argsort().repeat(bounds[1:] - bounds[:-1])
    return firsts[met], which
