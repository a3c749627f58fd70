"""Workbooks of Excel 97 to 2003, and older.

xlrd gives each cell's format, without which 005.1 would be read as 5.1. python-calamine does not.
"""

import io
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from library.formats.limits import limits
from library.formats.record import Row
from library.formats.records.source import ReadOptions, Source
from library.formats.records.tables.sheets import Sheet, damaged, number_cell, protected, read_sheets, text_cell
from library.formats.records.tables.spreadsheets import NoValue
from library.formats.records.tables.table_rows import Cells
from library.formats.records.tables.workbook import LOCAL_DATES

_STARTS = (b"\xd0\xcf\x11\xe0", b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08")


def matches(name: str, head: bytes) -> bool:
    return name.endswith((".xls", ".xlsx")) and head.startswith(_STARTS)


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    import xlrd

    limit = limits()
    with source.open() as stream:
        content = stream.read(limit.max_markup_size + 1)
    limit.check("max_markup_size", len(content), "The workbook's text")
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            ragged_rows=True,
            logfile=io.StringIO(),
            encoding_override=options.encoding or None,
        )
    except Exception as error:  # it has no one error for damage
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in content:
            raise protected() from None
        raise damaged() from error
    sheets = [
        Sheet(one.name, not one.visibility, partial(_rows, book, one), _merged_down(one)) for one in book.sheets()
    ]
    yield from read_sheets(sheets, source, options)


def _merged_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    merged: dict[int, list[tuple[int, int]]] = {}
    for top, below, left, beyond in sheet.merged_cells:
        if beyond - left == 1:
            merged.setdefault(top + 1, []).append((left, below))
    return merged


def _rows(book: Any, sheet: Any) -> Iterator[Cells]:
    import xlrd
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

    stated = {key: format.format_str for key, format in book.format_map.items() if format.format_str}
    codes = {place: (LOCAL_DATES | stated).get(style.format_key, "General") for place, style in enumerate(book.xf_list)}
    epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH

    def shown(cell: Any) -> str:
        code = codes.get(cell.xf_index, "General")
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            return number_cell(f"{cell.value:.15G}", code, epoch) if math.isfinite(cell.value) else NoValue("#NUM!")
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return NoValue(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        return text_cell(cell.value, code) if cell.value else ""

    return ([shown(cell) for cell in sheet.row(number)] for number in range(sheet.nrows))
