"""The inverted index in PostgreSQL: adding a segment, reading them all as one, and merging them.

A writer only adds rows, in the transaction that files its documents. So writers never wait for each other or for a
merge, and the index is in every backup as the documents are.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from uuid import UUID

import numpy as np
from django.db import connection, transaction
from numpy.typing import NDArray

from classifier.search import postings
from classifier.search.postings import Found, Mask, Page, Postings
from classifier.search.senses import Places
from classifier.search.terms import Span
from library.machine import lock_waits
from library.models import Document, bulk
from library.models.search import SearchPage, SearchSegment, StaleEntry
from library.services.base import locks
from library.services.base.id_arrays import Ids, binary_rows, ids_of

MERGED_AT = 8  # segments of about one size
MOST_POSTINGS = 16_000_000  # in a merge, which holds them in memory three times over
_SMALL = 20_000  # segments with fewer postings count as one size
_STALE_SHARE = 0.05  # a segment with more stale entries is written again

_STATE = """
    SELECT ARRAY(SELECT id FROM library_searchsegment ORDER BY id),
           ARRAY(SELECT token FROM library_searchsegment ORDER BY id),
           (SELECT string_agg(int8send(number), '') FROM library_staleentry)
"""
# The last row counts the segments that are still there.
_PAGES = """
    SELECT segment_id, terms, sizes, {postings} FROM library_searchpage WHERE id = ANY(ARRAY(
        SELECT page.id FROM unnest(%(segments)s::bigint[]) segment,
        unnest(%(lows)s::text[], %(highs)s::text[]) span (low, high), LATERAL (
            SELECT id FROM library_searchpage WHERE segment_id = segment AND first_term < high
            AND last_term BETWEEN low AND coalesce(
                (SELECT last_term FROM library_searchpage WHERE segment_id = segment AND last_term >= high
                 ORDER BY last_term LIMIT 1), high
            ) OFFSET 0
        ) page
    ))
    UNION ALL SELECT -count(*), '', '', '' FROM library_searchsegment WHERE id = ANY(%(segments)s::bigint[])
"""
_COPY = "COPY library_searchpage (segment_id, first_term, last_term, terms, sizes, postings) FROM STDIN BINARY"


class Merged(Exception):
    """A segment was replaced while it was being read. Begin again with `current`."""


class Snapshot:
    """All the segments at one moment. A document's place is its position among theirs, end to end."""

    def __init__(self, segments: dict[int, UUID], stale: bytes, earlier: "Snapshot | None") -> None:
        self.segments, self.stale = segments, stale
        known = {token: earlier.documents_of(key) for key, token in earlier.segments.items()} if earlier else {}
        if missing := [key for key, token in segments.items() if token not in known]:
            rows = binary_rows("SELECT token, documents FROM library_searchsegment WHERE id = ANY(%s)", [missing])
            known |= {token: np.frombuffer(packed, postings.DOCUMENT) for token, packed in rows}
        if not known.keys() >= set(segments.values()):
            raise Merged
        self.documents = np.frombuffer(b"".join(known[token].data for token in segments.values()), postings.DOCUMENT)
        self.bounds: dict[int, slice] = {}
        end = 0
        for key, token in segments.items():
            self.bounds[key] = slice(end, end := end + len(known[token]))
        self.ids: Ids = self.documents["id"].copy()
        self.live: Mask = ~np.isin(self.documents["number"], np.frombuffer(stale, ">i8").astype(np.int64))

    def documents_of(self, segment_id: int) -> NDArray[Any]:
        return self.documents[self.bounds[segment_id]]

    @cached_property
    def lengths(self) -> dict[str, NDArray[np.float32]]:
        return {name: self.documents[name].copy() for name in ("title", "catalogue", "text")}

    @cached_property
    def _places(self) -> NDArray[np.int32]:
        places = np.full(self.ids.max(initial=0) + 2, -1, np.int32)
        places[self.ids[self.live]] = np.flatnonzero(self.live)
        return places

    def places_of(self, ids: Ids) -> Places:
        """Without the documents that it does not hold."""
        places = self._places.take(ids, mode="clip")
        return places[places >= 0].astype(np.intp)

    def mask_of(self, places: Places) -> Mask:
        mask = np.zeros(len(self.ids), np.bool_)
        mask[places] = True
        return mask

    def read(self, spans: Sequence[Span]) -> Found:
        """Stale entries are among them."""
        spans = postings.joined(spans)
        return Found.within(spans, self._pages(spans, "postings"))

    def terms(self, spans: Sequence[Span]) -> Counter[str]:
        """Each with its number of postings. Those of stale and hidden documents are among them."""
        counts, spans = Counter[str](), postings.joined(spans)
        for _first, page in self._pages(spans, "''::bytea"):
            terms, sizes = page.terms.split("\n"), np.frombuffer(page.sizes, "<u4").tolist()
            for start, end in postings.runs_within(terms, spans):
                for place in range(start, end):
                    counts[terms[place]] += sizes[place]
        return counts

    def _pages(self, spans: Sequence[Span], column: str) -> list[tuple[int, Page]]:
        lows, highs = ([span[side] for span in spans] for side in (0, 1))
        parameters = {"segments": list(self.segments), "lows": lows, "highs": highs}
        rows = binary_rows(_PAGES.format(postings=column), parameters)
        if min(row[0] for row in rows) != -len(self.segments):
            raise Merged
        return [(self.bounds[key].start, Page(*page)) for key, *page in rows if key > 0]


