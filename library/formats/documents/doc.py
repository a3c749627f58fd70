"""Word's old binary format. Word 97 to 2003 is read here, following [MS-DOC]; older files need antiword."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

import olefile

from library.formats.documents import programs
from library.formats.documents.lines import paragraphs
from library.formats.documents.reading import Content, Reading, damaged, locked

_WORD_97 = 0xC0  # the lowest version number
_ENCRYPTED, _SECOND_TABLE = 0x0100, 0x0200
_DELETED, _HIDDEN = 0x0800, 0x083C  # character properties
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)  # by a property's top three bits; None: its first byte says
_CHARACTERS = str.maketrans(dict.fromkeys("\1\2\5\b\x1f") | dict.fromkeys("\r\a\v\f\x0e", "\n") | {"\x1e": "-"})


def read(reading: Reading) -> Content:
    with olefile.OleFileIO(str(reading.path)) as file:
        if file.exists("EncryptedPackage"):  # a DOCX with a password
            raise locked()
        document = file.openstream("WordDocument").read()
        version, flags = struct.unpack_from("<2xH6xH", document)
        if flags & _ENCRYPTED:
            raise locked()
        if version < _WORD_97:
            command = ["antiword", "-m", "UTF-8.txt", "-w", "0", str(reading.path)]
            text = programs.run(command, needed_for="a Word 6 or 95 file", package="antiword")
        else:
            text = _text(document, file.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read())
        summary = file.get_metadata()

    def stated(value: bytes | str | None) -> list[str]:
        if isinstance(value, bytes):
            code_page = (summary.codepage or 1252) % 2**16
            value = value.decode("mac_roman" if code_page == 10000 else f"cp{code_page}", "replace")
        return [value] if value else []

    created = summary.create_time.isoformat() if summary.create_time else ""
    return Content(paragraphs(text), stated(summary.title), stated(summary.author), created)


def _text(document: bytes, table: bytes) -> str:
    """The body, notes and text boxes. They lie end to end, with page headers and comments between them."""
    lengths = struct.unpack_from("<7i", document, 0x4C)
    unseen = list(_unseen_runs(document, table))
    units = b"".join(_piece(document, *piece, unseen) for piece in _pieces(document, table))
    stories, start = [], 0
    for length in lengths:
        stories.append(units[2 * start : 2 * (start + length)].decode("utf-16-le", "replace"))
        start += length
    body, footnotes, _headers, _macros, _comments, endnotes, text_boxes = stories
    return _without_field_codes("\n".join((body, footnotes, endnotes, text_boxes))).translate(_CHARACTERS)


def _pieces(document: bytes, table: bytes) -> Iterator[tuple[int, int, int]]:
    """The offset, the length in characters and the bytes a character of each piece of the text."""
    (position,) = struct.unpack_from("<I", document, 0x1A2)
    while table[position] == 1:  # formatting that precedes the piece table
        position += 3 + struct.unpack_from("<H", table, position + 1)[0]
    count = (struct.unpack_from("<I", table, position + 1)[0] - 4) // 12
    bounds = struct.unpack_from(f"<{count + 1}I", table, position + 5)
    for number, (start, end) in enumerate(pairwise(bounds)):
        (offset,) = struct.unpack_from("<2xI", table, position + 5 + 4 * len(bounds) + 8 * number)
        yield ((offset - 2**30) // 2, end - start, 1) if offset & 2**30 else (offset, end - start, 2)


def _piece(document: bytes, offset: int, length: int, width: int, unseen: list[tuple[int, int]]) -> bytes:
    """A piece in UTF-16. What is deleted or hidden becomes NUL, which keeps positions true until tidying."""
    data = bytearray(document[offset : offset + length * width])
    if len(data) != length * width:
        raise damaged()
    for number in range(bisect_right(unseen, offset, key=lambda run: run[1]), len(unseen)):
        start, end = max(0, unseen[number][0] - offset), min(len(data), unseen[number][1] - offset)
        if start >= len(data):
            break
        data[start:end] = bytes(end - start)
    return bytes(data) if width == 2 else data.decode("cp1252", "replace").encode("utf-16-le")


def _unseen_runs(document: bytes, table: bytes) -> Iterator[tuple[int, int]]:
    """The byte ranges of deleted and hidden text, from the 512-byte pages of character formatting."""
    position, size = struct.unpack_from("<2I", document, 0xFA)
    count = max(0, size - 4) // 8
    for number in struct.unpack_from(f"<{count}I", table, position + 4 * (count + 1)) if count else ():
        start = 512 * (number % 2**22)
        page = document[start : start + 512]
        bounds = struct.unpack_from(f"<{page[511] + 1}I", page)
        for run, half in zip(pairwise(bounds), page[4 * len(bounds) :], strict=False):
            if half and _is_unseen(page[2 * half + 1 : 2 * half + 1 + page[2 * half]]):
                yield run


def _is_unseen(properties: bytes) -> bool:
    position = 0
    while position + 2 < len(properties):
        code, operand = struct.unpack_from("<HB", properties, position)
        if code in (_DELETED, _HIDDEN) and operand & 1:
            return True
        position += 2 + (_OPERAND_SIZES[code >> 13] or 1 + operand)
    return False


def _without_field_codes(text: str) -> str:
    """A field is 0x13, its code, 0x14, what it shows, 0x15. Fields nest."""
    parts = []
    in_code: list[bool] = []
    for part in re.split("([\x13-\x15])", text.replace("\0", "")):
        if part == "\x13":
            in_code.append(True)
        elif part in ("\x14", "\x15"):
            in_code[-1:] = [False] if part == "\x14" and in_code else []
        elif not any(in_code):
            parts.append(part)
    return "".join(parts)
