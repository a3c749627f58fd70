"""A collection file as lines of text, each of bounded length."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from library.formats.encoding import open_text
from library.formats.limits import limits
from library.formats.record import FormatError
from library.formats.records.source import ReadOptions, Source

Entry = list[str] | None  # None in place of one that is too long to hold

_DAMAGED = re.compile("[\udc80-\udcff]")


@contextmanager
def opened(source: Source, options: ReadOptions) -> Iterator[io.TextIOWrapper]:
    """A byte that the encoding does not allow comes through as a surrogate, so only its row fails."""
    with source.open() as stream:
        text: io.TextIOWrapper
        if options.encoding:
            text = io.TextIOWrapper(stream, options.encoding, "surrogateescape", newline="")  # type: ignore[type-var]
        else:
            text = open_text(stream, "surrogateescape")
        if options.survey:
            options.survey.encodings.add(text.encoding)
        yield text


def size_of(piece: str) -> int:
    """In bytes of UTF-8, as limits are stated."""
    return len(piece) if piece.isascii() else len(piece.encode(errors="replace"))


def lines(text: io.TextIOWrapper, longest: int, passing: Callable[[str], object] = len) -> Iterator[str | None]:
    """Each line with its ending, or None in place of one that is too long to hold. `passing` sees that in pieces."""
    while line := text.readline(longest + 1):
        if 4 * len(line) > longest and size_of(line) > longest:
            passing(line)
            while line and not line.endswith(("\n", "\r")):
                passing(line := text.readline(2**20))
            yield None
        else:
            # Files joined end to end have a byte order mark at each joint.
            yield composed(line.removeprefix("\ufeff"), text.encoding)


def entries(source: Source, options: ReadOptions, begins: Callable[[str], object]) -> Iterator[tuple[int, Entry]]:
    """A file whose records take several lines each: the number of each one's first line, and its lines."""
    longest = limits().max_record_size
    first, held, size = 0, list[str](), 0
    with opened(source, options) as stream:
        for number, line in enumerate(lines(stream, longest), 1):
            if line and begins(line):
                if first:
                    yield first, held if size <= longest else None
                first, held, size = number, [], 0
            size += longest + 1 if line is None else size_of(line)
            if first and line and size <= longest:
                held.append(line.rstrip("\r\n\x1a"))
    if not first:
        raise FormatError("The file holds no record of the kind that its name promises. Export the records again.")
    yield first, held if size <= longest else None


def sound(entry: Entry) -> list[str]:
    """Its lines, unless it is too long or damaged."""
    if entry is None:
        raise limits().exceeded("max_record_size", "The record")
    for line in entry:
        check_undamaged(line)
    return [line.replace("\0", "") for line in entry]


def composed(piece: str, encoding: str) -> str:
    """Unicode files are kept as they are, but windows-1258 has no other way than to write tones apart."""
    return unicodedata.normalize("NFC", piece) if "1258" in encoding else piece


def check_undamaged(piece: str) -> None:
    if not piece.isascii() and _DAMAGED.search(piece):
        raise FormatError(
            "The row holds bytes that do not fit the encoding of the rest of the file. "
            "Save the file again as UTF-8, or state its encoding for this import."
        )


def ascii_start(head: bytes) -> bytes:
    """A file's first bytes such that its ASCII reads the same in UTF-8, UTF-16 and UTF-32."""
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
