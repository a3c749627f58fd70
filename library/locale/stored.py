"""Translates a message that was written in English with its values filled in, such as one that a worker stored.

The catalogue's English texts serve as patterns. The values that a pattern finds go into its translation unchanged.
"""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.utils.formats import get_format
from django.utils.translation import get_language, gettext, ngettext

_PLACEHOLDER = re.compile(r"%\((\w+)\)([sd])")
# A placeholder of one of these names holds words of ours or the system's, never a user's, and is translated too.
_OURS = {"cause", "how_many", "kind", "known", "limit", "msg", "needed_for", "program", "strerror", "what"}
_NUMBER = re.compile(r"number\d*|limit")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


def translated(message: str) -> str:
    """In the active language. Messages may follow one another. From an unknown one on, its line stays as it is."""
    pieces, rest = [], message or ""
    while rest:
        if found := _first_message(rest):
            pattern, match = found
            done, rest = pattern.translation(match.groupdict()), rest[match.end() :]
        else:
            done = rest.partition("\n")[0]
            rest = rest[len(done) :]
        pieces += [done, rest[:1]]
        rest = rest[1:]
    return "".join(pieces)


def _first_message(text: str) -> tuple["_Pattern", re.Match[str]] | None:
    likely = (pattern for pattern in _patterns(get_language()) if pattern.clue in text)
    found = [(pattern, match) for pattern in likely if (match := pattern.match(text))]
    # A pattern that took a whole neighbouring message for a value has the longer values.
    return min(found, key=lambda pair: (sum(map(len, pair[1].groups())), -pair[1].end()), default=None)


@dataclass(frozen=True)
class _Pattern:
    forms: tuple[str, ...]  # the English text and, if it has one, its plural
    form: str  # the one of them that this pattern matches
    clue: str  # its longest run of fixed words, which is far quicker to look for

    def match(self, text: str) -> re.Match[str] | None:
        if not self.form.endswith("."):  # a step, a part of a sentence, or a note with its count and examples
            return _expression(self.form, r"\Z| \([\d,]+\): ").match(text)
        match = _expression(self.form, r"\s|\Z").match(text)
        if match and text.startswith(" ", match.end()) and not _first_message(text[match.end() + 1 :]):
            return _expression(self.form, r"\n|\Z").match(text) or match  # that full stop may be part of a value
        return match

    def translation(self, values: dict[str, str]) -> str:
        if len(self.forms) == 1:
            text = gettext(self.form)
        else:
            text = ngettext(self.forms[0], self.forms[1], self.forms.index(self.form) + 1)
        if not values:
            return text
        return _PLACEHOLDER.sub(r"%(\1)s", text) % {name: _value(name, value) for name, value in values.items()}


def _value(name: str, value: str) -> str:
    if _NUMBER.fullmatch(name):
        value = _THOUSANDS.sub(get_format("THOUSAND_SEPARATOR"), value)
    return translated(value) if name in _OURS else value


@cache
def _expression(form: str, followed_by: str) -> re.Pattern[str]:
    parts = _PLACEHOLDER.split(form)
    fixed = [re.escape(words.replace("%%", "%")) for words in parts[::3]]
    expression = fixed[0]
    for name, kind, words in zip(parts[1::3], parts[2::3], fixed[1:], strict=True):
        value = r"-?\d+" if kind == "d" else ".*?"
        expression += (f"(?P={name})" if f"(?P<{name}>" in expression else f"(?P<{name}>{value})") + words
    return re.compile(f"{expression}(?={followed_by})", re.DOTALL)


@cache
def _patterns(language: str | None) -> list[_Pattern]:
    catalogue = Path(__file__).parent / str(language) / "LC_MESSAGES/django.mo"
    if not catalogue.exists():
        return []
    patterns = []
    for forms in _english_texts(catalogue.read_bytes()):
        for form in filter(None, forms):
            clue = max(re.split(f"{_PLACEHOLDER.pattern}|%%", form)[::3], key=len)
            if clue == form or re.search("[A-Za-z]{4}", clue):  # "%(one)s of %(all)s" would match almost anything
                patterns.append(_Pattern(forms, form, clue))
    return patterns


def _english_texts(catalogue: bytes) -> Iterator[tuple[str, ...]]:
    """Python's gettext cannot list them, and drops their plurals. The layout is in GNU gettext's manual."""
    order = "<" if catalogue.startswith(b"\xde") else ">"
    count, table = struct.unpack_from(f"{order}2I", catalogue, 8)
    for length, start in struct.iter_unpack(f"{order}2I", catalogue[table : table + 8 * count]):
        yield tuple(catalogue[start : start + length].decode().split("\0"))
