"""Flag each document that equals or nearly equals an earlier one.

A document costs the same however large the library is: a few index look-ups, and a few exact comparisons.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Left

from classifier.features import near_duplicates
from classifier.features.near_duplicates import Shingles
from library.models import Action, Dismissal, Document, Priority, Stage, Status, bulk, locked
from library.models.id_lookup import literal
from library.services.base import audit, work

BATCH = 500
# Thousands of documents may share a key, through boilerplate or by being alike. Only the first few are seen.
_MOST_A_KEY = 8
_MOST_COMPARED = 3  # of the earlier documents, and again of the later ones

_DROP_KEYS = "DELETE FROM library_similaritykey WHERE document_id = ANY(%(ids)s) RETURNING key, document_id"
# The documents are locked and their keys dropped, so there is no conflict to pay for checking.
_ADD_KEYS = """
    INSERT INTO library_similaritykey (key, document_id)
    SELECT DISTINCT * FROM unnest(%(keys)s::bigint[], %(owners)s::bigint[]) ORDER BY 1, 2
"""
# A key that few documents have counts for more. BETWEEN keeps the planner on the primary key's order.
_CANDIDATES = """
    SELECT owner, other, crowded FROM (
        SELECT owner, other, min(cardinality(holders)) = %(a_key)s AS crowded, row_number() OVER (
            PARTITION BY owner, other < owner ORDER BY sum(1.0 / cardinality(holders)) DESC, other
        ) AS place
        FROM unnest(%(keys)s::bigint[], %(owners)s::bigint[]) own (key, owner), LATERAL (
            SELECT array_agg(document_id) AS holders FROM (
                SELECT document_id FROM library_similaritykey WHERE key BETWEEN own.key AND own.key
                ORDER BY key, document_id LIMIT %(a_key)s
            ) first
        ) shared, unnest(holders) other
        WHERE other <> owner GROUP BY owner, other
    ) ranked WHERE place <= %(compared)s
"""


@dataclass(frozen=True)
class _Text:
    revision: int
    shingles: Shingles


@dataclass(frozen=True)
class _Match:
    later: int
    earlier: int
    similarity: float

    @property
    def pair(self) -> set[int]:
        return {self.earlier, self.later}


def flag_next_batch(priority: Priority = Priority.AGAIN) -> int:
    """Returns how many documents it took; 0 if none is waiting."""
    with work.claim(Stage.NEAR_DUPLICATES, count=BATCH, priority=priority) as batch:
        if batch.hopeless:
            batch.finish(batch.ids)
        elif batch.ids:
            # Keys are committed before the search, so of two workers with a twin each, one sees the other.
            texts, keys = _index(batch.ids)
            pairs = _candidates(keys)
            others = {other for _owner, other, _crowded in pairs} - texts.keys()
            texts |= _texts(Document.objects.filter(pk__in_array=others))
            _write(batch, texts, _matches(pairs, texts))
        return len(batch.ids)


def look_again(ids: Collection[int]) -> None:
    """Call it for documents that went to the bin or came back."""
    work.request_ids(ids, Stage.NEAR_DUPLICATES)


def flagged(documents: QuerySet[Document]) -> QuerySet[Document]:
    """Those whose pair has neither document in the bin."""
    binned = Document.objects.filter(status=Status.TRASHED, pk=OuterRef("similar_to"))
    return documents.filter(~Exists(binned), similar_to__isnull=False).exclude(status=Status.TRASHED)


@transaction.atomic
def dismiss(documents: QuerySet[Document]) -> int:
    """Take these documents' flags away for good. Returns how many there were."""
    rows = Document.objects.filter(pk__in=documents.values("pk"), similar_to__isnull=False)
    partners = dict(locked(rows.values_list("id", "similar_to")))
    chosen = Document.objects.filter(pk__in_array=partners)
    Dismissal.objects.bulk_create(
        Dismissal(document_id=key, similar_to_id=partners[key], digest=near_duplicates.digest(shingles))
        for key, _revision, shingles in _shingled(chosen)
    )
    if partners:
        audit.record(Action.DISMISS, documents=partners)
    return chosen.update(similar_to=None, similarity=None)


