"""Queueing the documents that the library holds for filing in one scheme. New uploads and imports go before them."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from library.machine.broker import Queue
from library.models import MAIN, UNFINISHED, Document, Filing, Job, Priority, Processing, Stage
from library.services.base import jobs, work

KIND = "decide_again"
BATCH = 5000


def place_all(scheme_id: int) -> None:
    """Give a placement to each document that has none in a further scheme.

    A job does it, which starts after the scheme is committed, and so finds those that arrived in the meantime too.
    """
    if _unplaced(scheme_id).exists():
        jobs.submit(KIND, jobs.scheme_argument(scheme_id))


def in_review(language: str, scheme_id: int = MAIN) -> None:
    """Score again what waits for review. Filing waits for the caller's lock, so a job queues any later batches."""
    ids = _request_batch(_waiting(language, scheme_id), scheme_id, 0)
    if len(ids) == BATCH:
        jobs.submit(KIND, {"language": language, "after": ids[-1], **jobs.scheme_argument(scheme_id)})


def run_waiting_jobs() -> None:
    """For a command, where there are no workers."""
    while jobs.run_next_job(
        Queue.JOBS, list(Job.objects.filter(kind=KIND, status__in=UNFINISHED).values_list("pk", flat=True))
    ):
        pass


def run(run: jobs.Run, language: str = "", after: int = 0, scheme_id: int = MAIN) -> dict[str, Any]:
    documents = _waiting(language, scheme_id) if language else _unplaced(scheme_id)
    total, queued = documents.filter(pk__gt=after).count(), 0
    while ids := _request_batch(documents, scheme_id, after):
        after, queued = ids[-1], queued + len(ids)
        run.progress(queued / max(total, queued))
    return {"documents": queued}


def _unplaced(scheme_id: int) -> QuerySet[Document]:
    """Those in the bin too, which may be restored. One that could not be read is placed once it can be."""
    return Document.objects.in_scheme(scheme_id).filter(Q(its_filing=None)).exclude(processing=Processing.FAILED)


def _waiting(language: str, scheme_id: int) -> QuerySet[Document]:
    return Document.objects.live().in_scheme(scheme_id).filter(Q(its_filing=Filing.REVIEW), language=language)


@transaction.atomic
def _request_batch(documents: QuerySet[Document], scheme_id: int, after: int) -> list[int]:
    ids = list(documents.filter(pk__gt=after).order_by("id").values_list("id", flat=True)[:BATCH])
    work.request(documents.filter(pk__in_array=ids), Stage.FILING, Priority.AGAIN, scheme_id)
    return ids
