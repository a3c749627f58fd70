"""Room on disk for the texts of a large training, which would otherwise take more memory than all the rest."""

import os
import tempfile
import weakref
from functools import cached_property
from typing import IO

from classifier.examples import Abridged, Text

_IN_MEMORY = 50_000_000  # characters


class Spool:
    """A nameless temporary file, which lasts as long as any of its texts."""

    def __init__(self) -> None:
        self._characters = 0

    def keep(self, text: Text) -> Text:
        """The same text. Once there are many, its body is read from the file at each use."""
        self._characters += len(text.whole)
        if self._characters <= _IN_MEMORY:
            return text
        start = self._file.tell()
        size = self._file.write(text.body.encode(errors="surrogatepass"))
        whole_size = self._file.write(text.whole.encode(errors="surrogatepass")) if isinstance(text, Abridged) else 0
        return _Spooled(text.title, self, start, size, whole_size)

    def read(self, start: int, size: int) -> str:
        self._file.flush()
        return os.pread(self._file.fileno(), size, start).decode(errors="surrogatepass")

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file


class _Spooled(Text):
    __slots__ = ("_place",)
    _place: tuple[Spool, int, int, int]

    def __init__(self, title: str, spool: Spool, start: int, size: int, whole_size: int) -> None:
        object.__setattr__(self, "title", title)
        object.__setattr__(self, "_place", (spool, start, size, whole_size))

    @property
    def body(self) -> str:
        spool, start, size, _ = self._place
        return spool.read(start, size)

    @property
    def whole(self) -> str:
        spool, start, size, whole_size = self._place
        return spool.read(start + size, whole_size) if whole_size else self.body
