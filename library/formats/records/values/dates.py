"""Dates as catalogues spell them, turned into ISO 8601 as far as they are known."""

import re
from datetime import date

from library.formats.record import FormatError
from library.formats.records.columns import fold

_MONTHS = {
    name[:length]: number
    for names in (
        "january february march april may june july august september october november december",
        "ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik",
    )
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, None)
}
_TIME = re.compile(r"[T ,]+\d{1,2}:\d\d.*$")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. ]+(\d\d?)(?:[-/. ]+(\d\d?))?)?\.?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)[-/. ]+(\d{4}|\d\d)\.?")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_VIETNAMESE = re.compile(r"(?:(\d\d?))?thang(\d\d?)(?:nam)?(\d{4})$")
# How many digits the year and the day may have, in their order.
_BESIDE_A_MONTH = ([4], [4, 1], [4, 2], [1, 4], [2, 4], [1, 2], [2, 2])
YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")


def order_shown_by(written: str) -> str:
    """Gives "dmy" for 31/12/2020, "mdy" for 12/31/2020, and nothing for a date that does not tell."""
    if found := _YEAR_LAST.fullmatch(_TIME.sub("", written.strip())):
        first, second = int(found[1]), int(found[3])
        return "dmy" if first > 12 >= second else "mdy" if second > 12 >= first else ""
    return ""


def needs_order(written: str) -> bool:
    """Whether a date reads two ways, like 01/02/2024. Nobody writes the month first with dots."""
    found = _YEAR_LAST.fullmatch(_TIME.sub("", written))
    return bool(found and found[2] != "." and int(found[1]) != int(found[3]) and not order_shown_by(written))


def iso_date(written: str, order: str = "") -> tuple[str, bool]:
    """The date, and whether it says all that was written: "[c1998?]" gives ("1998", False)."""
    bare = _TIME.sub("", written)
    if parts := _parts(bare, order):
        try:
            date(*[*parts, 1, 1][:3])
        except ValueError:
            pass
        else:
            return "-".join([f"{parts[0]:04}", *(f"{part:02}" for part in parts[1:])]), True
    year = YEAR.search(bare)
    return (year[0] if year else ""), False


def date_warning(written: str, taken: str) -> str:
    """What to say of a date that `iso_date` could not read wholly."""
    if taken:
        message = (
            "Only the year %(year)s was taken from the date “%(date)s”. Write it as year-month-day if it is wrong."
        )
    else:
        message = "“%(date)s” is not a date, so the document has none. Write it as year-month-day."
    return message % {"date": written[:50], "year": taken}


def typed_date(written: str) -> str | None:
    """A date that somebody typed to correct one, or None unless it is certain and all of it is a date."""
    if needs_order(written):
        return None
    day, whole = iso_date(written)
    return day if whole or not written else None


def _parts(written: str, order: str) -> list[int]:
    if found := _YEAR_FIRST.fullmatch(written):
        return [int(part) for part in found.groups() if part]
    if found := _YEAR_LAST.fullmatch(written):
        first, second = int(found[1]), int(found[3])
        if not needs_order(written):
            order = order_shown_by(written) or order or "dmy"
        elif not order:
            raise FormatError(
                f"The date “{written}” may have the day or the month first. "
                "Set the date order for this import, or write it as year-month-day."
            )
        return [_full_year(found[4]), *((second, first) if order == "dmy" else (first, second))]
    if found := _MONTH_YEAR.fullmatch(written):
        return [int(found[2]), int(found[1])]
    if found := _VIETNAMESE.search(fold(written)):
        return [int(part) for part in reversed(found.groups()) if part]
    words = [fold(word) for word in re.findall(r"[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", written))]
    months = [_MONTHS[word] for word in words if word in _MONTHS]
    numbers = re.findall(r"\d+", written)
    if len(months) == 1 and [len(number) for number in numbers] in _BESIDE_A_MONTH:
        year, *day = numbers if len(numbers[0]) == 4 else numbers[::-1]
        return [_full_year(year), months[0], *map(int, day)]
    return []


def _full_year(digits: str) -> int:
    """A two-digit year is the latest one that is not in the future, give or take next year's books."""
    if len(digits) != 2:
        return int(digits)
    latest = date.today().year + 1
    return latest - (latest - int(digits)) % 100
