"""What a spreadsheet makes of a value by opening a CSV file and saving it, though nobody has edited the cell."""

import math
import re
import unicodedata

from library.formats.records.values.dates import iso_date

_CELL_LENGTH = range(32_700, 32_768)  # at which Excel cuts a text
_GUARD = re.compile(r"^'(?='*[=+\-@#])")  # a CSV export's mark before a formula, which a workbook keeps as text
_NUMBER = re.compile(r"(?P<value>[0-9]{1,15}(?:[.,][0-9]{1,15})?(?P<power>[Ee]\+?[0-9]{1,2})?)(?P<percent>%?)")
_TRUTHS = {"true": ("TRUE", "DOĞRU", "ĐÚNG"), "false": ("FALSE", "YANLIŞ", "SAI")}
_TIME_MARK = re.compile(r"(?<=^\d{4}-\d\d-\d\d)T(?=\d\d:)")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/](\d\d?)")


def is_saved_form(stated: object, held: object) -> bool:
    if not (isinstance(stated, str) and isinstance(held, str)):
        return stated == held
    return (
        (len(stated) in _CELL_LENGTH and held.startswith(stated))
        or stated in _TRUTHS.get(held[:6].lower(), ())
        or _is_saved_number(stated, held)
        or _is_taken_for_a_day(stated, held)
        or _words(_GUARD.sub("", stated)) == _words(held)
    )


def _words(text: str) -> list[str]:
    return _TIME_MARK.sub(" ", unicodedata.normalize("NFC", text), count=1).split()


def _is_saved_number(stated: str, held: str) -> bool:
    """17 for 00017, 9.78E+12 for an ISBN, 5.00% for 5%. Zeros that were added to a plain number were typed."""
    ours, theirs = _NUMBER.fullmatch(held), _NUMBER.fullmatch(stated)
    if not (ours and theirs) or ours["percent"] != theirs["percent"]:
        return False
    values = (float(number["value"].replace(",", ".")) for number in (ours, theirs))
    is_rewritten = len(stated) < len(held) or bool(ours["power"] or ours["percent"])
    return is_rewritten and math.isclose(*values, rel_tol=0.005 if theirs["power"] and not ours["power"] else 0)


def _is_taken_for_a_day(stated: str, held: str) -> bool:
    """The issue 3/4 or the pages 5-12 become a day of the year in which the file is opened."""
    if not (numbers := _DAY_AND_MONTH.fullmatch(held)):
        return False
    day, whole = iso_date(stated, "dmy")
    return whole and sorted(map(int, day.split("-")[1:])) == sorted(map(int, numbers.groups()))
