"""Word's old binary format. Word 97 to 2003 is read here, following [MS-DOC]; older files need antiword."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

import olefile

from library.formats.describing.layout import Line
from library.formats.documents import programs
from library.formats.documents.front import Front
from library.formats.documents.lines import paragraphs
from library.formats.documents.office import doc_layout
from library.formats.documents.office.doc_layout import CHARACTER_PAGES, formatted_runs, properties_in
from library.formats.documents.reading import Content, Reading, damaged, locked

_WORD_97 = 0xC0  # the lowest version number
_ENCRYPTED, _SECOND_TABLE = 0x0100, 0x0200
_DELETED, _HIDDEN = 0x0800, 0x083C  # character properties
_CHARACTERS = str.maketrans(
    dict.fromkeys("\1\2\5\b") | dict.fromkeys("\r\a\v\f\x0e", "\n") | {"\x1e": "-", "\x1f": "\xad"}
)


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
            front = []
        else:
            table = file.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
            unseen = [run[:2] for run in formatted_runs(document, table, CHARACTER_PAGES) if _is_unseen(run[2])]
            text, front = _text(document, table, unseen), _front(document, table, unseen)
        summary = file.get_metadata()

    def stated(value: bytes | str | None) -> list[str]:
        if isinstance(value, bytes):
            code_page = (summary.codepage or 1252) % 2**16
            value = value.decode("mac_roman" if code_page == 10000 else f"cp{code_page}", "replace")
        return [value] if value else []

    created = summary.create_time.isoformat() if summary.create_time else ""
    return Content(paragraphs(text), stated(summary.title), stated(summary.author), created=created, front=front)


def _text(document: bytes, table: bytes, unseen: list[tuple[int, int]]) -> str:
    """The body, notes and text boxes. They lie end to end, with page headers and comments between them."""
    lengths = struct.unpack_from("<7i", document, 0x4C)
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


def _is_unseen(properties: bytes) -> bool:
    return any(code in (_DELETED, _HIDDEN) and value & 1 for code, value in properties_in(properties))


def _front(document: bytes, table: bytes, unseen: list[tuple[int, int]]) -> list[Line]:
    front, fields = Front(), 0
    (left,) = struct.unpack_from("<i", document, 0x4C)  # characters of the body
    try:
        looks = doc_layout.Looks(document, table)
    except (struct.error, IndexError):  # the text may be whole though its styles are not
        return []
    for offset, length, width in _pieces(document, table):
        length = max(0, min(length, left))
        left -= length
        for start, end, look in looks.between(offset, offset + length * width):
            if front.is_full:
                return front.lines
            text = _piece(document, start, (end - start) // width, width, unseen).decode("utf-16-le", "ignore")
            for part in re.split("([\r\a\f\x13-\x15])", text.replace("\0", "")):
                if part and look.get("new_page") and not front.is_begun:
                    front.turn_page()
                if part in ("\x13", "\x14", "\x15"):
                    fields = fields + 1 if part == "\x13" else max(0, fields - 1)
                elif part == "\a" and look.get("ends_row"):
                    front.end_row()
                elif mark := {"\r": front.end_paragraph, "\a": front.end_cell, "\f": front.turn_page}.get(part):
                    mark()
                elif not fields:
                    front.write(part.translate(_CHARACTERS), look)
    front.close()
    return front.lines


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
