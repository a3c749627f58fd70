"""Which queues have work that no worker is at. The schedule asks every few seconds, so it is one small statement."""

from django.db import connection

from library.machine.broker import Queue
from library.models import UNFINISHED, Priority, Stage

_STATE = """
    SELECT
        ARRAY(SELECT DISTINCT queue FROM library_job WHERE status = ANY(%(unfinished)s) AND {free}),
        ARRAY(
            SELECT (SELECT priority FROM library_work WHERE stage = own AND {free} ORDER BY priority LIMIT 1)
            FROM unnest(%(stages)s::text[]) own
        ),
        (SELECT document_id FROM library_searchentry WHERE outdated ORDER BY document_id LIMIT 1),
        ARRAY[(SELECT max(id) FROM library_searchsegment), (SELECT max(id) FROM library_staleentry)],
        ARRAY(SELECT id FROM library_trainedmodel WHERE active ORDER BY id)
""".format(free="(lease_until IS NULL OR lease_until < now())")
_STAGES = [Stage.FILING.value, Stage.NEAR_DUPLICATES.value, Stage.KEYWORDS.value]


class Lookout:
    """Two kinds of work have no rows: merging the search index, and loading a new model. Each is told of once."""

    def __init__(self) -> None:
        self._seen: dict[Queue, object] = {}

    def queues_with_work(self) -> set[Queue]:
        with connection.cursor() as cursor:
            cursor.execute(_STATE, {"unfinished": [status.value for status in UNFINISHED], "stages": _STAGES})
            of_jobs, (filing, *later), outdated, index, models = cursor.fetchone()
        has_rows = {
            Queue.UPLOADS: filing == Priority.EXPRESS,
            Queue.FILING: filing is not None,
            Queue.KEYWORDS: any(found is not None for found in (*later, outdated)),
        }
        before, self._seen = self._seen, {Queue.KEYWORDS: index, Queue.UPLOADS: models}
        return {
            queue
            for queue in Queue
            if queue in of_jobs or has_rows.get(queue) or before.get(queue) != self._seen.get(queue)
        }
