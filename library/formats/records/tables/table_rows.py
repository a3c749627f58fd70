"""Rows of cells as records: what CSV, TSV and XLSX files have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import dropwhile, islice
from statistics import multimode
from typing import Any

from library.formats.record import FormatError, Record, Row
from library.formats.records.columns import (
    SCHEME,
    fields_for,
    fold,
    holds_topics,
    is_turkish_or_vietnamese,
    once_metadata,
)
from library.formats.records.source import ReadOptions, Source
from library.formats.records.survey import Survey
from library.formats.records.tables import cells
from library.formats.records.tables.dialects import dialect_of, fields_in
from library.formats.records.tables.spreadsheets import Formatted, sound_cells
from library.formats.records.values.dates import needs_order, order_shown_by
from library.formats.records.values.fields import Entry, json_object, record_of, storable

# A row of a table, or why it cannot be read. Rows are numbered as a spreadsheet shows them.
Cells = list[str] | FormatError

ROWS_ABOVE_HEADER = 50
_READ_BY_DIALECTS = ("id", "title", "language", "authors", "date", "publisher", "identifiers", "abstract", "rights")
_LONGEST_HEADING = 200
_MOST_TOPIC_CELLS = 50_000


class NoHeader(FormatError):
    """No row names a title, text or file column."""

    def __init__(self, rows: list[list[str]]) -> None:
        """Takes for the headings the first of the rows that is as full as most are."""
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        usual = max(multimode(filled), default=0)
        self.rows = list(dropwhile(lambda row: sum(bool(cell.strip()) for cell in row) < usual, rows))
        headings = self.rows[0] if self.rows else []
        # How much the rows look like a table. A wrong separator gives uneven rows, or a single column.
        self.regularity = sum(len(row) == len(headings) for row in self.rows) * min(len(headings), 1.5)
        found = ", ".join([f"“{cell.strip()[:30]}”" for cell in headings if cell.strip()][:12]) or "–"
        super().__init__(
            f"No column is headed title, text or file (found: {found}). "
            "Add a row of headings, or say which column holds the title."
        )

    def add_to(self, survey: Survey | None) -> None:
        """So that the librarian can say what the columns are."""
        if survey and len(self.rows) > 1:
            headings = _distinct(self.rows[0])
            survey.note(headings, fields_for(headings, {}), self.rows[1:])


@dataclass(frozen=True, slots=True)
class Header:
    number: int
    cells: list[str]
    recognised: int  # how many of its cells stand for a field


def find_header(rows: Iterable[Cells], options: ReadOptions) -> Header:
    """Of the first rows, the one that names the most fields. Titles and notes may stand above it."""
    best, seen = None, []
    for number, row in enumerate(islice(rows, ROWS_ABOVE_HEADER), 1):
        if isinstance(row, FormatError):
            continue
        if not any(map(str.strip, row)):
            continue
        seen.append(row)
        fields = set(fields_in(_distinct(row), options)) - {None}
        if fields & {"title", "text", "file"} and (best is None or len(fields) > best.recognised):
            best = Header(number, row, len(fields))
    if best is None:
        raise NoHeader(seen)
    return best


class Table:
    """`rows` starts the table again at each call, since a doubtful cell is judged by its whole column.

    In an `aligned` table a cell beyond the headings is an unnamed column, not a stray separator.
    """

    def __init__(
        self, rows: Callable[[], Iterator[Cells]], source: Source, options: ReadOptions, aligned: bool = False
    ) -> None:
        self.rows = lambda: _with_texts_joined(rows())
        self.source, self.options, self.aligned = source, options, aligned
        try:
            self.header = find_header(self.rows(), options)
        except NoHeader as refusal:
            if len(refusal.rows) > 1 and sum(map(bool, refusal.rows[0])) > 1:  # not a sheet of notes
                refusal.add_to(options.survey)
            raise
        self.headings = _distinct(self.header.cells)
        self.dialect = dialect_of(self.headings)
        self.fields = fields_in(self.headings, options)
        self._plain_fields = fields_for(self.headings, options.columns, options.scheme_headings)
        self._once_metadata = once_metadata(tuple(self.headings), self._plain_fields)
        self._comma_lists = cache(self._find_comma_lists)
        self._columns = dict(zip(self.headings, self.fields, strict=True))
        if options.survey:
            first = (row for _number, row in islice(self._body(), ROWS_ABOVE_HEADER) if isinstance(row, list))
            options.survey.note(self.headings, self.fields, first)
        present = {fold(heading) for heading in self.headings}
        absent = [heading for heading in options.columns if fold(heading) not in present]
        if absent and not options.columns_if_present:
            raise FormatError(
                f"There is no column “{absent[0]}” to map. The columns are: {', '.join(self.headings[:30])}."
            )

    def read(self) -> Iterator[Row]:
        for number, row in self._body():
            yield self.source.row(number, self._record, row)

    def _body(self) -> Iterator[tuple[int, Cells]]:
        for number, row in islice(enumerate(self.rows(), 1), self.header.number, None):
            if isinstance(row, FormatError) or (any(map(str.strip, row)) and row != self.header.cells):
                yield number, row

    def _record(self, row: Cells) -> Record:
        if isinstance(row, FormatError):
            raise row
        row, warnings = sound_cells(row, self.headings, self.fields)
        beyond = list(enumerate(row[len(self.headings) :], len(self.headings) + 1))
        if not self.aligned and any(cell.strip() for _, cell in beyond):
            raise FormatError(
                f"The row has {len(row)} cells under {len(self.headings)} headings. "
                "Put quotation marks around text that holds the separator, or give every column a heading."
            )
        unnamed: list[Entry] = [(f"column {place}", cell, None) for place, cell in beyond if cell.strip()]
        entries = self._entries(row, self.fields) + unnamed
        record = self._record_of(self.dialect.entries(entries) if self.dialect else entries)
        if self.dialect:
            record.identifiers = list(dict.fromkeys(record.identifiers))  # some give the ISBN in two columns
        if self.dialect and not record.file:
            self._note_earlier_reading(record, self._entries(row, self._plain_fields) + unnamed)
        record.warnings += warnings
        record.columns = self._columns
        for place, field in self._once_metadata:
            if place < len(row) and (written := row[place].strip()):
                record.as_metadata.setdefault(field, {})[storable(self.headings[place])] = storable(written)
        if record.id and isinstance(cell := row[self.fields.index("id")], Formatted):
            record.bare_id = cell.bare.strip()
        return record

    def _entries(self, row: list[str], fields: Sequence[str | None]) -> list[Entry]:
        entries = zip(self.headings, row, fields, strict=False)
        return [
            (heading, cell, field)
            for heading, cell, field in entries
            if cell and (field == "text" or not cell.isspace())
        ]

    def _record_of(self, cells: list[Entry]) -> Record:
        entries = [(heading, self._value(cell, field), field) for heading, cell, field in cells]
        order = self.options.date_order
        if not order and any(field == "date" and needs_order(value) for _, value, field in entries):
            order = self._date_order
        return record_of(entries, order, self.source.beside)

    def _note_earlier_reading(self, record: Record, entries: list[Entry]) -> None:
        """Releases up to 0.3.0 knew no dialects."""
        with suppress(FormatError):
            plain = self._record_of(entries)
            earlier = {name: getattr(plain, name) for name in _READ_BY_DIALECTS}
            record.earlier = {name: value for name, value in earlier.items() if value != getattr(record, name)}
            if plain.metadata_with_moved() != record.metadata_with_moved():
                record.earlier["metadata"] = plain.metadata_with_moved()

    def _value(self, cell: Any, field: str | None) -> Any:
        if not isinstance(cell, str):  # a dialect has read it
            return cell
        if field and holds_topics(field):
            separator = self.options.topic_separator
            if not separator and cells.has_bare_comma(cell) and cell.strip() in self._comma_lists(field):
                separator = ","
            return cells.split(cell, field, separator)
        if field in ("authors", "identifiers"):
            return cells.split(cell, field)
        if field in ("metadata", "topic_details"):
            return json_object(cell) or cell
        return cell if field in ("text", "marc") else cell.strip()

    def _column(self, field: str) -> Iterator[str]:
        places = [place for place, own in enumerate(self.fields) if own == field]
        for _, row in self._body():
            if not isinstance(row, FormatError):
                yield from (row[place].strip() for place in places if place < len(row))

    def _find_comma_lists(self, field: str) -> set[str]:
        distinct: set[str] = set()
        for cell in self._column(field):
            if len(distinct) < _MOST_TOPIC_CELLS:
                distinct.add(cell)
        further = self.options.scheme_topics.get(field.removeprefix(SCHEME), ())
        return cells.comma_lists(distinct, self.options.known_topics if field == "topics" else further)

    @cached_property
    def _date_order(self) -> str:
        shown = set(map(order_shown_by, self._column("date"))) - {""}
        if not shown and is_turkish_or_vietnamese(self.headings[self.fields.index("date")]):
            return "dmy"
        return shown.pop() if len(shown) == 1 else ""


def _with_texts_joined(rows: Iterator[Cells]) -> Iterator[Cells]:
    """An exported workbook goes on with a long text in further columns, which it keeps when it is saved as CSV."""
    continues: dict[int, int] = {}
    for number, row in enumerate(rows, 1):
        if number == 1 and isinstance(row, list):
            wholes = [(found := cells.CONTINUED.fullmatch(cell)) and found[1] for cell in row]
            continues = {place: row.index(whole) for place, whole in enumerate(wholes) if whole and whole in row}
        if isinstance(row, FormatError) or not continues:
            yield row
            continue
        for place, whole_place in continues.items():
            if number > 1 and max(place, whole_place) < len(row) and row[place]:
                row[whole_place] += row[place]
        yield [cell for place, cell in enumerate(row) if place not in continues]


def _distinct(row: Sequence[str]) -> list[str]:
    """A row as headings, none empty and no two alike."""
    headings: dict[str, None] = {}
    for place, cell in enumerate(row, 1):
        heading = " ".join(cell.split())[:_LONGEST_HEADING] or f"column {place}"
        while heading in headings:
            heading += f" {place}"
        headings[heading] = None
    return list(headings)
