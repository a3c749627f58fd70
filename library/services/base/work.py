"""Work on documents: rows that workers claim in batches, under a lease. Messages only say that there are some."""

import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import Error, connection
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from library.machine.broker import Queue, wake
from library.models import MAIN, Document, Priority, Stage, Work
from library.services.base.errors import OUTAGES
from library.services.base.leases import LEASE, renewing

# A document that was in this many batches that crashed gets a batch of its own, in case it is the cause.
ALONE_AFTER = 2
MAX_ATTEMPTS = 6

_REQUEST = """
    INSERT INTO library_work (document_id, stage, priority, schemes, size, attempts)
    SELECT id, %s, %s, %s::bigint[], size, 0 FROM ({documents}) chosen (id, size) ORDER BY id
    ON CONFLICT (document_id, stage) DO UPDATE
    SET priority = LEAST(library_work.priority, excluded.priority), size = excluded.size,
        schemes = ARRAY(SELECT DISTINCT unnest(library_work.schemes || excluded.schemes)),
        attempts = 0, lease = NULL, lease_until = NULL
"""
_CLAIM = """
    WITH free AS (
        SELECT id, priority, document_id, size, attempts FROM library_work
        WHERE stage = %(stage)s AND priority <= %(priority)s AND (lease_until IS NULL OR lease_until < now())
        ORDER BY priority, document_id LIMIT %(count)s FOR UPDATE SKIP LOCKED
    ), queue AS (
        SELECT id, row_number() OVER ahead AS place, sum(size) OVER ahead AS size,
               max(attempts) OVER ahead AS attempts, priority = min(priority) OVER ahead AS as_urgent
        FROM free WINDOW ahead AS (ORDER BY priority, document_id)
    )
    UPDATE library_work SET lease = %(lease)s, lease_until = now() + %(duration)s, attempts = attempts + 1
    WHERE id = ANY(ARRAY(
        SELECT id FROM queue WHERE place = 1 OR (as_urgent AND size <= %(size)s AND attempts < %(alone)s)
    ))
    RETURNING document_id, attempts, schemes
"""


def request(
    documents: QuerySet[Document], stage: Stage, priority: Priority = Priority.BULK, scheme_id: int | None = MAIN
) -> int:
    """Ask for a stage to be done, or done again: a worker that is at it now loses its lease.

    Filing decides anew in the scheme that is named, and only there may it change what a model has archived.
    """
    schemes = [scheme_id] if scheme_id and stage == Stage.FILING else []
    try:
        chosen, parameters = documents.order_by().values_list("id", "size").query.sql_with_params()
    except EmptyResultSet:
        return 0
    with connection.cursor() as cursor:
        cursor.execute(_REQUEST.format(documents=chosen), [stage.value, priority.value, schemes, *parameters])
        count: int = cursor.rowcount
    if count:
        wake(_queue_of(stage, priority))
    return count


def request_ids(ids: Collection[int], stage: Stage, priority: Priority = Priority.BULK) -> None:
    """For documents that are new or have changed. Filing then decides in every scheme where they have no label."""
    if ids:
        request(Document.objects.filter(pk__in_array=ids), stage, priority, None)


def _queue_of(stage: Stage, priority: Priority) -> Queue:
    if stage != Stage.FILING:
        return Queue.KEYWORDS
    return Queue.UPLOADS if priority == Priority.EXPRESS else Queue.FILING


@dataclass(frozen=True)
class Batch:
    stage: Stage
    lease: uuid.UUID
    ids: list[int]
    # True if workers have died on its one document too often. The document must fail without another try.
    hopeless: bool
    schemes: dict[int, list[int]]  # each document's `Work.schemes`

    def finish(self, ids: Collection[int]) -> set[int]:
        """End the work on those of `ids` that are still this batch's, and return them.

        Call it in the transaction that writes the results, and write only theirs.
        """
        held = self._rows().filter(document_id__in_array=ids).order_by("document_id").select_for_update()
        finished = set(held.values_list("document_id", flat=True))
        self._rows().filter(document_id__in_array=finished).delete()
        return finished

    def postpone(self, ids: Collection[int]) -> None:
        """Leave documents that turn out to be slow to the workers for bulk work."""
        if ids:
            self._rows().filter(document_id__in_array=ids).update(priority=Priority.SOON)
            self._free(self._rows().filter(document_id__in_array=ids))
            wake(_queue_of(self.stage, Priority.SOON))

    def _rows(self) -> QuerySet[Work]:
        return Work.objects.filter(document_id__in_array=self.ids, stage=self.stage, lease=self.lease)

    def _free(self, rows: QuerySet[Work]) -> None:
        rows.update(lease=None, lease_until=None, attempts=F("attempts") - 1)

    def _renew(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                "UPDATE library_work SET lease_until = now() + %s WHERE id IN (SELECT id FROM library_work "
                "WHERE document_id = ANY(%s) AND lease = %s FOR UPDATE SKIP LOCKED)",
                [LEASE, self.ids, self.lease],  # type: ignore[list-item]
            )


@contextmanager
def claim(stage: Stage, *, count: int, size: int = 4_000_000, priority: Priority = Priority.AGAIN) -> Iterator[Batch]:
    """Lease up to `count` documents, of about `size` bytes in all, that are at least as urgent as `priority`.

    What the block does not finish is given back. If the block fails, its documents wait until the lease ends.
    """
    lease = uuid.uuid4()
    limits: dict[str, Any] = {
        "duration": LEASE,
        "count": count,
        "size": size,
        "priority": priority.value,
        "alone": ALONE_AFTER,
    }
    with connection.cursor() as cursor:
        cursor.execute(_CLAIM, {"stage": stage.value, "lease": lease, **limits})
        rows = sorted(cursor.fetchall())
    batch = Batch(
        stage,
        lease,
        ids=[row[0] for row in rows],
        hopeless=any(row[1] > MAX_ATTEMPTS for row in rows),
        schemes={row[0]: row[2] for row in rows},
    )
    if not rows:
        yield batch
        return
    try:
        with renewing(batch._renew):
            yield batch
    except OUTAGES:
        with suppress(Error):
            batch._rows().update(attempts=F("attempts") - 1, lease_until=Now() + LEASE / 6)
        raise
    batch._free(batch._rows())
