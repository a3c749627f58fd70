"""The "Excel files" of web applications, which are tables in HTML under the ending .xls."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from library.formats.encoding import decode
from library.formats.limits import limits
from library.formats.record import Row
from library.formats.records.source import ReadOptions, Source
from library.formats.records.tables.sheets import Sheet, read_sheets
from library.formats.records.tables.table_rows import Cells
from library.formats.records.values.markup import as_ascii

_WIDEST_SPAN = 100


def matches(name: str, head: bytes) -> bool:
    start = as_ascii(head).lower()
    return name.endswith(".xls") and start.startswith("<") and bool(re.search(r"<(html|tr)[\s>]", start))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    from lxml import etree

    limit = limits()
    with source.open() as stream:
        content = stream.read(limit.max_markup_size + 1)
    limit.check("max_markup_size", len(content), "The workbook's text")
    page = etree.HTML(decode(content, options.encoding).encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    for line_break in page.iter("br"):
        line_break.text = "\u2028"  # told from the line breaks of the markup, which are spaces
    tables = [table for table in page.iter("table") if table.find(".//table") is None] or [page]
    sheets = [Sheet(str(number), True, partial(_rows, table)) for number, table in enumerate(tables, 1)]
    yield from read_sheets(sheets, source, options)


def _rows(table: Any) -> Iterator[Cells]:
    above: dict[int, tuple[int, str]] = {}  # by column: the last row that a cell reaches down to, and its text
    for number, row in enumerate(table.iter("tr")):
        cells: list[str] = []
        for cell in (*row.iterchildren("td", "th"), None):
            while above.get(len(cells), (-1, ""))[0] >= number:
                cells.append(above[len(cells)][1])
            if cell is not None:
                text = "\n".join(" ".join(line.split()) for line in "".join(cell.itertext()).split("\u2028")).strip()
                for shown in (text, *[""] * (min(_span(cell, "colspan"), _WIDEST_SPAN) - 1)):
                    above[len(cells)] = number + _span(cell, "rowspan") - 1, shown
                    cells.append(shown)
        yield cells


def _span(cell: Any, name: str) -> int:
    return int(found[0]) if (found := re.match("[1-9][0-9]{0,5}", cell.get(name, ""))) else 1
