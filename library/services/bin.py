"""The bin. A document in it keeps everything, but takes no part in search, training, profiles or exports."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from library.models import Action, Document, Filing, Hold, ImportRow, Job, Status, Version, Work
from library.models.documents import DocumentQuerySet
from library.services import audit, import_topics, jobs, near_duplicates, originals
from library.services.labels import labels_changed, locked

BATCH = 500


def contents() -> DocumentQuerySet:
    return Document.objects.filter(status=Status.TRASHED)


def trash(documents: QuerySet[Document]) -> int:
    return _move(documents.filter(trashed_at=None), timezone.now())


@transaction.atomic
def restore(documents: QuerySet[Document]) -> int:
    import_topics.bring_back(documents.exclude(trashed_at=None))
    return _move(documents.exclude(trashed_at=None), None)


@transaction.atomic
def _move(documents: QuerySet[Document], trashed_at: datetime | None) -> int:
    moved = locked(documents.only("language", "filing"))
    if not (ids := [document.pk for document in moved]):
        return 0
    Document.objects.filter(pk__in=ids).update(trashed_at=trashed_at, revision=F("revision") + 1)
    near_duplicates.look_again(ids)
    labels_changed(document.language for document in moved if document.filing == Filing.CONFIRMED)
    audit.record(Action.TRASH if trashed_at else Action.RESTORE, documents=ids)
    return len(ids)


@transaction.atomic
def purge(documents: QuerySet[Document]) -> int:
    """Remove for good those that are in the bin, with their text, history and, unless it is shared, their file."""
    ids = [document.pk for document in locked(documents.filter(status=Status.TRASHED).only("id"))]
    if not ids:
        return 0
    # First, so that a worker that is writing about one of them has finished before its rows are collected.
    Work.objects.filter(document_id__in=ids).delete()
    Hold.objects.filter(document_id__in=ids).delete()
    twins = Document.objects.filter(similar_to__in=ids).exclude(pk__in=ids)
    near_duplicates.look_again(list(twins.values_list("id", flat=True)))
    twins.update(similar_to=None, similarity=None)
    ImportRow.objects.filter(document_id__in=ids).update(file="", external_id="", message="")
    files = {
        *Document.objects.filter(pk__in=ids).values_list("original", flat=True),
        *Version.objects.filter(document_id__in=ids).values_list("original", flat=True),
    } - {None}
    Document.objects.filter(pk__in=ids).only("id").delete()
    audit.record(Action.PURGE, documents=ids)
    transaction.on_commit(lambda: originals.discard_unused(files), robust=True)  # housekeeping does it if this cannot
    return len(ids)


def request_emptying(user: User | None, until: datetime) -> Job:
    """What is put in the bin after `until` was not seen by whoever asked, and stays."""
    return jobs.submit("empty_bin", {"until": until.isoformat()}, user)


def run_emptying(run: jobs.Run, until: str) -> dict[str, Any]:
    doomed = contents().filter(trashed_at__lte=until)
    total, purged = doomed.count(), 0
    while ids := list(doomed.order_by("id").values_list("id", flat=True)[:BATCH]):
        with transaction.atomic():
            purged += purge(doomed.filter(pk__in=ids))
            run.checkpoint()
        run.progress(purged / max(total, purged, 1))
    return {"purged": purged}
