"""The bin. A document in it keeps everything, but takes no part in search, training, profiles or exports."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from library.models import Action, Document, Filing, HeldFile, Hold, Job, ProposedTopic, Status, Version, Work, locked
from library.services.base import audit, jobs, locks
from library.services.base.changes import labels_changed
from library.services.documents import import_topics, near_duplicates, purged_imports, purged_models
from library.services.files import originals
from library.services.topics.schemes import all_schemes

BATCH = 500
AT_ONCE = 2000  # more than these are moved by a job, since nobody should wait for a page that long

Change = Callable[[QuerySet[Document]], int]


def contents() -> QuerySet[Document]:
    return Document.objects.filter(status=Status.TRASHED)


def trash(documents: QuerySet[Document]) -> int:
    return _move(documents.filter(trashed_at=None), timezone.now())


@transaction.atomic
def restore(documents: QuerySet[Document]) -> int:
    import_topics.bring_back(documents.exclude(trashed_at=None))
    return _move(documents.exclude(trashed_at=None), None)


@transaction.atomic
def _move(documents: QuerySet[Document], trashed_at: datetime | None) -> int:
    moved = locked(documents.only("id"))
    if not (ids := [document.pk for document in moved]):
        return 0
    Document.objects.filter(pk__in_array=ids).update(trashed_at=trashed_at, revision=F("revision") + 1)
    near_duplicates.look_again(ids)
    for scheme in all_schemes():
        confirmed = Document.objects.in_scheme(scheme.pk).filter(Q(its_filing=Filing.CONFIRMED), pk__in_array=ids)
        labels_changed(confirmed.values_list("language", flat=True).distinct(), scheme.pk)
    audit.record(Action.TRASH if trashed_at else Action.RESTORE, documents=ids)
    return len(ids)


@transaction.atomic
def purge(documents: QuerySet[Document]) -> int:
    """Remove for good those that are in the bin, with their text, history and, unless they are shared, their files."""
    locks.share(locks.Lock.MODELS)  # so a version is either added before this marks it, or sees the purge itself
    ids = [document.pk for document in locked(documents.filter(status=Status.TRASHED).only("id"))]
    if not ids:
        return 0
    # First, so that a worker that is writing about one of them has finished before its rows are collected.
    Work.objects.filter(document_id__in_array=ids).delete()
    Hold.objects.filter(document_id__in_array=ids).delete()
    twins = Document.objects.filter(similar_to__in_array=ids).exclude(pk__in_array=ids)
    near_duplicates.look_again(list(twins.values_list("id", flat=True)))
    twins.update(similar_to=None, similarity=None)
    purged_models.mark_learners(ids)
    # Their keywords came from their documents' texts. An accepted one has none any more.
    ProposedTopic.objects.filter(topic=None, documents__overlap=ids).only("id").delete()
    files = {
        *Document.objects.filter(pk__in_array=ids).values_list("original", flat=True),
        *Version.objects.filter(document_id__in_array=ids).values_list("original", flat=True),
        *HeldFile.objects.filter(document_id__in_array=ids).values_list("original", flat=True),
    } - {None}
    Document.objects.filter(pk__in_array=ids).only("id").delete()
    purged_imports.remove(ids)
    audit.record(Action.PURGE, documents=ids)
    transaction.on_commit(lambda: originals.discard_unused(files), robust=True)  # housekeeping does it if this cannot
    return len(ids)


def request_emptying(user: User | None, until: datetime) -> Job:
    """What is put in the bin after `until` was not seen by whoever asked, and stays."""
    return jobs.submit("empty_bin", {"until": until.isoformat()}, user)


def run_emptying(run: jobs.Run, until: str) -> dict[str, Any]:
    return _on_the_bin(run, until, purge, "purged")


def request_trashing(user: User | None, documents: QuerySet[Document]) -> Job:
    """They are chosen now. By the time the job runs, a merge or a filing may have made the same filter mean others."""
    from library.services.base.id_arrays import as_text, ids_of  # numpy, which most commands do without

    return jobs.submit("trash", {"documents": as_text(ids_of(documents))}, user)


def run_trashing(run: jobs.Run, documents: str) -> dict[str, Any]:
    from library.services.base.id_arrays import from_text

    return _in_batches(run, from_text(documents).tolist(), trash, "trashed")


def request_restoring(user: User | None) -> Job:
    return jobs.submit("restore_bin", {"until": timezone.now().isoformat()}, user)


def run_restoring(run: jobs.Run, until: str) -> dict[str, Any]:
    return _on_the_bin(run, until, restore, "restored")


def _on_the_bin(run: jobs.Run, until: str, change: Change, name: str) -> dict[str, int]:
    ids = list(contents().filter(trashed_at__lte=until).order_by("id").values_list("id", flat=True))
    return _in_batches(run, ids, lambda batch: change(batch.filter(trashed_at__lte=until)), name)


def _in_batches(run: jobs.Run, ids: list[int], change: Change, name: str) -> dict[str, int]:
    """The count is kept with each batch, so it is right after a cancelling or a lost worker too."""
    result = {name: run.job.result.get(name, 0)}
    for first in range(0, len(ids), BATCH):
        run.progress(first / len(ids))
        with transaction.atomic():
            result[name] += change(Document.objects.filter(pk__in_array=ids[first : first + BATCH]))
            run.checkpoint(result=result)
    return result
