"""Class numbers that say their own place: Dewey's, the UDC's, and numbered outlines."""

import re
from enum import StrEnum
from typing import NamedTuple


class Style(StrEnum):
    DEWEY = "dewey"  # every digit is a level, and a record's number has at least three: 004.019
    UDC = "udc"  # every digit is a level, a number may be short, and signs may follow it: 53, 621.39(075)
    OUTLINE = "outline"  # every part between points is a level: 2.10.3


class Number(NamedTuple):
    digits: str  # in its one proper spelling
    rest: str = ""  # what follows it: a caption, a shelf mark, or the UDC's auxiliaries

    @property
    def is_class(self) -> bool:
        """Whether it stands for the class itself, as "530 Physics" does, and not for a part, as 621.39(075) does."""
        return not self.rest or bool(re.match(r"[-–:. ]*\s[^\W\d_]", self.rest) and self.rest != self.rest.upper())

    @property
    def is_short(self) -> bool:
        return len(self.digits) < 3 and not self.rest


_MOST_LEVELS = 30
_BROAD = re.compile(r"(\d)[xX]{2}|(\d\d)[xX]", re.ASCII)
# Some agencies put a letter before a number, and a spreadsheet may write its point as a comma.
_DEWEY = re.compile(r"\[?j?C?(\d{1,3})(?:[.,](\d+))?(?!\d)\]?(.*)", re.ASCII | re.DOTALL)
_CUT_MARKS = re.compile(r"(?<=[\d.])[/'′](?=[\d.])")  # where a library may cut a number short: 336/.2
_DOTTED = re.compile(r"(\d{1,3}(?:\.\d+)*)(?!\d)\.?(.*)", re.ASCII | re.DOTALL)


def read(written: str, style: Style) -> Number | None:
    """One or two digits alone stay as they are: only their scheme can tell the division 62 from a shortened 062."""
    written = written.strip()
    if style == Style.DEWEY:
        if broad := _BROAD.fullmatch(written):
            return Number(broad[1] or broad[2])
        if not (found := _DEWEY.fullmatch(_CUT_MARKS.sub("", written)) or _DEWEY.fullmatch(written)):
            return None
        stem, decimals, rest = found.groups()
        rest = "" if rest == "." else rest
        return Number(stem if decimals is None else f"{stem:0>3}.{decimals}".rstrip("0").rstrip("."), rest)
    if not (found := _DOTTED.fullmatch(written)):
        return None
    # In the UDC only .0 can follow one digit, and 4 is vacant. So a spreadsheet has taken the zeros from 004.4.
    lost_zeros = style == Style.UDC and re.match(r"[1-9]\.[1-9]|4\.", found[1])
    return Number(f"00{found[1]}" if lost_zeros else found[1], found[2])


def broader(number: Number, style: Style) -> list[str]:
    """The classes above it, from the top down."""
    digits = number.digits
    if style == Style.OUTLINE:
        above = [digits[:end] for end, sign in enumerate(digits) if sign == "."]
    else:
        # Past the point, a zero only leads on to what follows it.
        starts = (digits[:end] for end in range(1, len(digits)))
        above = [start for start in starts if not ("." in start and start[-1] in ".0")]
    return (above if number.is_class else [*above, digits])[:_MOST_LEVELS]


def broad_spelling(digits: str) -> str:
    """A Dewey main class or division as no spreadsheet can take it for 006 or 062: 6xx, 62x."""
    return digits.ljust(3, "x")