@transaction.atomic
def _index(ids: list[int]) -> tuple[dict[int, _Text], dict[int, list[int]]]:
    """Store these documents' present keys in place of their old keys and flags. The bin has neither."""
    documents = Document.objects.filter(pk__in_array=ids)
    locked(documents.values_list("id"))
    texts = _texts(documents)
    keys = {owner: near_duplicates.keys(text.shingles) for owner, text in texts.items()}
    changed = {owner for key, owner in _execute(_DROP_KEYS, {}, ids=ids) if key not in keys.get(owner, ())}
    _execute(_ADD_KEYS, keys)
    documents.filter(similarity__isnull=False).update(similar_to=None, similarity=None)
    if changed:
        work.request(Document.objects.filter(similar_to__in_array=changed), Stage.NEAR_DUPLICATES)
    return texts, keys


def _candidates(keys: dict[int, list[int]]) -> list[tuple[int, ...]]:
    return _execute(_CANDIDATES, keys, a_key=_MOST_A_KEY, compared=_MOST_COMPARED)


def _shingled(documents: QuerySet[Document]) -> Iterator[tuple[int, int, Shingles]]:
    """A document is compared by its text or, if it is only a catalogue record, by its title and abstract."""
    rows = documents.values_list("id", "revision", "title", "abstract", Left("content__text", near_duplicates.LONGEST))
    for key, revision, title, abstract, text in rows.iterator(chunk_size=100):
        yield key, revision, near_duplicates.shingles(text or f"{title}\n{abstract}")


def _texts(documents: QuerySet[Document]) -> dict[int, _Text]:
    live = documents.filter(trashed_at=None)
    return {key: _Text(revision, shingles) for key, revision, shingles in _shingled(live)}


def _matches(pairs: list[tuple[int, ...]], texts: dict[int, _Text]) -> list[_Match]:
    """The pairs that are near, the closest first and then the earliest."""
    matches = []
    ordered = {(min(owner, other), max(owner, other)): crowded for owner, other, crowded in pairs if other in texts}
    for (earlier, later), crowded in ordered.items():
        one, other = texts[earlier].shingles, texts[later].shingles
        if near_duplicates.are_near(one, other, bool(crowded)):
            matches.append(_Match(later, earlier, near_duplicates.similarity(one, other)))
    return sorted(matches, key=lambda match: (-match.similarity, match.earlier))


@transaction.atomic
def _write(batch: work.Batch, texts: dict[int, _Text], matches: list[_Match]) -> None:
    own = set(batch.ids)
    rows = Document.objects.filter(pk__in_array=own.union(*(match.pair for match in matches)))
    documents = {row.pk: row for row in locked(rows.only("revision", "trashed_at", "similar_to", "similarity"))}
    as_compared = {
        key
        for key, row in documents.items()
        if key in texts and texts[key].revision == row.revision and not row.trashed_at
    }
    # A pair that changed while it was compared stays in the batch, which gives it back to be done again.
    done = batch.finish(own.difference(*(match.pair for match in matches if not match.pair <= as_compared)))

    changed = {}
    for match in _not_dismissed(matches, texts):
        if match.pair <= as_compared and match.pair & done:
            later = documents[match.later]
            if not later.similar_to_id or match.similarity > (later.similarity or 0):
                later.similar_to_id, later.similarity = match.earlier, match.similarity
                changed[later.pk] = later
    bulk.update(list(changed.values()), ["similar_to", "similarity"])


def _not_dismissed(matches: list[_Match], texts: dict[int, _Text]) -> list[_Match]:
    dismissals = list(Dismissal.objects.filter(document__in_array={match.later for match in matches}))
    pairs = {(item.document_id, item.similar_to_id) for item in dismissals}
    unchanged = {
        item.document_id
        for item in dismissals
        if item.digest == near_duplicates.digest(texts[item.document_id].shingles)
    }
    return [match for match in matches if match.later not in unchanged and (match.later, match.earlier) not in pairs]


def _execute(statement: str, keys: dict[int, list[int]], **parameters: Any) -> list[tuple[int, ...]]:
    arrays = {
        "keys": literal(key for own in keys.values() for key in own),
        "owners": literal(owner for owner, own in keys.items() for _key in own),
    }
    with connection.cursor() as cursor:
        cursor.execute(statement, {**arrays, **parameters})
        return cursor.fetchall() if cursor.description else []
