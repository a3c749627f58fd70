"""The cells of an XLSX file as they show, a row at a time.

openpyxl holds each cell whole, and all shared texts at once, before any limit can be checked. Nor does it tell a
formula that was never computed from an empty cell. So the sheets' XML is read here.
"""

import posixpath
import re
import zipfile
import zlib
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO

from library.formats import xml
from library.formats.limits import Limits, limits
from library.formats.record import FormatError
from library.formats.records import streams
from library.formats.records.tables.sheets import damaged, number_cell, text_cell
from library.formats.records.tables.spreadsheets import NoValue
from library.formats.records.tables.table_rows import Cells

SHEET_ROWS = 1_048_576

SHEET_COLUMNS = 16_384
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})"')
# The built-in formats that differ by country, and that openpyxl therefore does not list, are dates.
LOCAL_DATES = dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd")
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    LookupError,
    ValueError,
    ArithmeticError,
    OSError,
)


@dataclass(frozen=True, slots=True)
class Sheet:
    title: str
    visible: bool
    part: str


class Workbook:
    """`scratch` is an empty file for the texts that the sheets share."""

    def __init__(self, stream: IO[bytes], scratch: IO[bytes]) -> None:
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

        self.limit = limits()
        self.shared = _SharedTexts(scratch, self.limit)
        try:
            self.zip = zipfile.ZipFile(stream)
            unpacked = sum(part.file_size for part in self.zip.infolist())
            self.limit.check("max_unpacked_size", unpacked, "The unpacked workbook")
            main = next(iter(self._related("")["officeDocument"].values()))
            book, related = self._parsed(main), self._related(main)
            self.sheets = list(_sheets(book, related.get("worksheet", {})))
            self.epoch = MAC_EPOCH if _is_set(book, "workbookPr", "date1904") else WINDOWS_EPOCH
            self.never_computed = _is_set(book, "calcPr", "fullCalcOnLoad")
            self.formats = [
                code for part in related.get("styles", {}).values() for code in _formats(self._parsed(part))
            ]
            for part in related.get("sharedStrings", {}).values():
                for _block in self._fed(part, self.shared):
                    pass
        except DAMAGE as error:
            raise damaged() from error

    def rows(self, sheet: Sheet) -> Iterator[Cells]:
        """Every row from the first, empty ones too. One that is past the limit comes as its refusal."""
        reader, given = _SheetReader(self), 0
        try:
            for _block in self._fed(sheet.part, reader):
                for number, row in reader.take_rows():
                    yield from ([] for _ in range(given + 1, number))
                    given = number
                    yield row if isinstance(row, FormatError) else self._cells(row)
        except DAMAGE as error:
            raise damaged() from error

    def merged_down(self, sheet: Sheet) -> dict[int, list[tuple[int, int]]]:
        """First row -> (column, last row) of cells merged downwards, as a topic is beside its documents."""
        ranges, tail = set(), b""
        try:
            with streams.unpacking(self.zip.open(sheet.part)) as stream:
                while block := stream.read(2**20):
                    ranges.update(_MERGED.findall(tail + block))
                    tail = block[-64:]
        except DAMAGE as error:
            raise damaged() from error
        merged: dict[int, list[tuple[int, int]]] = {}
        for column, first, last in ranges:
            merged.setdefault(int(first), []).append((_column(column.decode()), int(last)))
        return merged

    def _cells(self, stored: list["_Cell"]) -> list[str]:
        row = [""] * (max((cell.column for cell in stored), default=-1) + 1)
        for cell in stored:
            row[cell.column] = self._shown(cell)
        return row

    def _shown(self, cell: "_Cell") -> str:
        kind, value = cell.kind, cell.value
        code = self.formats[cell.style] if cell.style < len(self.formats) else "General"
        # A program that cannot compute formulas leaves no result, or 0.
        if cell.formula is not None and kind != "str" and (not value or (value == "0" and self.never_computed)):
            return NoValue(f"={cell.formula}")
        if not value:
            return ""
        if kind == "n":
            return number_cell(value.strip(), code, self.epoch)
        if kind == "e":
            return NoValue(value)
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        if kind == "d":
            return value.removesuffix("Z").removesuffix("T00:00:00")
        text = self.shared.text(int(value)) if kind == "s" else value
        if "_x" in text:
            text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)
        return text_cell(text, code)

    def _fed(self, part: str, target: xml.Target) -> Iterator[None]:
        with streams.unpacking(self.zip.open(part)) as stream:
            yield from xml.fed(stream, target)

    def _parsed(self, part: str) -> xml.Element:
        self.limit.check("max_record_size", self.zip.getinfo(part).file_size, "The workbook's list of sheets or styles")
        return xml.parse(self.zip.read(part))

    def _related(self, part: str) -> dict[str, dict[str, str]]:
        """The parts that a part refers to, by their kind and then their id."""
        folder, name = posixpath.split(part)
        related: dict[str, dict[str, str]] = {}
        for link in self._parsed(posixpath.join(folder, "_rels", f"{name}.rels")):
            path = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
            kind = posixpath.basename(link.get("Type", ""))
            if kind == "worksheet" or path in self.zip.NameToInfo:
                related.setdefault(kind, {})[link.get("Id", "")] = path
        return related


