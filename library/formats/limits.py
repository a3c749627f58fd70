"""How much Classmark takes in. Each limit is set by `CLASSMARK_` and its name in capitals."""

import os
import re
from dataclasses import dataclass, fields
from functools import cache

from library.formats.record import FormatError

UNITS = {"": 1, "KB": 2**10, "MB": 2**20, "GB": 2**30, "TB": 2**40}
MB, GB = UNITS["MB"], UNITS["GB"]


class LimitExceeded(FormatError):
    """A file or row is past a limit. The message names the setting that raises it."""


@dataclass(frozen=True, slots=True)
class Limits:
    max_file_size: int = 1 * GB  # one document's file
    max_unpacked_size: int = 20 * GB  # a ZIP or gzip collection, unpacked
    max_zip_entries: int = 500_000
    max_record_size: int = 64 * MB  # one line, row or element of a collection
    max_text_size: int = 64 * MB  # the text of one document, as UTF-8
    max_markup_size: int = 512 * MB  # the XML inside one DOCX, ODT or EPUB, unpacked
    max_nesting: int = 64  # levels of a JSON record, or of folders
    max_pages: int = 20_000
    max_image_pixels: int = 300_000_000  # one scanned page; A0 at 400 dpi has 250 million
    max_parser_seconds: int = 300  # without finishing a file or, in a PDF or scan, a page
    max_parser_memory: int = 4 * GB

    def check(self, limit: str, amount: int, what: str) -> None:
        """Refuse an `amount` past the named limit. `what` opens the message: "The file"."""
        if amount > getattr(self, limit):
            raise self.exceeded(limit, what)

    def exceeded(self, limit: str, what: str) -> LimitExceeded:
        return LimitExceeded(
            f"{what} is past the limit of {self.describe(limit)}. "
            f"Split it or make it smaller, or ask the administrator to raise {setting(limit)}."
        )

    def describe(self, limit: str) -> str:
        """The limit as people say it: "1 GB", "500,000 entries"."""
        value = getattr(self, limit)
        noun = limit.rpartition("_")[2]
        if noun not in ("size", "memory"):
            return f"{value:,} {'levels' if noun == 'nesting' else noun}"
        unit = next(unit for unit in reversed(UNITS) if value % UNITS[unit] == 0)
        return f"{value // UNITS[unit]:,} {unit or 'bytes'}"


def setting(limit: str) -> str:
    return f"CLASSMARK_{limit.upper()}"


_SETTINGS = {field.name: setting(field.name) for field in fields(Limits)}


def limits() -> Limits:
    """The limits in force. This reads the environment, so call it once a file, not once a row."""
    return _parse(tuple(os.environ.get(name, "").strip() for name in _SETTINGS.values()))


@cache
def _parse(values: tuple[str, ...]) -> Limits:
    given = zip(_SETTINGS, values, strict=True)
    return Limits(**{limit: _amount(limit, value) for limit, value in given if value})


def _amount(limit: str, value: str) -> int:
    match = re.fullmatch(r"([1-9][0-9_]*)\s*([KMGT]B|)", value.upper())
    if not match:
        raise ValueError(f"{setting(limit)} is {value!r}. Give a whole number above 0, such as 5000 or 2GB.")
    return int(match[1].replace("_", "")) * UNITS[match[2]]
