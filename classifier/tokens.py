"""From raw texts to a stream of word numbers, in batches. Python sees each distinct token only once."""

import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classifier.examples import Text

Ints = NDArray[np.int32]

LONGEST_TEXT = 4_000_000  # characters read of one text: about 1,500 pages
_BATCH_CHARACTERS = 1_500_000
_BATCH_TEXTS = 1024
_REMEMBERED_TOKENS = 500_000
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
    def __init__(self, number: Callable[[str], tuple[int, ...]]) -> None:
        """`number` gives the numbers of the words in a token, which is a run without ASCII separators."""
        self._number = number
        self._known: dict[str, tuple[int, ...]] = {}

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
        distinct, tokens = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        numbers = self._numbers(distinct)
        sizes = np.fromiter(map(len, numbers), np.int32, len(numbers))
        flat = np.fromiter(chain.from_iterable(numbers), np.int32)

        # A token is nearly always one word, but may be none or several.
        counts = sizes.take(tokens)
        ends = np.zeros(len(tokens) + 1, dtype=np.int32)
        np.cumsum(counts, out=ends[1:])
        shifts = (np.cumsum(sizes, dtype=np.int32) - sizes).take(tokens) - ends[:-1]
        words = flat.take(np.repeat(shifts, counts) + np.arange(ends[-1], dtype=np.int32))

        def tokens_at(places: NDArray[np.int64]) -> list[str]:
            return [distinct[token] for token in tokens[np.searchsorted(ends, places, "right") - 1].tolist()]

        return Stream(words, ends[split.offsets.to_numpy()].astype(np.int64)), tokens_at

    def _numbers(self, tokens: list[str]) -> list[tuple[int, ...]]:
        if len(self._known) > _REMEMBERED_TOKENS:
            self._known = {}  # replaced, not cleared: another thread may be reading it
        known = self._known
        known.update({token: self._number(token) for token in tokens if token not in known})
        return [known[token] for token in tokens]
