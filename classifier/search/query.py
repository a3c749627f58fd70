"""What was typed into the search box, as clauses that a document must all meet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from classifier.languages import analyser_for
from classifier.search.terms import FIELDS, ISBN, Word, forms_of, identifier_term

MOST_WORDS = 64  # what follows them in a query is not read
_LONGEST = 4000

_QUOTES = '"“”„«»'
_CLAUSE = re.compile(
    rf"""
    (?: (?P<field>{"|".join(FIELDS)}):\s* | (?:isbn|issn|doi|id):\s* | (?:isbn|issn)\s+(?=[0-9]) )?
    (?: [{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]? | (?P<token>{ISBN}(?!\S)|[^\s{_QUOTES}]+) )
    """,
    re.VERBOSE | re.IGNORECASE,
)

Forms = list[Word]  # a word of the query, and then those of its inflections that have another stem


@dataclass(frozen=True)
class Clause:
    """A word or a phrase. It is read in each of the library's languages, and as an identifier."""

    readings: dict[str, list[Forms]]
    identifier: int
    field: str
    phrase: bool
    has_digit: bool


def parse(query: str, languages: Sequence[str]) -> list[Clause]:
    """Any string is a query. One without a letter or a digit has no clauses."""
    clauses, room = [], MOST_WORDS
    for match in _CLAUSE.finditer(query[:_LONGEST]):
        text = match["phrase"] or match["token"] or ""
        readings = {
            language: [forms_of(word, language) for word in words]
            for language in languages
            if (words := analyser_for(language).words(text)[:room])
        }
        if readings:
            longest = max(map(len, readings.values()))
            phrase = bool(match["phrase"]) and longest > 1
            field, has_digit = (match["field"] or "").lower(), any(map(str.isdigit, text))
            clauses.append(Clause(readings, identifier_term(text), field, phrase, has_digit))
            room -= longest
    return clauses


def words_in(clauses: Sequence[Clause], language: str) -> list[Forms]:
    return [forms for clause in clauses for forms in clause.readings.get(language, [])]


def as_sequence(words: Sequence[Forms]) -> bytes:
    """How these words, one after the other, stand in an index entry's sequence."""
    return b"".join((forms[0].key & 0xFFFFFFFF).to_bytes(4, "little") for forms in words)
