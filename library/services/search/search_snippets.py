"""The few lines of each document that show why it was found."""

import re
from collections.abc import Sequence
from functools import lru_cache

from django.db import connection

from classifier.languages import analyser_for, fold, unescaped
from classifier.search.query import QUESTION, Clause, Forms, as_sequence, words_in
from classifier.search.terms import PASSAGE, Word, analyse
from library.models import Document
from library.services.documents.highlighting import Marked

WORDS = 40
_BEFORE = 8
_LONGEST_TOKEN = 80
_NAMES = ("author", "publisher")  # where a text has such a word, that is not why it was found
# A word with its apostrophes and combining marks, or one Chinese or Japanese character.
_TOKEN = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]|(?:[^\W_\u3040-\u30ff\u3400-\u9fff]|[\u0300-\u036f\xad]|['’](?=\w))+"
)

# The passage in which the whole query first stands or, failing that, the word that takes longest to turn up.
# If that is in a further file, which is past the end of the text, it is the text's beginning.
_PASSAGES = """
    SELECT id, coalesce(bounds.start, 0), coalesce(
        nullif(substr(text, coalesce(bounds.start, 0)::int + 1, %(length)s), ''), substr(text, 1, %(length)s)
    )
    FROM library_content content JOIN unnest(%(ids)s::bigint[], %(languages)s::text[]) own (id, language)
        ON content.document_id = id
    LEFT JOIN LATERAL (
        SELECT passages[n + 1] AS start FROM library_searchentry, LATERAL (
            SELECT position(needle IN sequence) / 4 AS place
            FROM unnest(%(of)s::text[], %(needles)s::bytea[], %(whole)s::bool[]) needles (language, needle, whole)
            WHERE needles.language = own.language AND cardinality(passages) > 6
            ORDER BY whole AND position(needle IN sequence) > 0 DESC, 1 DESC LIMIT 1
        ) hit, generate_series(1, cardinality(passages), 2) n
        WHERE document_id = id AND passages[n] <= place ORDER BY n DESC LIMIT 1
    ) bounds ON true
"""


def marked_title(title: str, clauses: Sequence[Clause], language: str) -> Marked:
    return _marked(title, [clause for clause in clauses if clause.field not in _NAMES], language)


def _marked(text: str, clauses: Sequence[Clause], language: str) -> Marked:
    wanted = _Wanted(clauses, language)
    return Marked(text, [token.span() for token in _TOKEN.finditer(text) if wanted.place_of(token[0]) is not None])


def snippets(documents: Sequence[Document], clauses: Sequence[Clause]) -> dict[int, Marked]:
    """For each document, by its id. Without clauses, how it begins."""
    needles, clauses = [], [clause for clause in clauses if clause.field not in (*_NAMES, "title")]
    for language in {document.language for document in documents}:
        words = words_in(clauses, language)
        phrases = [clause.readings.get(language, []) for clause in clauses if clause.phrase]
        needles += [(language, as_sequence(run), True) for run in [words, *phrases] if run]
        needles += [(language, as_sequence([[form]]), False) for forms in _telling(clauses, language) for form in forms]
    parameters = {
        "ids": [document.pk for document in documents],
        "languages": [document.language for document in documents],
        "length": 2 * PASSAGE if clauses else 15 * WORDS,
        **{name: [needle[place] for needle in needles] for place, name in enumerate(("of", "needles", "whole"))},
    }
    with connection.cursor() as cursor:
        cursor.execute(_PASSAGES, parameters)  # type: ignore[arg-type]
        passages = {key: (start, text) for key, start, text in cursor.fetchall()}
    found = {}
    for document in documents:
        start, text = passages.get(document.pk, (0, "")) if not document.withheld else (0, "")
        sources = [(document.abstract[: 2 * PASSAGE], False), (text, start > 0)]
        sources += [(other["text"][: 2 * PASSAGE], False) for other in document.other_abstracts] if clauses else []
        excerpts = [_excerpt(source, cut, clauses, document.language) for source, cut in sources if source]
        found[document.pk] = max(excerpts, key=lambda excerpt: bool(excerpt.marks), default=Marked("", []))
    return found


def _excerpt(text: str, cut: bool, clauses: Sequence[Clause], language: str) -> Marked:
    text = unescaped(text)
    tokens = list(_TOKEN.finditer(text))
    if not tokens:
        return Marked("", [])
    first = max(_best_place([token[0] for token in tokens], clauses, language) - _BEFORE, 0) if clauses else 0
    last = min(first + WORDS, len(tokens))
    start, end = tokens[first].start() if first else 0, tokens[last - 1].end() if last < len(tokens) else len(text)
    shown = " ".join(text[start : min(end, start + WORDS * _LONGEST_TOKEN)].split())
    return _marked(f"{'… ' if first or cut else ''}{shown}{' …' if last < len(tokens) else ''}", clauses, language)


def _best_place(tokens: list[str], clauses: Sequence[Clause], language: str) -> int:
    """Where most of the query's words follow closely, best of all side by side and as they were typed."""
    wanted = _Wanted(clauses, language)
    spellings = {forms[0].spelling for forms in words_in(clauses, language)}
    numbers = {token: number for token in set(tokens) if (number := wanted.place_of(token)) is not None}
    hits = {place: numbers[token] for place, token in enumerate(tokens) if token in numbers}

    def worth(place: int) -> tuple[int, bool, int]:
        run = 1
        while hits.get(place + run) == hits[place] + run:
            run += 1
        as_typed = any(word.spelling in spellings for word in _words_of(tokens[place], language))
        return run, as_typed, len({hits[near] for near in range(place, place + WORDS - _BEFORE) if near in hits})

    return max(hits, key=worth, default=0)


class _Wanted:
    """The words of a query, but for a question's stop words."""

    def __init__(self, clauses: Sequence[Clause], language: str) -> None:
        self._language = language
        words = list(enumerate(_telling(clauses, language)))
        self._keys = {form.key: place for place, forms in words for form in forms}
        beginnings = [
            clause.readings[language][-1] for clause in clauses if clause.prefix and language in clause.readings
        ]
        self._prefixes = {fold(forms[0].spelled): place for place, forms in words if forms in beginnings}

    def place_of(self, token: str) -> int | None:
        """Which of them a token of the text is, if any."""
        for word in _words_of(token, self._language):
            if word.key in self._keys:
                return self._keys[word.key]
            for letters, place in self._prefixes.items():
                if fold(word.spelled).startswith(letters):
                    return place
        return None


def _telling(clauses: Sequence[Clause], language: str) -> list[Forms]:
    words, stop_words = words_in(clauses, language), analyser_for(language).stop_words
    if len(words) < QUESTION or any(clause.phrase for clause in clauses):
        return words
    return [forms for forms in words if forms[0].spelled not in stop_words] or words


@lru_cache(maxsize=100_000)
def _words_of(token: str, language: str) -> tuple[Word, ...]:
    return analyse(token[:_LONGEST_TOKEN], language)
