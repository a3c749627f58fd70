"""Finding the documents that answer a query, and putting them in order.

The index gives the id of every match, which is cheap, so counts are exact and every page can be reached. What is slow
is opening an entry, so that is done for a bounded number of them: to rank them, and to check a phrase.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from django.db import connection, transaction
from django.db.models import QuerySet
from numpy.typing import NDArray

from classifier.search import pairs, ranking
from classifier.search.query import Clause, as_sequence, parse
from classifier.search.terms import in_field
from library.models import Document
from library.models.id_lookup import literal
from library.services.base.id_arrays import Ids, binary_rows, ids_of, selected
from library.services.documents import document_counts

RANKED = 1000  # the matches that are scored; those after them stay newest first
WORDS_RANKED = 3000  # of each
CHECKED = 10_000  # entries opened at a time to look for a phrase
_LOOKED_UP = 10_000  # beyond so many matches, listing all that pass the filters is quicker than looking each up
_PROMINENT = ("title", "author")
# What is put into these statements holds only numbers and hex digits, never a user's text.
_ENTRIES = "SELECT document_id FROM library_searchentry WHERE {}"
_BEGINNINGS = f"""
    SELECT document_id, substr(sequence, 1, {4 * WORDS_RANKED}), substr(spellings, 1, {WORDS_RANKED})
    FROM library_searchentry WHERE {{}}
"""
_PAIRS = "SELECT document_id FROM library_wordpairs WHERE {}"
# `|| ''` and OFFSET have each sequence fetched once, rather than once for each language that is tried on it.
_OPENED = """
    SELECT document_id FROM (
        SELECT document_id, terms, sequence || '' AS sequence FROM library_searchentry
        WHERE {chosen} OFFSET 0
    ) opened WHERE {condition}
