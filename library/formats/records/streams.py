"""Streams of packed data, whose damage and size are reported as FormatError."""

import gzip
import io
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import IO, Any

from library.formats.limits import limits
from library.formats.record import FormatError
from library.formats.records.source import Source

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


@dataclass(slots=True)
class Budget:
    """What one collection has unpacked so far. Archives inside archives share it."""

    size: int = 0
    entries: int = 0

    def spend(self, size: int = 0, entries: int = 0) -> None:
        limit = limits()
        limit.check("max_zip_entries", self.entries + entries, "The ZIP file")
        limit.check("max_unpacked_size", self.size + size, "The unpacked collection")
        self.size += size
        self.entries += entries


class _Unpacking(io.RawIOBase):
    def __init__(self, stream: IO[bytes], closing: ExitStack, reached: Callable[[int], None] | None) -> None:
        self.stream, self.closing, self.reached = stream, closing, reached

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.stream.tell()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._guarded(self.stream.seek, offset, whence)

    def readinto(self, buffer: Any) -> int:
        # One step at a time, so that all that comes before a damaged place is still delivered.
        data = self._guarded(self.stream.read1, len(buffer))  # type: ignore[attr-defined]
        buffer[: len(data)] = data
        if self.reached:
            self.reached(self.stream.tell())
        return len(data)

    def _guarded(self, action: Callable[..., Any], *arguments: int) -> Any:
        try:
            return action(*arguments)
        except _DAMAGE as error:
            raise damaged() from error

    def close(self) -> None:
        self.closing.close()
        super().close()


def damaged() -> FormatError:
    return FormatError("The packed file is damaged or cut short. Copy or pack it again.")


def unpacking(stream: IO[bytes], *under: IO[bytes], reached: Callable[[int], None] | None = None) -> IO[bytes]:
    """Guard a stream that unpacks. Closing it closes the streams `under` it too."""
    closing = ExitStack()
    for opened in (*under, stream):
        closing.enter_context(opened)
    return io.BufferedReader(_Unpacking(stream, closing, reached), 2**16)


def gunzipped(source: Source, budget: Budget) -> Source:
    """gzip does not state its true size, so the budget is spent as the data comes."""
    paid = 0

    def reached(position: int) -> None:
        nonlocal paid
        if position > paid:
            budget.spend(size=position - paid)
            paid = position

    def open_unpacked() -> IO[bytes]:
        packed = source.open()
        return unpacking(gzip.GzipFile(fileobj=packed), packed, reached=reached)  # type: ignore[arg-type]

    return replace(source, open=open_unpacked)


def on_disk(source: Source) -> IO[bytes]:
    """A stream that can jump about cheaply, as a ZIP file needs. One that is itself packed is copied out."""
    stream = source.open()
    if not isinstance(getattr(stream, "raw", None), _Unpacking):
        return stream
    with stream, ExitStack() as on_error:
        copy = on_error.enter_context(tempfile.TemporaryFile())
        shutil.copyfileobj(stream, copy)
        on_error.pop_all()
    copy.seek(0)
    return copy
