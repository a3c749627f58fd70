"""Excel workbooks. Every sheet that has a row of headings is read."""

import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time
from functools import partial
from itertools import islice
from typing import IO, Any

import orjson

from library.formats.limits import limits
from library.formats.record import FormatError, Record, Row
from library.formats.records.cells import CONTINUED, table_of
from library.formats.records.source import ReadOptions, Source
from library.formats.records.streams import on_disk
from library.formats.records.tables import ROWS_ABOVE_HEADER, Cells, NoHeader, Table

_CELL_LENGTH = 32_767  # in UTF-16 units
_SHEET_ROWS = 1_048_576
# XML cannot hold most control characters and turns CR into LF, so Excel writes them as _x000D_.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def matches(name: str, head: bytes) -> bool:
    return head.startswith(b"PK") and name.endswith((".xlsx", ".xlsm"))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    with on_disk(source) as stream:
        sheets = _workbook(stream).worksheets
        tables, refusals = [], []
        for sheet in sheets:
            named = replace(source, name=f"{source.name} [{sheet.title}]") if len(sheets) > 1 else source
            rows = partial(_rows, sheet, _merged_down(sheet))
            try:
                tables.append(Table(rows, named, options, aligned=True))
            except FormatError as error:
                notes = isinstance(error, NoHeader) and (sheet.sheet_state != "visible" or _is_notes(rows()))
                refusals.append((notes, Row(named.name, None, error=str(error))))
        serious = [row for notes, row in refusals if not notes]
        yield from serious if serious or tables else [row for _, row in refusals[:1]]
        for table in tables:
            yield from table.read()


def _workbook(stream: IO[bytes]) -> Any:
    import openpyxl

    limit = limits()
    try:
        parts = zipfile.ZipFile(stream).infolist()
        limit.check("max_unpacked_size", sum(part.file_size for part in parts), "The unpacked workbook")
        # Sheets stream, but the texts that they share are held in memory.
        held = sum(part.file_size for part in parts if not re.search("/(worksheets|media)/", part.filename))
        limit.check("max_markup_size", held, "The workbook's text")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that are not needed
            return openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    except FormatError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise _damaged() from error


def _damaged() -> FormatError:
    return FormatError("The workbook is damaged. Open it in a spreadsheet program and save it again.")


def _is_notes(rows: Iterator[Cells]) -> bool:
    """A cover or a sheet of remarks, as opposed to a table whose headings are not known."""
    first = (row for row in islice(rows, ROWS_ABOVE_HEADER) if isinstance(row, list))
    return sum(sum(map(bool, row)) > 1 for row in first) < 3


def _merged_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """First row -> (column, last row) of cells merged downwards, as a topic is beside its documents.

    openpyxl does not give these when it streams.
    """
    from openpyxl.utils import range_boundaries

    ranges, tail = set(), b""
    try:
        with sheet._get_source() as stream:
            while block := stream.read(2**20):
                ranges.update(_MERGED.findall(tail + block))
                tail = block[-64:]
        bounds = [range_boundaries(cells.decode()) for cells in ranges]
    except Exception as error:
        raise _damaged() from error
    merged: dict[int, list[tuple[int, int]]] = {}
    for column, first, last_column, last in bounds:
        if column == last_column:
            merged.setdefault(first, []).append((column - 1, last))
    return merged


def _rows(sheet: Any, merged: dict[int, list[tuple[int, int]]]) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs state them wrongly
    carried: dict[int, tuple[int, str]] = {}
    continues: dict[int, int] = {}
    width = 0
    for number, values in enumerate(_values(sheet), 1):
        row = [_text(value) for value in values]
        row += [""] * (width - len(row))
        for column, last in merged.get(number, ()):
            carried[column] = last, row[column] if column < len(row) else ""
        for column, (last, cell) in carried.items():
            if number <= last and column < len(row):
                row[column] = cell
        if number == 1:
            wholes = [(found := CONTINUED.fullmatch(cell)) and found[1] for cell in row]
            continues = {place: row.index(whole) for place, whole in enumerate(wholes) if whole and whole in row}
        elif continues:
            for place, whole_place in continues.items():
                row[whole_place] += row[place]
        width = max(width, len(row))
        yield [cell for place, cell in enumerate(row) if place not in continues]


def _values(sheet: Any) -> Iterator[tuple[Any, ...]]:
    try:
        yield from islice(sheet.iter_rows(values_only=True), _SHEET_ROWS)
    except Exception as error:
        raise _damaged() from error


def _text(value: Any) -> str:
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def write(records: Iterable[Record]) -> Iterator[bytes]:
    """Text too long for a cell goes on in further columns, "text (continued 2)", which `read` joins."""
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
            if number and number % (_SHEET_ROWS - 1) == 0:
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
        if not value.startswith(("=", "#")):
            return value or None
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # or openpyxl would write a formula or an error code
        return cell

    sheet.append([cell_of(value) for value in row])


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _pieces(text: str) -> list[str]:
    pieces, start = [], 0
    while start < len(text):
        length = _CELL_LENGTH
        while len((piece := _escaped(text[start : start + length])).encode("utf-16-le")) > 2 * _CELL_LENGTH:
            length = length * 3 // 4
        pieces.append(piece)
        start += length
    return pieces or [""]