_latest: Snapshot | None = None
_tidy: Snapshot | None = None  # in which there was nothing to merge


def current() -> Snapshot:
    """It costs one small query, unless the index has changed."""
    global _latest
    while True:
        [(ids, tokens, stale)] = binary_rows(_STATE)
        segments, known = dict(zip(ids, tokens, strict=True)), _latest
        if known and (known.segments, known.stale) == (segments, stale or b""):
            return known
        try:
            _latest = known = Snapshot(segments, stale or b"", known)
        except Merged:
            continue
        return known


def add(parts: Sequence[tuple[Postings, Mask]], documents: NDArray[Any]) -> Ids:
    """A segment of new entries: the `documents` that the masks keep. Returns the entries' numbers."""
    [key] = bulk.reserve_ids(SearchSegment, 1)
    documents["number"] = key * postings.MOST_DOCUMENTS + np.arange(len(documents))
    _store(key, parts, documents)
    return documents["number"]


def _store(key: int, parts: Sequence[tuple[Postings, Mask]], documents: NDArray[Any]) -> None:
    whole = parts[0][0] if len(parts) == 1 and parts[0][1].all() else postings.merged(parts)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(
            "INSERT INTO library_searchsegment (id, token, document_count, posting_count, documents) "
            "VALUES (%s, gen_random_uuid(), %s, %s, %s)",
            [key, len(documents), len(whole.postings), documents.tobytes()],
        )
        with cursor.copy(_COPY) as copy:
            copy.set_types(["int8", "text", "text", "text", "bytea", "bytea"])
            for page in whole.pages():
                copy.write_row((key, page.terms.partition("\n")[0], page.terms.rpartition("\n")[2], *page))


@transaction.atomic
def merge_next() -> bool:
    """Do one merge, if one is due and no other process is at it."""
    global _tidy
    if not locks.try_to_take(locks.Lock.SEARCH_MERGE) or (index := current()) is _tidy:
        return False
    if not (chosen := _due(index)):
        _tidy = index
        return False
    select = "SELECT terms, sizes, postings FROM library_searchpage WHERE segment_id = %s ORDER BY last_term"
    parts = [
        (Postings.of([Page(*row) for row in binary_rows(select, [key])]), index.live[index.bounds[key]])
        for key in chosen
    ]
    documents = np.concatenate([index.documents_of(key) for key in chosen])
    kept = np.concatenate([live for _part, live in parts])
    if kept.any():
        _store(bulk.reserve_ids(SearchSegment, 1)[0], parts, documents[kept])
    SearchPage.objects.filter(segment__in=chosen).delete()
    SearchSegment.objects.filter(pk__in=chosen).only("id").delete()
    StaleEntry.objects.filter(number__in_array=documents["number"][~kept].tolist()).delete()
    return True


def drop_purged() -> None:
    """Rewrite the segments with words of purged documents, or wait for the process that does, unless it is stuck."""
    seen, since = None, 0.0
    while _with_purged(index := current()):
        if index is not seen:
            seen, since = index, time.monotonic()
        if not merge_next():
            if time.monotonic() - since > lock_waits.USUAL_SECONDS:
                return
            time.sleep(0.2)


def _due(index: Snapshot) -> list[int]:
    """Many segments of one size; or one that holds many stale entries, or any word of a purged document."""
    tiers = defaultdict(list)
    rows = SearchSegment.objects.filter(pk__in=index.segments).order_by("posting_count")
    for key, count, size in rows.values_list("id", "document_count", "posting_count"):
        if 2 * count <= postings.MOST_DOCUMENTS and 2 * size <= MOST_POSTINGS:
            tiers[int(math.log(max(size / _SMALL, 1), MERGED_AT))].append((key, count, size))
    for _tier, own in sorted(tiers.items()):
        keys, counts, sizes = np.array(own).T
        fits = (counts.cumsum() <= postings.MOST_DOCUMENTS) & (sizes.cumsum() <= MOST_POSTINGS)
        if len(own) >= MERGED_AT or not fits.all():
            return keys[fits].tolist()
    worn = [key for key, bounds in index.bounds.items() if 1 - index.live[bounds].mean() > _STALE_SHARE]
    return (_with_purged(index) or worn)[:1]


def _with_purged(index: Snapshot) -> list[int]:
    stale = index.ids[~index.live]
    held = ids_of(Document.objects.filter(pk__in_array=stale.tolist()))
    purged = np.isin(index.ids, np.setdiff1d(stale, held))
    return [key for key, bounds in index.bounds.items() if purged[bounds].any()]
