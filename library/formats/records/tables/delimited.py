"""CSV and TSV, with any usual separator and encoding."""

import codecs
import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Literal

from library.formats.limits import limits
from library.formats.record import FormatError, Record, Row
from library.formats.records import text
from library.formats.records.source import ReadOptions, Source
from library.formats.records.tables.cells import table_of
from library.formats.records.tables.dialects import fields_in
from library.formats.records.tables.spreadsheets import NoValue, is_no_value
from library.formats.records.tables.table_rows import ROWS_ABOVE_HEADER, Cells, NoHeader, Table, find_header

_SEPARATORS = ",;\t|"
_SAMPLED = 1000  # cells of a row, and characters of a cell
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def matches(name: str, head: bytes) -> bool:
    if name.endswith((".csv", ".tsv", ".tab")):
        return not head.startswith((b"%PDF", b"PK\x03\x04"))
    if not name.endswith((".txt", ".xls")):
        return False
    # Excel saves "Unicode text" and "tab-delimited text" as .txt, and web applications offer the latter as .xls.
    first = head[:1000].decode("utf-16" if b"\0" in head else "utf-8-sig", "replace").partition("\n")[0]
    fields = set(fields_in(list(dict.fromkeys(first.split("\t"))), ReadOptions())) - {None} if "\t" in first else set()
    return len(fields) >= 2 and bool(fields & {"title", "text", "file"})


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    with text.opened(source, options) as stream:
        options = replace(options, encoding=stream.encoding)
    separator = _separator(source, options)
    # Excel quotes cells in TSV too, but most programs do not, and then a quotation mark is only text.
    quoted = separator != "\t" or not _quotes_are_text(source, options)
    yield from Table(lambda: _rows(source, options, separator, quoted), source, options).read()


def _separator(source: Source, options: ReadOptions) -> str:
    """The one that gives the most known headings and, among equals, the rows that fit them best."""
    scores, refusals = {}, []
    for separator in _SEPARATORS:
        rows = list(map(_abridged, islice(_rows(source, options, separator, True), ROWS_ABOVE_HEADER)))
        try:
            header = find_header(rows, options)
        except NoHeader as refusal:
            refusals.append(refusal)
            continue
        misfits = sum(isinstance(row, FormatError) or len(row) > len(header.cells) for row in rows)
        scores[separator] = (header.recognised, len(header.cells), -misfits)
    if not scores:
        raise max(refusals, key=lambda refusal: refusal.regularity)
    return max(scores, key=scores.__getitem__)


def _abridged(row: Cells) -> Cells:
    """Enough of a row to find the headings by. The first rows are held together, and each may be huge."""
    return row.with_traceback(None) if isinstance(row, FormatError) else [cell[:_SAMPLED] for cell in row[:_SAMPLED]]


def _quotes_are_text(source: Source, options: ReadOptions) -> bool:
    return any(isinstance(row, _BadQuotes) for row in _rows(source, options, "\t", True))


class _BadQuotes(FormatError):
    pass


class _Lines:
    """Feeds the csv module, and can feed it again the lines that an unclosed quotation mark swallowed."""

    def __init__(self, stream: io.TextIOWrapper, quoted: bool) -> None:
        self.limit, self.quoted = limits(), quoted
        self.fresh = text.lines(stream, self.limit.max_record_size, self._count_quotes)
        self.again: deque[str] = deque()
        self.start_row()

    def start_row(self) -> None:
        self.taken: list[str] = []
        self.size = self.quotes = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self.again.popleft() if self.again else next(self.fresh)
        if line is not None:
            self.taken.append(line)
            self.size += text.size_of(line)
        if line is None or self.size > self.limit.max_record_size:
            self._pass_over_row()
            raise self.limit.exceeded("max_record_size", "The row")
        return line

    def _count_quotes(self, piece: str) -> None:
        self.quotes += piece.count('"')

    def _pass_over_row(self) -> None:
        """The further lines of a quoted cell must not pass for rows."""
        for line in self.taken:
            self._count_quotes(line)
        while self.quoted and self.quotes % 2:
            if (rest := next(self.fresh, "")) == "":
                raise _BadQuotes(
                    "A quotation mark in this row is never closed, so nothing after it was read. Close it."
                )
            self._count_quotes(rest or "")


def _rows(source: Source, options: ReadOptions, separator: str, quoted: bool) -> Iterator[Cells]:
    csv.field_size_limit(2**31 - 1)  # _Lines holds the limit
    with text.opened(source, options) as stream:
        lines = _Lines(stream, quoted)
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True)
        width, lost = 0, False
        while True:
            lines.start_row()
            try:
                row = next(reader)
            except StopIteration:
                return
            except csv.Error:
                lines.again.extendleft(reversed(lines.taken[1:]))
                lost = True
                yield _BadQuotes(
                    "A quotation mark in this row is not closed, or stands alone inside a quoted cell. "
                    'Close it, or double it ("").'
                )
                continue
            except FormatError as error:
                yield error
                continue
            # After a broken row, short lines are the rest of its text, not records.
            if not (lost and len(row) < width):
                width, lost = max(len(row), 1) if any(row) else width, False
                yield _checked(row)


def _checked(row: list[str]) -> Cells:
    try:
        for cell in row:
            text.check_undamaged(cell)
    except FormatError as error:
        return error
    if row == ["\x1a"]:  # the end-of-file mark of DOS
        return []
    return list(map(_unguarded, row))


def _unguarded(cell: str) -> str:
    if cell.startswith("'"):
        return cell[1:] if _needs_guard(cell[1:]) else cell
    return NoValue(cell) if is_no_value(cell) else cell


def _needs_guard(cell: str) -> bool:
    """A spreadsheet would run such a cell, or take it for an error. An apostrophe before it keeps it text."""
    return bool(_FORMULA.match(cell)) or is_no_value(cell.lstrip("'"))


def write(records: Iterable[Record]) -> Iterator[bytes]:
    return csv_of(table_of(records))


def csv_of(rows: Iterable[Iterable[str]]) -> Iterator[bytes]:
    """Rows as a file that a spreadsheet opens rightly, and in which it runs nothing."""
    yield codecs.BOM_UTF8  # without the mark, Excel does not take the file for UTF-8
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    for row in rows:
        writer.writerow(f"'{cell}" if _needs_guard(cell) else cell for cell in row)
        yield buffer.getvalue().encode()
        buffer.seek(0)
        buffer.truncate()
