"""Many words in one array of bytes. As a list and a dict they would take ten times the memory, in every process."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifier.features.token_cache import PADDING, Hashes, hashes

ABSENT = -1


@dataclass(frozen=True)
class WordList:
    data: NDArray[np.uint8]  # UTF-8, with a line break after each word

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        return cls(np.frombuffer("\n".join([*words, ""]).encode(), np.uint8))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, place: int) -> str:
        return self.data[self._starts[place] : self._starts[place + 1] - 1].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        return iter(self.data.tobytes().decode().split("\n")[:-1])

    def hashes(self) -> Hashes:
        """The same as those of tokens."""
        starts = self._starts.astype(np.intp)
        return hashes(self.data.tobytes() + PADDING, starts[:-1], starts[1:] - 1)

    def begin_with(self, beginning: str) -> NDArray[np.bool_]:
        letters = enumerate(beginning.encode())
        return np.all([self.data.take(self._starts[:-1] + step, mode="clip") == byte for step, byte in letters], axis=0)

    def places_of(self, wanted: Hashes) -> NDArray[np.int32]:
        """Where the words with these hashes stand, or `ABSENT`."""
        if not len(self):
            return np.full(len(wanted), ABSENT, np.int32)
        known, places = self._index
        found = known.searchsorted(wanted)
        return np.where(known.take(found, mode="clip") == wanted, places.take(found, mode="clip"), np.int32(ABSENT))

    @cached_property
    def _starts(self) -> NDArray[np.int32]:
        return np.concatenate([[0], (self.data == ord("\n")).nonzero()[0] + 1], dtype=np.int32)

    @cached_property
    def _index(self) -> tuple[Hashes, NDArray[np.int32]]:
        own = self.hashes()
        order = own.argsort()
        return own[order], order.astype(np.int32)
