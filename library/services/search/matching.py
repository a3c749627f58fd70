"""Which documents meet a query's conditions, in one snapshot of the index.

A set of documents is a mask over the snapshot's places. So conditions combine cheaply, and counts are exact.
"""

from collections.abc import Hashable, Sequence
from functools import cache, cached_property, partial

import numpy as np
from django.db.models import QuerySet

from classifier.search import ranking
from classifier.search.postings import Found, Mask
from classifier.search.query import SUBJECT, All, Clause, Condition, Either, Not, Years, wanted
from classifier.search.ranking import Ranking
from classifier.search.senses import Asked, Lengths, Places, Sense, asked_in, senses_of
from classifier.search.terms import Span, beginning_with
from library.models import Document, Status
from library.services.base.id_arrays import ids_of
from library.services.documents.keyword_forms import with_keyword
from library.services.search import search_entries, search_segments
from library.services.search.scope import Scope
from library.services.search.search_subjects import Mention, Subjects

# What a document gains, as a share of the most that a word as rare could give it.
WHOLE_NAME, PART_OF_NAME, KEYWORD, IDENTIFIER = 0.8, 0.4, 0.5, 2.0
_OPENED_FOR_STOP_WORD = 200  # looking into so many documents is quicker than reading which of all have it


class Matcher:
    """Its methods raise `search_segments.Merged` if the snapshot has gone."""

    def __init__(self, query: All, scope: Scope, subjects: Subjects, languages: Sequence[str]) -> None:
        self.query, self.index, self._scope, self._subjects = query, search_segments.current(), scope, subjects
        self._is_staff = scope.visible.is_staff
        self._mentions = subjects.mentions(query)
        self._words_of = cache(partial(asked_in, languages=languages))
        self._read_before: dict[Hashable, tuple[Mask, list[Sense]]] = {}
        self._shortcuts_of = cache(self._shortcuts)
        self._words = [word for clause in wanted(query) if clause.field != SUBJECT for word in self._words_of(clause)]
        self._stop_words = ranking.stop_words_of(self._words)

    def matches(self, condition: Condition, within: Mask, unchecked: Sequence[Clause] = ()) -> Mask:
        """The `unchecked` phrases need only have their words."""
        if not within.any():
            return within
        match condition:
            case Clause():
                found = self.with_words(condition, within)
                if condition.phrase and condition not in unchecked:
                    return self.index.mask_of(self.with_phrase(condition, self.with_pairs(condition, found)))
                return found
            case Years(first, last):
                years = [f"{year:04}" for year in range(first, last + 1)]
                return within & self._by_place(self._scope.census.where(status=Status.values, year=years))
            case Not(part):
                return within & ~self.matches(part, within)
            case Either(parts):
                return np.logical_or.reduce([self.matches(part, within) for part in parts])
            case All(parts):
                for part in sorted(parts, key=self._cost):
                    within = self.matches(part, within, unchecked)
                return within

    def with_any_word(self) -> Mask:
        """What the query rules out, and the years that it names, still hold."""
        if not (clauses := wanted(self.query)):
            return self.matches(self.query, self.visible)
        found = np.zeros_like(self.index.live)
        for word in set(self._words) - self._stop_words:
            found |= self._looked_up(word)[0]
        for clause in clauses:
            for places, _worth in self._shortcuts_of(clause):
                found[places] = True
        return self.matches(All(tuple(part for part in self.query.parts if not wanted(part))), found)

    def with_words(self, clause: Clause, within: Mask) -> Mask:
        found = within & (clause.field != SUBJECT)
        for word in self._words_of(clause):
            if not found.any():
                break
            if word in self._stop_words and len(places := np.flatnonzero(found)) <= _OPENED_FOR_STOP_WORD:
                found[places] = self._entries(places).have(
                    [[form] for forms in word.readings.values() for form in forms]
                )
            else:
                found &= self._looked_up(word)[0]
        return found | within & self._met_otherwise(clause)

    def with_pairs(self, phrase: Clause, found: Mask) -> Places:
        places = np.flatnonzero(found)
        paired = search_entries.with_pairs(phrase, self.index.ids[places], len(self.index.ids))
        return places[self._met_otherwise(phrase)[places] | paired]

    def with_phrase(self, phrase: Clause, places: Places) -> Places:
        has_it = self._entries(places).have(search_entries.runs_of(phrase))
        return places[has_it | self._met_otherwise(phrase)[places]]

    def in_scope(self, found: Mask) -> Mask:
        found, rest = found & self._among, self._scope.rest
        if rest is None:
            return found
        if np.count_nonzero(found) > search_entries.LOOKED_UP:
            return found & self._by_place(self._scope.mask)
        return self.index.mask_of(self._places_of(rest.filter(pk__in_array=self.index.ids[found].tolist())))

    def ranked(self, places: Places) -> Ranking:
        base, documents = np.zeros(len(self.index.ids), np.float32), int(np.count_nonzero(self.visible))
        for clause in wanted(self.query):
            for own, worth in self._shortcuts_of(clause):
                base[own] += worth * ranking.rarity(len(own), documents)
        words = [(word, [] if word in self._stop_words else self._looked_up(word)[1]) for word in self._words]
        return Ranking(words, places, base, self.index.ids, documents, lambda own: self._entries(own).beginnings())

    def read(self, spans: Sequence[Span]) -> Found:
        found = self.index.read(spans)
        found = found if self.visible.all() else found.where(self.visible.take(found.places))
        if self._is_staff:
            return found
        return found.censored(self._text_hidden, has_account=self._scope.visible.has_account)

    def is_stop_word(self, clause: Clause) -> bool:
        return self._stop_words.issuperset(self._words_of(clause))

    def _entries(self, places: Places) -> search_entries.Entries:
        return search_entries.Entries(self.index.ids[places], None if self._is_staff else self._text_hidden[places])

    def _looked_up(self, word: Asked) -> tuple[Mask, list[Sense]]:
        is_ranked = word in self._words and word not in self._stop_words
        if (key := (word.likeness, is_ranked)) not in self._read_before:
            found = self.read(list(word.spans(related=is_ranked)))
            places, senses = senses_of(word, found, self._lengths if is_ranked else None)
            self._read_before[key] = self.index.mask_of(places), senses
        return self._read_before[key]

    def _shortcuts(self, clause: Clause) -> list[tuple[Places, float]]:
        """Documents that meet a clause without having its words, and what each way is worth."""
        found = [self._filed(mention) for mention in self._mentions if clause in mention.clauses]
        if clause.field == "keyword":
            places = self._places_of(with_keyword(Document.objects.all(), clause.text))
            found.append((places[~self._text_hidden[places]], KEYWORD))
        elif not clause.field and not self.is_stop_word(clause):
            found.append((self.read([beginning_with(clause.identifier)]).places, IDENTIFIER))
        return [(places[self.visible[places]], worth) for places, worth in found]

    def _filed(self, mention: Mention) -> tuple[Places, float]:
        census = self._scope.census
        places = self.index.places_of(np.flatnonzero(census.mask_of(census.under(self._subjects.within(mention)))))
        return places, (WHOLE_NAME if mention.whole else PART_OF_NAME) / len(mention.clauses) ** 0.5

    def _met_otherwise(self, clause: Clause) -> Mask:
        return self.index.mask_of(
            np.concatenate([np.empty(0, np.intp), *(own for own, _ in self._shortcuts_of(clause))])
        )

    def _cost(self, part: Condition) -> int:
        """Telling words come first. They often leave nothing for the slower conditions to look at."""
        if not isinstance(part, Clause):
            return 2
        return 3 if part.phrase else int(self.is_stop_word(part))

    def _by_place(self, by_id: Mask) -> Mask:
        return self.index.live & by_id.take(self.index.ids, mode="clip")

    def _places_of(self, documents: QuerySet[Document]) -> Places:
        return self.index.places_of(ids_of(documents))

    @cached_property
    def visible(self) -> Mask:
        """Nothing else is read, so that no hidden document sways even the order of the others."""
        return self.index.live if self._is_staff else self._by_place(self._scope.seen)

    @cached_property
    def _among(self) -> Mask:
        return self._by_place(self._scope.among)

    @cached_property
    def _text_hidden(self) -> Mask:
        hidden = self._scope.visible.text_hidden()
        return self.index.mask_of(self._places_of(Document.objects.none() if hidden is None else hidden))

    @cached_property
    def _lengths(self) -> Lengths:
        return Lengths(self.index.lengths, self.visible, self.visible & ~self._text_hidden)