def _sheets(book: xml.Element, parts: Mapping[str, str]) -> Iterator[Sheet]:
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        link = next((value for name, value in sheet.items() if name.endswith("}id")), "")
        if link in parts:  # else it is a chart
            yield Sheet(sheet.get("name", ""), sheet.get("state", "visible") == "visible", parts[link])


def _is_set(book: xml.Element, tag: str, attribute: str) -> bool:
    return any(element.get(attribute) in ("1", "true") for element in book.iterfind(f"{{*}}{tag}"))


def _formats(styles: xml.Element) -> list[str]:
    """The number format of each style of cell."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    own = {int(one.get("numFmtId", "")): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = {**LOCAL_DATES, **BUILTIN_FORMATS, **own}
    return [codes.get(int(style.get("numFmtId", "0")), "General") for style in styles.iterfind("{*}cellXfs/{*}xf")]


def _column(reference: str) -> int:
    """A1 is in column 0."""
    column = 0
    for letter in reference.rstrip("0123456789"):
        column = column * 26 + ord(letter) - ord("@")
    return column - 1


class _TextCollector:
    """Gathers the text of chosen elements. Past the limit of a row it only counts."""

    def __init__(self, limit: Limits) -> None:
        self.limit = limit
        self.text_so_far = bytearray()
        self.size = 0
        self.collecting = False
        self.phonetic = False  # within a guide to pronunciation, which is not part of the text

    def data(self, text: str) -> None:
        if self.collecting:
            encoded = text.encode()
            self.size += len(encoded)
            if self.size <= self.limit.max_record_size:
                self.text_so_far += encoded

    def take_text(self) -> bytearray:
        text, self.text_so_far = self.text_so_far, bytearray()
        return text

    def close(self) -> None:
        pass


class _SharedTexts(_TextCollector):
    """Kept in a file. Of one that is too long for any row only the size is kept."""

    def __init__(self, file: IO[bytes], limit: Limits) -> None:
        super().__init__(limit)
        self.file, self.starts, self.sizes = file, array("q"), array("q")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        self.phonetic |= name == "rPh"
        self.collecting = name == "t" and not self.phonetic

    def end(self, tag: str) -> None:
        name, self.collecting = tag.rpartition("}")[2], False
        if name == "rPh":
            self.phonetic = False
        elif name == "si":
            self.starts.append(self.file.tell())
            self.sizes.append(self.size)
            text, self.size = self.take_text(), 0
            if len(text) == self.sizes[-1]:
                self.file.write(text)
            index = 2 * self.sizes.itemsize * len(self.sizes)
            self.limit.check("max_markup_size", self.file.tell() + index, "The workbook's text")

    def text(self, number: int) -> str:
        self.file.seek(self.starts[number])
        return self.file.read(self.sizes[number]).decode()


@dataclass(slots=True)
class _Cell:
    column: int
    kind: str
    style: int
    value: str = ""
    formula: str | None = None


class _SheetReader(_TextCollector):
    def __init__(self, book: Workbook) -> None:
        super().__init__(book.limit)
        self.shared = book.shared
        self.rows: list[tuple[int, list[_Cell] | FormatError]] = []
        self.cells: list[_Cell] = []
        self.cell: _Cell | None = None
        self.number, self.column, self.total = 0, -1, 0

    def take_rows(self) -> list[tuple[int, list[_Cell] | FormatError]]:
        rows, self.rows = self.rows, []
        return rows

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if name == "c":
            self.column = _column(attributes["r"]) if "r" in attributes else self.column + 1
            self.cell = _Cell(self.column, attributes.get("t", "n"), int(attributes.get("s") or 0))
        elif name == "row":
            self.number = int(float(attributes.get("r", self.number + 1)))
            self.cells, self.column, self.size = [], -1, 0
        elif self.cell:
            self.phonetic |= name == "rPh"
            self.collecting = name in ("t" if self.cell.kind == "inlineStr" else "v", "f") and not self.phonetic

    def end(self, tag: str) -> None:
        name, self.collecting = tag.rpartition("}")[2], False
        if name == "row":
            self._end_row()
        elif self.cell and name == "c":
            self._end_cell(self.cell)
        elif self.cell and name == "f":
            self.cell.formula = self.take_text().decode(errors="ignore")
        elif name == "rPh":
            self.phonetic = False

    def _end_cell(self, cell: _Cell) -> None:
        text, self.cell = self.take_text(), None
        if not 0 <= cell.column < SHEET_COLUMNS or len(self.cells) == SHEET_COLUMNS:
            raise damaged()
        if cell.kind == "s" and text:
            self.size += self.shared.sizes[int(text)]
        if self.size <= self.limit.max_record_size and (text or cell.formula is not None):
            cell.value = text.decode()
            self.cells.append(cell)

    def _end_row(self) -> None:
        if not 0 < self.number <= SHEET_ROWS:
            raise damaged()
        if self.size > self.limit.max_record_size:
            self.rows.append((self.number, self.limit.exceeded("max_record_size", "The row")))
            return
        self.rows.append((self.number, self.cells))
        self.total += self.size  # one shared text may stand in every row
        self.limit.check("max_unpacked_size", self.total, "The unpacked workbook")
