"""What was typed into the search box, as a tree of conditions. Any string is a query."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from classifier.languages import analyser_for, fold
from classifier.search.terms import FIELDS, ISBN, Word, forms_of, identifier_term

MOST_WORDS = 64  # what follows them in a query is not read
QUESTION = 4  # words. A shorter query is likely to be one term, such as a Vietnamese word of two syllables
SUBJECT = "subject"  # a field that is not in the index: the names of a document's topics
_LONGEST = 4000
_DEEPEST = 20  # brackets within brackets
_SHORTEST_PREFIX, _MOST_PREFIXES = 2, 8  # other words that end in a star are read without it
_OPERATORS = ("AND", "OR", "NOT")

_QUOTES = '"“”„«»'
# A year or a range needs its field's name, except with two dots: 1914-1918 is also part of many titles.
_YEARS = r"""
    (?: (?:year|date):\s* | (?=[0-9]{4}\.\.|\.\.[0-9]{4}) )
    (?=[-–.]*[0-9]) (?P<first>[0-9]{4})? (?P<range>\.\.|[-–])? (?P<last>[0-9]{4})? (?![^\s)])
"""
# Brackets that close within a word belong to it, as in a DOI.
_PIECE = re.compile(
    rf"""
    (?P<close>\)) | (?P<minus>(?<![^\s(])-(?=[^\s)-]))?
    (?: (?P<years>{_YEARS}) |
        (?: (?P<field>{"|".join([*FIELDS, SUBJECT])}):\s* | (?:isbn|issn|doi|id):\s* | (?:isbn|issn)\s+(?=[0-9]) )?
        (?: (?P<open>\() | [{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]?
          | (?P<token>{ISBN}(?![^\s)])|(?:[^\s(){_QUOTES}]|\([^\s(){_QUOTES}]*\))+) )
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)

Forms = list[Word]  # a word of the query, and then those of its inflections that have another stem


@dataclass(frozen=True, eq=False)
class Clause:
    """A word or a phrase. It is read in each of the library's languages, and as an identifier."""

    text: str
    start: int  # of `text` in the query
    readings: dict[str, list[Forms]]
    field: str
    phrase: bool
    prefix: bool  # its last word is only the beginning of one

    @property
    def identifier(self) -> str:
        return identifier_term(self.text)

    @cached_property
    def has_accents(self) -> bool:
        """As typed: a capital I is none, though Turkish reads it as ı."""
        small = analyser_for("").normalise(self.text)
        return fold(small) != small


@dataclass(frozen=True)
class Years:
    first: int
    last: int


@dataclass(frozen=True)
class Not:
    part: "Condition"


@dataclass(frozen=True)
class All:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Either:
    parts: tuple["Condition", ...]


Condition = Clause | Years | Not | All | Either


def parse(query: str, languages: Sequence[str]) -> All:
    """A query without a letter or a digit has no parts. An operator or a bracket that has no use is passed over."""
    pieces = list(_PIECE.finditer(query[:_LONGEST]))
    has_operands = any(piece[0] not in _OPERATORS for piece in pieces)
    whole = _Parser(pieces, languages, _OPERATORS if has_operands else ()).group("", 0)
    return whole if isinstance(whole, All) else All((whole,) if whole else ())


def wanted(condition: Condition, excluded: bool = False) -> list[Clause]:
    """The clauses that documents are ranked by: all but those that are ruled out."""
    match condition:
        case Clause():
            return [] if excluded else [condition]
        case Not(part):
            return wanted(part, not excluded)
        case All(parts) | Either(parts):
            return [clause for part in parts for clause in wanted(part, excluded)]
    return []


class _Parser:
    def __init__(self, pieces: Sequence[re.Match[str]], languages: Sequence[str], operators: Sequence[str]) -> None:
        self._pieces: Iterator[re.Match[str]] = iter(pieces)
        self._languages, self._operators, self._room = languages, operators, MOST_WORDS
        self._prefixes = 0

    def group(self, field: str, depth: int) -> Condition | None:
        """Up to the closing bracket. Words side by side bind closer than OR, as a Vietnamese word's syllables must."""
        choices: list[list[Condition]] = [[]]
        negated = False
        for piece in self._pieces:
            if piece["close"] and depth:
                break
            if piece[0] in self._operators:
                negated = piece[0] == "NOT" and not negated
                choices += [[]] if piece[0] == "OR" else []
            elif not piece["close"]:
                if part := self._part(piece, (piece["field"] or field).lower(), depth):
                    choices[-1].append(Not(part) if negated != bool(piece["minus"]) else part)
                negated = False
        return _combined([choice for choice in choices if choice])

    def _part(self, piece: re.Match[str], field: str, depth: int) -> Condition | None:
        if self._room <= 0:
            return None
        if piece["open"]:
            return self.group(field, depth + 1) if depth < _DEEPEST else None
        if piece["years"]:
            self._room -= 1
            ends = [piece["first"] or 0, piece["last"] or (9999 if piece["range"] else piece["first"])]
            return Years(*sorted(map(int, ends)))
        name = "token" if piece["token"] else "phrase"
        text = piece[name]
        words = {language: analyser_for(language).words(text)[: self._room] for language in self._languages}
        if not (words := {language: own for language, own in words.items() if own}):
            return None
        longest = max(map(len, words.values()))
        self._room -= longest
        prefix = (
            name == "token" and text.endswith("*") and all(len(own[-1]) >= _SHORTEST_PREFIX for own in words.values())
        )
        self._prefixes += prefix
        prefix = prefix and self._prefixes <= _MOST_PREFIXES
        readings = {language: [forms_of(word, language) for word in own] for language, own in words.items()}
        return Clause(text, piece.start(name), readings, field, name == "phrase" and longest > 1, prefix)


def _combined(choices: list[list[Condition]]) -> Condition | None:
    if len(choices) < 2:
        return _all(choices[0]) if choices else None
    # In `teacher OR tutor -university year:2020`, the limits at the end hold for both.
    *earlier, last = choices
    kinds = {Not, Years} - {type(part) for choice in earlier for part in choice}
    if kept := [part for part in last if type(part) not in kinds]:
        return _all([Either(tuple(map(_all, [*earlier, kept]))), *(part for part in last if type(part) in kinds)])
    return Either(tuple(map(_all, choices)))


def _all(parts: Sequence[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else All(tuple(parts))


def words_in(clauses: Sequence[Clause], language: str) -> list[Forms]:
    return [forms for clause in clauses for forms in clause.readings.get(language, [])]


def as_sequence(words: Sequence[Forms]) -> bytes:
    """How these words, one after the other, stand in an index entry's sequence."""
    return b"".join(forms[0].key.to_bytes(4, "little") for forms in words)
