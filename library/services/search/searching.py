"""A search from the query to its pages: the matches, the closest of the others, and a better spelling."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

import numpy as np

from classifier.languages import analyser_for
from classifier.search import misspellings
from classifier.search.postings import Mask
from classifier.search.query import SUBJECT, Clause, parse, wanted
from classifier.search.ranking import Ranking
from classifier.search.senses import Places
from library.services.base.id_arrays import Ids
from library.services.documents import document_counts
from library.services.search.matching import Matcher
from library.services.search.scope import Scope
from library.services.search.search_segments import Merged
from library.services.search.search_subjects import Subjects

CHECKED = 10_000  # entries opened at a time to look for a phrase
_AROUND = ".,;:!?'"  # the marks that may stand beside a word
_MOST_CORRECTED = 3  # words of one query
# A word that a few documents have may be their mistake too, if a word beside it is so many times as common.
_RARE, _COMMONER = 2, 20

Result = TypeVar("Result")


class Search:
    """The documents that have all that a query asks for or, if `loose`, any of its words.

    With a phrase, it stops looking once it has `needed` of them. `complete` then says whether there may be more.
    """

    def __init__(self, query: str, scope: Scope, needed: int | None = None, loose: bool = False) -> None:
        subjects, languages = Subjects(), document_counts.languages()
        self._text, self._loose = query, loose
        self._query = parse(query, sorted({*languages, *subjects.languages()}))
        self.clauses = wanted(self._query)
        self._begin = lambda: _Answer(Matcher(self._query, scope, subjects, languages), scope, needed, loose)
        self._answer = self._begin()
        self.ids: Ids = self._steadily(lambda answer: answer.matcher.index.ids[answer.places])  # in no order
        self.complete = self._answer.complete

    def page(self, start: int, stop: int) -> list[int]:
        """Best first."""
        return self._steadily(lambda answer: answer.matcher.index.ids[answer.first(stop)[start:]]).tolist()

    def closest(self, count: int) -> list[int]:
        """The best of the documents that have only some of the words."""

        def find(answer: _Answer) -> Ids:
            matcher = answer.matcher
            others = matcher.in_scope(matcher.with_any_word() & ~matcher.index.mask_of(answer.places))
            return matcher.index.ids[matcher.ranked(np.flatnonzero(others)).first(count)]

        return self._steadily(find).tolist() if self.clauses else []

    def strict_among(self, ids: list[int]) -> set[int]:
        def find(answer: _Answer) -> Ids:
            index = answer.matcher.index
            return index.ids[
                answer.matcher.matches(self._query, index.mask_of(index.places_of(np.array(ids, np.int64))))
            ]

        return set(self._steadily(find).tolist() if self._loose else ids)

    def corrected(self) -> str:
        """The query with its misspelt words put right; empty if it seems to have none."""
        text = self._text
        for clause, word in reversed(self._steadily(lambda answer: list(_corrections(answer.matcher, self.clauses)))):
            letters = clause.text.strip(_AROUND)
            start = clause.start + clause.text.index(letters)
            text = text[:start] + word + text[start + len(letters) :]
        return "" if text == self._text else text

    def _steadily(self, work: Callable[["_Answer"], Result]) -> Result:
        while True:
            try:
                return work(self._answer)
            except Merged:
                self._answer = self._begin()


class _Answer:
    """The matches in one snapshot of the index."""

    def __init__(self, matcher: Matcher, scope: Scope, needed: int | None, loose: bool) -> None:
        self.matcher, self._needed, self._loose = matcher, needed, loose
        self._is_empty = not matcher.query.parts or scope.is_empty
        self.complete, self._in_order = True, False

    @cached_property
    def places(self) -> Places:
        matcher, query = self.matcher, self.matcher.query
        if self._is_empty:
            return np.empty(0, np.intp)
        if self._loose:
            return np.flatnonzero(matcher.in_scope(matcher.with_any_word()))
        phrases = [part for part in query.parts if isinstance(part, Clause) and part.phrase]
        found = matcher.matches(query, matcher.visible, phrases)
        for phrase in phrases:
            found = matcher.index.mask_of(matcher.with_pairs(phrase, found))
        places = np.flatnonzero(matcher.in_scope(found))
        return self._with_phrases(places, phrases) if phrases else places

    def first(self, count: int) -> Places:
        return self.places[:count] if len(self.places) < 2 or self._in_order else self._ranking.first(count)

    @cached_property
    def _ranking(self) -> Ranking:
        return self.matcher.ranked(self.places)

    def _with_phrases(self, places: Places, phrases: list[Clause]) -> Places:
        """Many are checked from the best down, so that the order is the same however far it looks."""
        if len(places) > CHECKED:
            places, self._in_order = self.matcher.ranked(places).first(len(places)), True
        kept = places[:0]
        while len(places) and (self._needed is None or len(kept) < self._needed):
            some, places = places[:CHECKED], places[CHECKED:]
            for phrase in phrases:
                some = self.matcher.with_phrase(phrase, some)
            kept = np.concatenate([kept, some])
        self.complete = not len(places)
        return kept


def _corrections(matcher: Matcher, clauses: list[Clause]) -> Iterator[tuple[Clause, str]]:
    """Only documents within the search's scope count, both for a word being unknown and for the one offered."""

    def count(found: Mask) -> int:
        return int(np.count_nonzero(matcher.in_scope(found)))

    tried = 0
    for clause in clauses:
        word = analyser_for("").normalise(clause.text.strip(_AROUND))
        if (
            not word.isalpha()
            or len(word) < misspellings.SHORTEST
            or clause.field == SUBJECT
            or matcher.is_stop_word(clause)
        ):
            continue
        if tried < _MOST_CORRECTED and (having := count(matcher.with_words(clause, matcher.visible))) <= _RARE:
            tried += 1
            for terms in misspellings.likely_terms(word, clause.readings, matcher.index.terms):
                found = {term: matcher.read([(term, f"{term} ")]).in_field(clause.field) for term in sorted(terms)}
                counts = {term: count(matcher.index.mask_of(own.places)) for term, own in found.items()}
                if max(counts.values(), default=0) > _COMMONER * having:
                    yield clause, max(counts, key=counts.__getitem__).rpartition(" ")[2]
                    break
