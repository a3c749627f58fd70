"""Excel workbooks."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import orjson

from library.formats.record import Record, Row
from library.formats.records.source import ReadOptions, Source
from library.formats.records.streams import on_disk
from library.formats.records.tables.cells import table_of
from library.formats.records.tables.sheets import TEXT_FORMAT, Sheet, read_sheets
from library.formats.records.tables.spreadsheets import is_no_value
from library.formats.records.tables.workbook import SHEET_ROWS, Workbook

_CELL_LENGTH = 32_767  # in UTF-16 units
_TEXTS_IN_MEMORY = 2**24  # bytes
# XML cannot hold most control characters and turns CR into LF, so Excel writes them as _x000D_.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def matches(name: str, head: bytes) -> bool:
    return head.startswith(b"PK") and name.endswith((".xlsx", ".xlsm", ".xls")) and b"opendocument" not in head[:100]


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    with on_disk(source) as stream, tempfile.SpooledTemporaryFile(_TEXTS_IN_MEMORY) as scratch:
        book = Workbook(stream, scratch)
        found = [Sheet(one.title, one.visible, partial(book.rows, one), book.merged_down(one)) for one in book.sheets]
        yield from read_sheets(found, source, options)


def write(records: Iterable[Record]) -> Iterator[bytes]:
    """Text too long for a cell goes on in further columns, "text (continued 2)", which a `Table` joins."""
    import openpyxl

    table = table_of(records)
    headings = next(table)
    widths = [1] * len(headings)
    with tempfile.TemporaryFile() as spool, tempfile.TemporaryFile() as out:
        # The headings come first, but depend on the longest text.
        for row in table:
            pieces = [_pieces(cell) for cell in row]
            widths = list(map(max, widths, map(len, pieces)))
            spool.write(orjson.dumps(pieces, option=orjson.OPT_APPEND_NEWLINE))
        spool.seek(0)
        further = [(place, part) for place, width in enumerate(widths) for part in range(1, width)]
        headings += [f"{headings[place]} (continued {part + 1})" for place, part in further]
        book = openpyxl.Workbook(write_only=True)
        sheet = _new_sheet(book, headings)
        for number, line in enumerate(spool):
            if number and number % (SHEET_ROWS - 1) == 0:
                sheet = _new_sheet(book, headings)
            pieces = orjson.loads(line)
            rest = ("".join(pieces[place][part : part + 1]) for place, part in further)
            _append(sheet, [*(piece[0] for piece in pieces), *rest])
        book.save(out)
        out.seek(0)
        yield from iter(partial(out.read, 2**20), b"")


def _new_sheet(book: Any, headings: list[str]) -> Any:
    sheet = book.create_sheet(f"Documents {len(book.worksheets) + 1}".removesuffix(" 1"))
    sheet.freeze_panes = "A2"
    for column, width in zip("ABCD", (14, 50, 60, 30), strict=True):
        sheet.column_dimensions[column].width = width
    _append(sheet, map(_escaped, headings))
    return sheet


def _append(sheet: Any, row: Iterable[str]) -> None:
    from openpyxl.cell import WriteOnlyCell

    def cell_of(value: str) -> Any:
        if not (value.startswith(("=", "#")) or is_no_value(value)):
            return value or None
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # or openpyxl would write a formula or an error code
        cell.number_format = TEXT_FORMAT
        return cell

    sheet.append([cell_of(value) for value in row])


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _pieces(text: str) -> list[str]:
    pieces, start = [], 0
    while start < len(text):
        length = _CELL_LENGTH
        while len(_escaped(text[start : start + length]).encode("utf-16-le")) > 2 * _CELL_LENGTH:
            length = length * 3 // 4
        if text.startswith(" ", start + length):  # in a CSV file, a space at the start of a cell does not count
            length = len(text[start : start + length].rstrip(" ")[:-1]) or length
        pieces.append(_escaped(text[start : start + length]))
        start += length
    return pieces or [""]