"""


class Search:
    """The matches among `documents`: exact accents first, then by title or author, then by how well they answer.

    With a phrase, it stops looking once it has `needed` of them. `complete` then says whether there may be more.
    `left_out` holds all the other documents, if they are quicker to list.
    """

    def __init__(
        self,
        query: str,
        documents: QuerySet[Document],
        needed: int | None = None,
        left_out: QuerySet[Document] | None = None,
    ) -> None:
        self.clauses = parse(query, document_counts.languages())
        self.ids: Ids = np.empty(0, np.int64)
        self.complete = True
        self._head = RANKED
        if not self.clauses or documents.query.is_empty():
            return
        phrases = [clause for clause in self.clauses if clause.phrase]
        found = _looked_up(_condition(self.clauses, False, ()))
        if phrases and len(found):
            found = _with_pairs(found, phrases)
        found = np.sort(_filtered(found, documents, left_out))[::-1]
        if not phrases:
            self.ids = self._by_tier(found)
        elif len(found) > CHECKED:
            self.ids = self._with_phrases(self._by_tier(found), phrases, needed)
        else:
            # The index would go through all that have the words, and a phrase may leave very few of those.
            found = _with(phrases, found)
            self.ids = self._by_tier(found, opening=len(found) <= RANKED)

    def page(self, start: int, stop: int) -> list[int]:
        head = self._ranked[start:stop].tolist() if start < self._head else []
        return [*head, *self.ids[max(start, self._head) : stop].tolist()]

    def _by_tier(self, ids: Ids, opening: bool = False) -> Ids:
        if len(ids) < 2:
            return ids
        self._exact = _looked_up(_condition(self.clauses, True, ()), ids if opening else None)
        self._prominent = _looked_up(_condition(self.clauses, False, _PROMINENT), ids if opening else None)
        return ids[np.argsort(self._tiers(ids), kind="stable")]

    def _tiers(self, ids: Ids) -> NDArray[np.int8]:
        return (2 * ~np.isin(ids, self._exact) + ~np.isin(ids, self._prominent)).astype(np.int8)

    @cached_property
    def _ranked(self) -> Ids:
        head = self.ids[: self._head]
        if len(head) < 2:
            return head
        rows = binary_rows(_BEGINNINGS.format(_has_id(head)))
        if len(rows) < len(head):  # some were deleted this instant
            return head
        keys, sequences, spellings = zip(*rows, strict=True)
        ids = np.array(keys)
        return ids[np.lexsort((-ids, -ranking.scores(sequences, spellings, self.clauses), self._tiers(ids)))]

    def _with_phrases(self, candidates: Ids, phrases: Sequence[Clause], needed: int | None) -> Ids:
        kept, left = _with(phrases, candidates[:CHECKED]), candidates[CHECKED:]
        self._head = min(RANKED, len(kept))  # so that the order is the same however far it looks
        while len(left) and (needed is None or len(kept) < needed):
            kept, left = np.concatenate([kept, _with(phrases, left[:CHECKED])]), left[CHECKED:]
        self.complete = not len(left)
        return kept


def _with(phrases: Sequence[Clause], ids: Ids) -> Ids:
    return ids[np.isin(ids, _looked_up(" AND ".join(map(_phrase_condition, phrases)), ids))]


def _looked_up(condition: str, opened: Ids | None = None) -> Ids:
    """The entries that meet a condition: from the index, or by opening the given ones."""
    if opened is not None:
        return selected(_OPENED.format(chosen=_has_id(opened), condition=condition))
    with transaction.atomic(), connection.cursor() as cursor:
        # The planner takes the table for small, not knowing that each row's terms would have to be fetched.
        cursor.execute("SET LOCAL enable_seqscan = off")
        found = selected(_ENTRIES.format(condition))
        cursor.execute("SET LOCAL enable_seqscan TO DEFAULT")
    return found


def _has_id(ids: Ids) -> str:
    return f"document_id = ANY('{literal(ids.tolist())}'::bigint[])"


def _condition(clauses: Sequence[Clause], exact: bool, fields: Sequence[str]) -> str:
    return " AND ".join(
        f"({_clause_condition(clause, exact, [clause.field] if clause.field else fields or [''])})"
        for clause in clauses
    )


def _clause_condition(clause: Clause, exact: bool, fields: Sequence[str]) -> str:
    # A term belongs to one language, so the readings of one word can share a look-up.
    single = [] if clause.field else [clause.identifier]
    several = []
    for words in clause.readings.values():
        terms = [
            [
                in_field(term, field)
                for form in forms
                for term in ([form.exact] if exact else [form.key, form.accented])
                for field in fields
            ]
            for forms in words
        ]
        if len(terms) == 1:
            single += terms[0]
        else:
            several.append(" AND ".join(map(_has_any, terms)))
    return " OR ".join([*several, *([_has_any(single)] if single else [])])


def _has_any(terms: Iterable[int]) -> str:
    return f"terms && '{literal(terms)}'::bigint[]"


def _phrase_condition(clause: Clause) -> str:
    found = [f"position('\\x{as_sequence(words).hex()}'::bytea IN sequence) > 0" for words in clause.readings.values()]
    if clause.has_digit:
        found.append(_has_any([clause.identifier]))
    return f"({' OR '.join(found)})"


def _with_pairs(ids: Ids, phrases: Sequence[Clause]) -> Ids:
    """Without most of those in which the phrases' words are not neighbours."""
    conditions = [_pairs_condition(clause) for clause in phrases]
    if len(ids) <= _LOOKED_UP:
        conditions.append(_has_id(ids))
    return ids[np.isin(ids, selected(_PAIRS.format(" AND ".join(conditions))))]


def _pairs_condition(clause: Clause) -> str:
    readings = []
    for words in clause.readings.values():
        places = pairs.places(np.frombuffer(as_sequence(words), "<u4")).ravel().tolist()
        readings.append(" AND ".join(f"get_bit(bits, {place} & (8 * length(bits) - 1)) = 1" for place in places))
    # An identifier in quotes is in no sequence, so no filter can speak against it.
    if clause.has_digit:
        readings.append(_has_id(_looked_up(_has_any([clause.identifier]))))
    return f"({' OR '.join(reading or 'true' for reading in readings)})"


def _filtered(ids: Ids, documents: QuerySet[Document], left_out: QuerySet[Document] | None) -> Ids:
    if len(ids) <= _LOOKED_UP:
        return ids[np.isin(ids, ids_of(documents.filter(pk__in_array=ids.tolist())))]
    return ids[np.isin(ids, ids_of(documents)) if left_out is None else ~np.isin(ids, ids_of(left_out))]
