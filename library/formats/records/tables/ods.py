"""OpenDocument spreadsheets, a row at a time.

python-calamine gives a cell's value but not what it shows, and holds a whole sheet before any limit can be checked.
"""

import re
import zipfile
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import repeat

from library.formats import xml
from library.formats.limits import limits
from library.formats.record import Row
from library.formats.records import streams
from library.formats.records.source import ReadOptions, Source
from library.formats.records.tables.number_formats import general_number
from library.formats.records.tables.sheets import Sheet, damaged, protected, read_sheets
from library.formats.records.tables.spreadsheets import Formatted, NoValue, is_no_value
from library.formats.records.tables.table_rows import Cells
from library.formats.records.tables.workbook import DAMAGE, SHEET_COLUMNS, SHEET_ROWS

_MEDIA_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


def matches(name: str, head: bytes) -> bool:
    return head.startswith(b"PK") and (name.endswith(".ods") or _MEDIA_TYPE in head[:100])


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    with streams.on_disk(source) as stream:
        try:
            package = zipfile.ZipFile(stream)
            limits().check("max_unpacked_size", package.getinfo("content.xml").file_size, "The unpacked workbook")
            if b"encryption-data" in package.open("META-INF/manifest.xml").read(2**20):
                raise protected()
        except DAMAGE as error:
            raise damaged() from error
        for _row in _rows(package, contents := _Reader(None, {})):
            pass
        sheets = []
        for place, (title, visible) in enumerate(contents.sheets):
            merged: dict[int, list[tuple[int, int]]] = {}
            sheets.append(Sheet(title, visible, partial(_sheet_rows, package, place, merged), merged))
        yield from read_sheets(sheets, source, options)


def _sheet_rows(package: zipfile.ZipFile, place: int, merged: dict[int, list[tuple[int, int]]]) -> Iterator[Cells]:
    return _rows(package, _Reader(place, merged))


def _rows(package: zipfile.ZipFile, reader: "_Reader") -> Iterator[Cells]:
    given = 0
    try:
        with streams.unpacking(package.open("content.xml")) as stream:
            for _block in xml.fed(stream, reader):
                rows, reader.rows = reader.rows, []
                for number, count, row in rows:
                    yield from ([] for _ in range(given + 1, number))
                    yield from (list(one) if isinstance(one, list) else one for one in repeat(row, count))
                    given = number + count - 1
                if reader.wanted is not None and len(reader.sheets) > reader.wanted + 1:
                    return
    except DAMAGE as error:
        raise damaged() from error


class _Reader:
    """Lists the sheets, and gathers the filled rows of the `wanted` one."""

    def __init__(self, wanted: int | None, merged: dict[int, list[tuple[int, int]]]) -> None:
        self.wanted, self.merged, self.limit = wanted, merged, limits()
        self.sheets: list[tuple[str, bool]] = []
        self.rows: list[tuple[int, int, Cells]] = []  # each with its number, and how often it stands there
        self.style, self.hidden_styles = "", set[str]()
        self.number = self.count = self.column = self.size = self.total = 0
        self.row: list[str] = []
        self.cell: Mapping[str, str] | None = None
        self.pieces: list[str] = []
        self.depth = 0  # within the cell
        self.in_paragraph = False  # one of the cell's own, and not of a comment or a drawing on it

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self.cell is not None:
            self.depth += 1
            if self.depth == 1:
                self.in_paragraph = tag == f"{_TEXT}p"
                self.data("\n" if self.pieces else "")
            elif tag in _SPACES:
                self.data(_SPACES[tag] * min(int(attributes.get(f"{_TEXT}c", 1)), 1000))
        elif tag == f"{_STYLE}style":
            self.style = attributes.get(f"{_STYLE}name", "")
        elif tag == f"{_STYLE}table-properties" and attributes.get(f"{_TABLE}display") == "false":
            self.hidden_styles.add(self.style)
        elif tag == f"{_TABLE}table":
            visible = attributes.get(f"{_TABLE}style-name") not in self.hidden_styles
            self.sheets.append((attributes.get(f"{_TABLE}name", ""), visible))
        elif self.wanted != len(self.sheets) - 1:
            return
        elif tag == f"{_TABLE}table-row":
            self.number += self.count or 1
            self.count = max(1, int(attributes.get(f"{_TABLE}number-rows-repeated", 1)))
            self.row, self.column, self.size = [], 0, 0
        elif tag in _CELLS:
            self.cell, self.pieces = dict(attributes), []

    def data(self, text: str) -> None:
        if self.in_paragraph and text:
            self.size += len(text.encode())
            if self.size <= self.limit.max_record_size:
                self.pieces.append(text)

    def end(self, tag: str) -> None:
        if self.depth:
            self.depth -= 1
            self.in_paragraph &= self.depth > 0
        elif self.cell is not None:
            self._end_cell(self.cell)
        elif tag == f"{_TABLE}table-row" and self.wanted == len(self.sheets) - 1 and (self.row or self.size):
            if self.number + self.count > SHEET_ROWS + 1:
                raise damaged()
            too_long = self.size > self.limit.max_record_size
            row = self.limit.exceeded("max_record_size", "The row") if too_long else self.row
            self.rows.append((self.number, self.count, row))
            self.total += 0 if too_long else (self.size + len(self.row)) * self.count
            self.limit.check("max_unpacked_size", self.total, "The unpacked workbook")

    def _end_cell(self, cell: Mapping[str, str]) -> None:
        self.cell, shown = None, _shown(cell, "".join(self.pieces))
        count = max(1, int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
        if shown:
            if self.column + count > SHEET_COLUMNS:
                raise damaged()
            self.size += len(shown) * (count - 1)
            self.row += [""] * (self.column - len(self.row)) + [shown] * count
        down, across = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if (
            down > 1
            and across == 1
            and (span := (self.column, self.number + down - 1)) not in self.merged.get(self.number, ())
        ):
            self.merged.setdefault(self.number, []).append(span)
        self.column += count

    def close(self) -> None:
        pass


def _shown(cell: Mapping[str, str], text: str) -> str:
    """As in any workbook, what depends on the computer's language is written one way."""
    kind, formula = cell.get(f"{_OFFICE}value-type"), cell.get(f"{_TABLE}formula")
    if formula and not (kind or text):
        return NoValue("=" + formula.partition("=")[2])
    if kind == "date":
        day = cell.get(f"{_OFFICE}date-value", text).removesuffix("T00:00:00")
        parts = len(re.findall(r"\d+|[^\W\d]+", text))  # a format may show only the year, or the month too
        return day[:4] if text == day[:4] else day[:7] if parts == 2 and day[:4] in text else day
    if formula in ("of:=TRUE()", "of:=FALSE()"):  # LibreOffice's form of a truth value from Excel
        return formula[4:-2]
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", text).upper()
    if kind == "float" and (value := cell.get(f"{_OFFICE}value")):
        bare = general_number(value)
        if not re.search("[0-9]", text) or re.fullmatch(r"[\d.,]+E[+-]?\d+", text):
            return bare
        return Formatted.of(_without_separators(text, bare), bare)
    return NoValue(text) if is_no_value(text) else text


def _without_separators(text: str, bare: str) -> str:
    """1.998,50 is 1998.50. The cell's value shows which mark parts the thousands."""
    if not re.fullmatch(r"-?[\d.,\s]+", text):
        return text
    for point in ".,":
        number = re.sub(rf"[^-\d{point}]", "", text).replace(point, ".")
        if number.count(".") <= 1 and abs(float(number) - float(bare)) <= 0.5 * 10 ** -len(number.partition(".")[2]):
            return number
    return text
