"""What a spreadsheet leaves in a cell in place of its value: an error, a formula, a date's count of days."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from library.formats.record import FURTHER_FIELDS, FormatError
from library.formats.records.columns import IGNORE
from library.formats.records.values.dates import iso_date

# As Excel and LibreOffice write them in English, Turkish and Vietnamese. A column that is too narrow shows ####.
_ERRORS = (
    r"#(?:N/A|YOK|GETTING_DATA|(?:NAME|AD)\?|##+"
    r"|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|BUSY|CONNECT|UNKNOWN|ERROR"
    r"|BAŞV|DEĞER|SAYI/0|BÖL/0|SAYI|BOŞ|TAŞMA|HESAPLA)!)"
    r"|(?:Err|Hata|Lỗi): ?\d{3}"
)
_FORMULAS = r"=(?:[^\W\d][\w.]*\(.*\)|\$?[A-Z]{1,3}\$?\d+(?:[-+*/&].*)?)"
_NO_VALUE = re.compile(rf" *(?:{_ERRORS}|{_FORMULAS}) *")
_DAY_COUNT = re.compile(r"([2-5]\d{4})(?:[.,]\d+)?")
_DAY_ZERO = date(1899, 12, 30)


class NoValue(str):
    """A cell that holds an error such as #N/A, or a formula that was never computed."""

    __slots__ = ()


class Formatted(str):
    """A cell as its format shows it, with the `bare` value that it holds."""

    bare: str

    @classmethod
    def of(cls, shown: str, bare: str) -> str:
        if shown == bare:
            return shown
        cell = cls(shown)
        cell.bare = bare
        return cell


def is_no_value(cell: str) -> bool:
    return _NO_VALUE.fullmatch(cell) is not None


def sound_cells(row: list[str], headings: Sequence[str], fields: Sequence[str | None]) -> tuple[list[str], list[str]]:
    """The row with its days counted out and its errors emptied, and a warning of each.

    An error in place of a field refuses the row, since that field may be what tells the document.
    """
    cells, warnings = list(row), []
    for place, cell in enumerate(row):
        field = fields[place] if place < len(fields) else None
        if isinstance(cell, NoValue) and field != IGNORE:
            named = {"column": headings[place] if place < len(headings) else place + 1, "cell": cell.strip()[:50]}
            if field and field not in FURTHER_FIELDS:
                raise FormatError(_refusal(cell) % named)
            warning = "“%(cell)s” under “%(column)s” is an error or a formula, not a value, and was left out."
            cells[place] = ""
            warnings.append(warning % named)
        elif field == "date" and (count := _DAY_COUNT.fullmatch(cell.strip())):
            warning = "The date “%(cell)s” was read as a spreadsheet's count of days, which gives %(date)s."
            cells[place] = (_DAY_ZERO + timedelta(int(count[1]))).isoformat()
            warnings.append(warning % {"cell": count[0], "date": cells[place]})
        elif field == "date" and (year := _year_shown_as(cell.strip())):
            warning = (
                "The date %(date)s is what a spreadsheet shows if the year %(year)d is typed in a cell for dates. "
                "If that year was meant, format the cell as text and type it again."
            )
            warnings.append(warning % {"date": cell.strip(), "year": year})
    return cells, warnings


def _refusal(cell: str) -> str:
    if cell.lstrip().startswith("="):
        return (
            "The formula “%(cell)s” under “%(column)s” was never computed. "
            "Open the file in a spreadsheet program and save it again, or type the value."
        )
    return "The cell under “%(column)s” shows the spreadsheet's error “%(cell)s”. Correct the cell, or empty it."


def _year_shown_as(cell: str) -> int | None:
    """The years from 1828 until now, taken for counts of days, all fall in 1905."""
    if "1905" not in cell:
        return None
    day, whole = iso_date(cell, "dmy")
    if not whole or len(day) != len("1905-06-20"):
        return None
    year = (date.fromisoformat(day) - _DAY_ZERO).days
    return year if 1828 <= year <= date.today().year + 1 else None
