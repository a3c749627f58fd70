"""The sheets of a workbook in any format. Each that has a row of headings is read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import islice

from library.formats.record import FormatError, Row
from library.formats.records.source import ReadOptions, Source
from library.formats.records.tables.number_formats import TOO_NARROW, general_number, shown_number, shown_text
from library.formats.records.tables.spreadsheets import Formatted, NoValue, is_no_value
from library.formats.records.tables.table_rows import ROWS_ABOVE_HEADER, Cells, NoHeader, Table

TEXT_FORMAT = "@"


@dataclass(frozen=True, slots=True)
class Sheet:
    title: str
    visible: bool
    rows: Callable[[], Iterator[Cells]]  # every row from the first, empty ones too
    # First row -> (column, last row) of cells merged downwards. It need be known only once that row is given.
    merged_down: Mapping[int, Sequence[tuple[int, int]]] = field(default_factory=dict)


def read_sheets(sheets: Sequence[Sheet], source: Source, options: ReadOptions) -> Iterator[Row]:
    tables, refusals = [], []
    for sheet in sheets:
        named = replace(source, name=f"{source.name} [{sheet.title}]") if len(sheets) > 1 else source
        rows = partial(_rows, sheet)
        try:
            tables.append(Table(rows, named, options, aligned=True))
        except FormatError as error:
            notes = isinstance(error, NoHeader) and (not sheet.visible or _is_notes(rows()))
            refusals.append((notes, Row(named.name, None, error=str(error))))
    serious = [row for notes, row in refusals if not notes]
    yield from serious if serious or tables else [row for _, row in refusals[:1]]
    for table in tables:
        yield from table.read()


def _is_notes(rows: Iterator[Cells]) -> bool:
    """A cover or a sheet of remarks, as opposed to a table whose headings are not known."""
    first = (row for row in islice(rows, ROWS_ABOVE_HEADER) if isinstance(row, list))
    return sum(sum(map(bool, row)) > 1 for row in first) < 3


def _rows(sheet: Sheet) -> Iterator[Cells]:
    carried: dict[int, tuple[int, str]] = {}
    width = 0
    for number, row in enumerate(sheet.rows(), 1):
        if isinstance(row, FormatError):
            yield row
            continue
        row += [""] * (width - len(row))
        for column, last in sheet.merged_down.get(number, ()):
            carried[column] = last, row[column] if column < len(row) else ""
        for column, (last, cell) in carried.items():
            if number <= last and column < len(row):
                row[column] = cell
        width = max(width, len(row))
        yield row


def number_cell(written: str, code: str, epoch: datetime) -> str:
    number = shown_number(written, code, epoch)
    return NoValue(number) if number == TOO_NARROW else Formatted.of(number, general_number(written))


def text_cell(text: str, code: str) -> str:
    """An error becomes text on its way through a CSV file. Only a cell that is formatted as text means it."""
    return NoValue(text) if code != TEXT_FORMAT and is_no_value(text) else Formatted.of(shown_text(text, code), text)


def protected() -> FormatError:
    return FormatError("The workbook has a password. Save it again without one.")


def damaged() -> FormatError:
    return FormatError("The workbook is damaged. Open it in a spreadsheet program and save it again.")
