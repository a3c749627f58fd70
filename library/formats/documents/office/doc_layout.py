"""The formatting in a Word 97 file, following [MS-DOC]."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from library.formats.documents.front import Look, inherited, style_named

# Where the file's header points to each table.
_STYLES, CHARACTER_PAGES, _PARAGRAPH_PAGES = 0xA2, 0xFA, 0x102
_BOLD, _SIZE, _RAISED, _ALIGNMENTS = 0x0835, 0x4A43, 0x2A48, (0x2403, 0x2461)
_NEW_PAGE, _IN_TABLE, _ENDS_ROW = 0x2407, 0x2416, 0x2417
_TOO_MANY = 0x6646  # a paragraph's properties lie elsewhere, as those of a wide row's end do
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)  # by a property's top three bits; None: its first byte says

Run = tuple[int, int, bytes]  # where it starts and ends in the file, and its properties


def formatted_runs(document: bytes, table: bytes, pages: int) -> Iterator[Run]:
    """From the 512-byte pages of formatting. A paragraph's properties begin with its style's number."""
    position, size = struct.unpack_from("<2I", document, pages)
    count = max(0, size - 4) // 8
    for number in struct.unpack_from(f"<{count}I", table, position + 4 * (count + 1)) if count else ():
        offset = 512 * (number % 2**22)
        page = document[offset : offset + 512]
        bounds = struct.unpack_from(f"<{page[511] + 1}I", page)
        halves = page[4 * len(bounds) :: 1 if pages == CHARACTER_PAGES else 13]
        for (start, end), half in zip(pairwise(bounds), halves, strict=False):
            length, rest = page[2 * half], page[2 * half + 1 :]
            if pages != CHARACTER_PAGES:
                length, rest = (2 * length - 1, rest) if length else (2 * rest[0], rest[1:])
            yield start, end, rest[:length] if half else b""


def properties_in(data: bytes) -> Iterator[tuple[int, int]]:
    """Each one's code and value."""
    position = 0
    while position + 2 < len(data):
        code, first = struct.unpack_from("<HB", data, position)
        size = _OPERAND_SIZES[code >> 13] or 1 + first
        yield code, int.from_bytes(data[position + 2 : position + 2 + min(size, 4)], "little")
        position += 2 + size


class Looks:
    def __init__(self, document: bytes, table: bytes) -> None:
        self._styles = dict(_styles(document, table))
        self._paragraphs = list(formatted_runs(document, table, _PARAGRAPH_PAGES))
        self._characters = list(formatted_runs(document, table, CHARACTER_PAGES))

    def between(self, start: int, end: int) -> Iterator[tuple[int, int, Look]]:
        """The stretches of one look in a range of the file's bytes."""
        while start < end:
            (paragraph_end, paragraph), (run_end, run) = (
                _at(self._paragraphs, start, end),
                _at(self._characters, start, end),
            )
            style = inherited(self._styles, str(int.from_bytes(paragraph[:2], "little")))
            stop = min(paragraph_end, run_end, end)
            yield start, stop, _applied(run, _applied(paragraph[2:], Look(size=10) | style))
            start = stop


def _at(runs: list[Run], offset: int, end: int) -> tuple[int, bytes]:
    """The properties at an offset, and how far they hold."""
    place = bisect_right(runs, offset, key=lambda run: run[1])
    if place == len(runs) or runs[place][1] <= offset:
        return end, b""
    return (runs[place][0], b"") if runs[place][0] > offset else runs[place][1:]


def _styles(document: bytes, table: bytes) -> Iterator[tuple[str, tuple[str, Look]]]:
    position, size = struct.unpack_from("<2I", document, _STYLES)
    header, count, fixed = struct.unpack_from("<3H", table, position) if size else (0, 0, 0)
    position += 2 + header
    for number in range(count):
        style, position = _counted(table, position)
        if style and style[2] & 15 == 1:  # of a paragraph
            (parent,), (letters,) = struct.unpack_from("<H", style, 2), struct.unpack_from("<H", style, fixed)
            name = style[fixed + 2 : fixed + 2 + 2 * letters].decode("utf-16-le", "replace")
            paragraph, after = _counted(style, fixed + 4 + 2 * letters)
            look = _applied(_counted(style, after)[0], _applied(paragraph[2:], style_named(name)))
            yield str(number), (str(parent >> 4), look)


def _counted(data: bytes, position: int) -> tuple[bytes, int]:
    """Bytes that follow their number, and the even position after them."""
    (size,) = struct.unpack_from("<H", data, position)
    return data[position + 2 : position + 2 + size], position + 2 + size + size % 2


def _applied(properties: bytes, look: Look) -> Look:
    look = look.copy()
    for code, value in properties_in(properties):
        if code == _SIZE:
            look["size"] = value / 2
        elif code == _BOLD:  # 128 is as the style has it, and 129 the opposite
            look["bold"] = bool(value) if value < 128 else look.get("bold", False) != (value == 129)
        elif code == _RAISED:
            look["raised"] = value == 1
        elif code in _ALIGNMENTS:
            look["centred"] = value == 1
        elif code == _NEW_PAGE:
            look["new_page"] = value == 1
        elif code == _IN_TABLE:
            look["in_table"] = value == 1
        elif code in (_ENDS_ROW, _TOO_MANY):
            look["ends_row"] = code == _TOO_MANY or value == 1
    return look
