"""Which documents have changed since a process last looked, by the log `DocumentChange`.

Transactions commit in any order, so a look is remembered as PostgreSQL's snapshot: it says whose changes were seen.
"""

import threading
from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from django.db import connection

if TYPE_CHECKING:
    from library.services.base.id_arrays import Ids

Known = TypeVar("Known")

KEPT = timedelta(minutes=10)  # the web server looks far more often; any other process then reads all again
_MOST_CHANGED = 300_000  # beyond these, reading all is quicker

# After a restore, a crash or a change of server, the log does not tell what differs.
_SINCE = f"""
    SELECT pg_postmaster_start_time() || ' ' || pg_relation_filepath('library_document'), pg_current_snapshot()::text,
           pg_current_xact_id_if_assigned() IS NOT NULL,
           bool_or(documents IS NULL) OR sum(length(documents)) > {8 * _MOST_CHANGED}, string_agg(documents, '')
    FROM library_documentchange WHERE transaction >= pg_snapshot_xmin(%(seen)s::pg_snapshot)::text::bigint
    AND (documents IS NULL OR NOT pg_visible_in_snapshot(transaction::text::xid8, %(seen)s::pg_snapshot))
"""
# Only what every look from now on has seen. Rows of the future came with a dump of another server.
_PRUNE = """
    WITH now AS (
        SELECT pg_snapshot_xmin(seen)::text::bigint AS oldest, pg_snapshot_xmax(seen)::text::bigint AS next,
               pg_current_xact_id_if_assigned()::text::bigint AS own
        FROM pg_current_snapshot() seen
    ), due AS (
        SELECT max(transaction) AS last FROM library_documentchange, now
        WHERE documents IS NOT NULL AND transaction < oldest AND created_at < now() - %s
    ), gone AS (
        DELETE FROM library_documentchange USING now, due
        WHERE transaction <= last OR (transaction >= next AND transaction IS DISTINCT FROM own)
    ) INSERT INTO library_documentchange (transaction, created_at) SELECT last, now() FROM due WHERE last IS NOT NULL
"""


class Moment(NamedTuple):
    table: str
    snapshot: str


def since(then: Moment | None) -> tuple[Moment | None, bytes | None]:
    """This moment, and the ids of the changed documents at eight bytes each, or None if any may have changed.

    A transaction that has written gets no moment to remember, since it may yet be rolled back.
    """
    with connection.cursor() as cursor:
        cursor.execute(_SINCE, {"seen": then and then.snapshot})
        table, snapshot, has_written, is_unknown, ids = cursor.fetchone()
    is_known = then and then.table == table and not is_unknown
    return None if has_written else Moment(table, snapshot), bytes(ids or b"") if is_known else None


class Followed(Generic[Known]):
    """What a process knows of all documents. It is read whole once, and from then on only for those that changed."""

    def __init__(self, read_all: Callable[[], Known], updated: Callable[[Known, "Ids"], Known]) -> None:
        self._read_all, self._updated = read_all, updated
        self._latest: tuple[Moment, Known] | None = None
        self._reading = threading.Lock()  # a large library takes seconds, which requests that come together spend once

    def current(self) -> Known:
        """As this connection sees the library now. It costs one small query, and reading the documents that changed."""
        import numpy as np  # which the schedule does without

        with self._reading:
            now, changed = since(self._latest[0] if self._latest else None)
            if changed is None or self._latest is None:
                known = self._read_all()
            elif changed:
                known = self._updated(self._latest[1], np.unique(np.frombuffer(changed, ">i8").astype(np.int64)))
            else:
                known = self._latest[1]
            if now:
                self._latest = now, known
            return known


def prune() -> None:
    """A duty. One row without documents takes the place of the old ones, and says up to where they went."""
    with connection.cursor() as cursor:
        cursor.execute(_PRUNE, [KEPT])  # type: ignore[list-item]
