"""A workbook's number as its cell shows it: 17 under the format 00000 is 00017 (ECMA-376, part 1, 18.8.31).

What depends on the reader's computer is written one way: dates as in ISO 8601, a decimal point, and no thousands
separator. Fractions and powers of ten, which hide digits, are written out.
"""

import operator
import re
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[+-]|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_DIGITS = ("0", "#", "?")
_EXACT_DIGITS = 15  # a spreadsheet keeps no more of a number
_LONGEST_FORMAT = 255
TOO_NARROW = "#####"  # what a spreadsheet shows for a date that cannot be

Section = tuple[str, ...]


def shown_number(written: str, code: str, epoch: datetime) -> str:
    """`written` is the number as the file holds it, and `epoch` the day from which the workbook counts dates."""
    general = general_number(written)
    if code == "General" or "E" in general:
        return general
    value = Decimal(general)
    section, signed = _section_for(value, _sections(code))
    kinds = {token.lower() for token in section}
    if kinds & {"y", "m", "d", "h", "s", "[h]", "[hh]"} and kinds.isdisjoint(("#", "?")):
        return _moment(float(value), kinds, epoch)
    if "general" in kinds:
        return "".join(general if token.lower() == "general" else _literal(token) for token in section).strip()
    if kinds.isdisjoint(_DIGITS) or kinds & {"e+", "e-"} or {"/", "?"} <= kinds:
        return general
    return ("-" if signed and value < 0 else "") + _filled(section, abs(value)).strip()


def shown_text(text: str, code: str) -> str:
    """A format may put words around a text too."""
    if "@" not in code or not text or "@" not in (section := _sections(code)[-1]):
        return text
    before, after = section[: section.index("@")], section[section.index("@") + 1 :]
    return "".join(map(_literal, before)) + text + "".join(map(_literal, after))


def general_number(written: str) -> str:
    """A long number whose last digits were lost keeps its exponent, so that it does not pass for an exact one."""
    if written.isdecimal() and (len(written) <= _EXACT_DIGITS or written[_EXACT_DIGITS:].strip("0")):
        return written
    rounded = f"{float(written):.{_EXACT_DIGITS}G}"
    return f"{Decimal(rounded):f}" if "E-" in rounded else rounded


@lru_cache(maxsize=256)
def _sections(code: str) -> tuple[Section, ...]:
    sections: list[Section] = [()]
    for token in _TOKEN.findall(code[:_LONGEST_FORMAT]):
        if token == ";":
            sections.append(())
        else:
            sections[-1] += (token,)
    return tuple(sections)


def _section_for(value: Decimal, sections: tuple[Section, ...]) -> tuple[Section, bool]:
    """The part of a format that applies, and whether it leaves the minus sign to be added."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if not condition or _COMPARISONS[condition[1]](value, Decimal(condition[2])):
                return section, True
        return (), True
    if value < 0 and len(sections) > 1 and "@" not in sections[1]:
        return sections[1], False
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _moment(days: float, kinds: set[str], epoch: datetime) -> str:
    """No more exact than it is shown: a cell that shows March 2020 says nothing of the day."""
    from openpyxl.utils.datetime import from_excel

    has_time = not kinds.isdisjoint(("h", "s", "[h]", "[hh]"))
    try:
        moment = from_excel(days, epoch, timedelta=not kinds.isdisjoint(("[h]", "[hh]")))
    except (OverflowError, ValueError):
        return TOO_NARROW
    if not isinstance(moment, datetime):
        return str(moment)
    if has_time and kinds.isdisjoint("yd"):
        return moment.time().isoformat("seconds")
    if has_time and days % 1:
        return moment.isoformat(" ", "seconds")
    parts = 3 if "d" in kinds else 2 if "m" in kinds else 1
    return "-".join(moment.date().isoformat().split("-")[:parts])


def _filled(section: Section, value: Decimal) -> str:
    point = section.index(".") if "." in section else len(section)
    whole, fraction = section[:point], section[point + 1 :]
    places = sum(token in _DIGITS for token in fraction)
    with localcontext(rounding=ROUND_HALF_UP):
        before, _, after = f"{value * 100 ** section.count('%'):.{places}f}".partition(".")
    # The whole part is filled from the right, and the digits that are left over go to its first place.
    left = _placed(whole[::-1], before.lstrip("0")[::-1])[::-1]
    right = "".join(_placed(fraction, after.rstrip("0")))
    if not any(token in _DIGITS for token in whole):
        left.append(before.lstrip("0"))
    first = next((place for place, token in enumerate(whole) if token in _DIGITS), None)
    if first is not None:
        left.insert(first, before.lstrip("0")[: -sum(token in _DIGITS for token in whole)])
    return "".join(left) + ("." if right[:1].isdigit() else "") + right


def _placed(tokens: Section, digits: str) -> list[str]:
    """Each token's text. A place with no digit left for it shows 0 if it is a 0, and otherwise nothing."""
    rest = iter(digits)
    return [next(rest, token.strip("#?")) if token in _DIGITS else _literal(token) for token in tokens]


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency and its locale: [$₺-41F]
        return token[2:-1].partition("-")[0]
    if token.startswith(("[", "_", "*")) or token == ",":  # a colour or condition, padding, a thousands separator
        return ""
    return token[1:] if token.startswith("\\") else token.strip('"')
