"""From raw texts to a stream of word numbers, in batches. Python sees each distinct token only once."""

import string
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classifier.examples import Text

Ints = NDArray[np.int32]
# For some tokens, which are runs without ASCII separators: the numbers of each one's words, and then END.
Numbering = Callable[[list[str]], Iterable[int]]
END = -1

LONGEST_TEXT = 4_000_000  # characters read of one text: about 1,500 pages
_BATCH_CHARACTERS = 1_500_000
_BATCH_TEXTS = 1024
_REMEMBERED_TOKENS, _LONGEST_REMEMBERED = 600_000, 60
_SEPARATORS = bytes(range(32)) + string.punctuation.replace("'", "").replace("`", "").encode()
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))


@dataclass(frozen=True)
class Stream:
    """The words of some texts, end to end."""

    words: Ints
    starts: NDArray[np.int64]  # where each title and each body starts, and the last ends: 2 * texts + 1

    def __len__(self) -> int:
        return len(self.starts) // 2

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts[::2])


def batches(texts: Sequence[Text]) -> Iterator[Sequence[Text]]:
    """Runs of texts small enough for their arrays to stay in the processor's cache."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text.title) + len(text.body)
        if size >= _BATCH_CHARACTERS or end - start == _BATCH_TEXTS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


class Tokeniser:
    def __init__(self, number: Numbering, spellings: Mapping[str, int] | None = None) -> None:
        self._number, self._given = number, spellings or {}
        self.spellings = dict(self._given)  # the tokens met so far that are one word, with its number

    def stream(self, texts: Sequence[Text]) -> Stream:
        return self.trace(texts)[0]

    def trace(self, texts: Sequence[Text]) -> tuple[Stream, Callable[[NDArray[np.int64]], list[str]]]:
        """The stream, and a function from places in it to the tokens that stood there."""
        parts = [
            part[:LONGEST_TEXT].encode(errors="replace").translate(_TO_SPACES).strip()
            for text in texts
            for part in (text.title, text.body)
        ]
        split = pc.ascii_split_whitespace(pa.array(parts, pa.binary()).view(pa.string()))
        encoded = split.values.dictionary_encode()
        distinct, tokens = _strings(encoded.dictionary), encoded.indices.to_numpy()
        sizes, firsts, flat = self._look_up(distinct)

        # A token is nearly always one word, but may be none or several.
        counts = sizes.take(tokens)
        ends = np.zeros(len(tokens) + 1, dtype=np.int32)
        np.cumsum(counts, out=ends[1:])
        shifts = firsts.take(tokens) - ends[:-1]
        words = flat.take(np.repeat(shifts, counts) + np.arange(ends[-1], dtype=np.int32))

        def tokens_at(places: NDArray[np.int64]) -> list[str]:
            return [distinct[token] for token in tokens[np.searchsorted(ends, places, "right") - 1].tolist()]

        return Stream(words, ends[split.offsets.to_numpy()].astype(np.int64)), tokens_at

    def _look_up(self, tokens: list[str]) -> tuple[Ints, Ints, Ints]:
        """For each token, how many words it holds and where their numbers start in the third array."""
        if len(self.spellings) > _REMEMBERED_TOKENS:
            self.spellings = dict(self._given)  # replaced, not cleared: another thread may be reading it
        spellings = self.spellings
        numbers = np.fromiter(map(spellings.get, tokens, repeat(-1)), np.int32, len(tokens))
        new = np.flatnonzero(numbers < 0)
        unseen = [tokens[place] for place in new.tolist()]
        found = np.fromiter(self._number(unseen) if unseen else (), np.int32)
        ends = np.flatnonzero(found == END)
        starts = np.append(0, ends + 1)[:-1]
        sizes, firsts = np.ones_like(numbers), np.arange(len(tokens), dtype=np.int32)
        sizes[new], firsts[new] = ends - starts, len(tokens) + starts
        kept = (ends - starts == 1) & (np.fromiter(map(len, unseen), np.int32) <= _LONGEST_REMEMBERED)
        spellings.update(zip(compress(unseen, kept.tolist()), found[starts[kept]].tolist(), strict=True))
        return sizes, firsts, np.append(numbers, found)


def _strings(tokens: pa.StringArray) -> list[str]:
    """Several times faster than `to_pylist`, which wraps each value first."""
    return tokens.to_numpy(zero_copy_only=False).tolist()
