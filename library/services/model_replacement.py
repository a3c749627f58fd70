"""Replacing the models that learned from a purged document, since a model's file holds its documents' words.

Stored versions are pruned. The active one goes on filing until its successor is trained, whatever the settings say.
"""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import Max, Min, Q, QuerySet

from library.models import UNFINISHED, Document, Job, JobStatus, Label, LabelSource, TrainedModel, Version
from library.services import jobs, locks, model_versions, training
from library.services.labels import labels_changed
from library.services.model_basis import LONGEST_BINNING

KIND = "replace_model"
# A change of one of these may have moved a document from one language to another.
_DECIDE_LANGUAGE = ["language", "text", "original_id"]


def mark_learners(ids: Collection[int]) -> None:
    """Note which versions may have learned from these documents in the bin. The caller shares the lock on models."""
    documents = Document.objects.filter(pk__among=ids)
    by_person = Label.objects.filter(document_id__among=ids).exclude(source=LabelSource.MODEL).values("document_id")
    moved = Version.objects.filter(document_id__among=ids, fields__has_any_keys=_DECIDE_LANGUAGE).values("document_id")
    stored = TrainedModel.objects.exclude(file="").filter(knows_purged=False)
    # While labels are few, a model also reads the documents that have none.
    for read, versions in (
        (documents.filter(pk__in=by_person), stored),
        (documents, stored.filter(details__unlabelled__gt=0)),
    ):
        for language in read.values_list("language", flat=True).distinct():
            _mark(versions.filter(language=language), read.filter(language=language))
        _mark(versions, read.filter(pk__in=moved))


def _mark(versions: QuerySet[TrainedModel], documents: QuerySet[Document]) -> None:
    """Those that were trained after the documents came, and began before they were binned."""
    span = documents.aggregate(came=Min("created_at"), binned=Max("trashed_at"))
    if span["came"]:
        began = Q(read_at=None) | Q(read_at__lte=span["binned"] + LONGEST_BINNING)
        versions.filter(began, created_at__gte=span["came"]).update(knows_purged=True)


def request_what_is_due() -> None:
    """A duty. It waits while the bin is being emptied, so that one training serves for all of it."""
    marked = list(TrainedModel.objects.filter(active=True, knows_purged=True).only("language"))
    if not marked or Job.objects.filter(kind="empty_bin", status__in=UNFINISHED).exists():
        return
    for trained in marked:
        last = Job.objects.filter(kind=KIND, arguments__model=trained.pk).order_by("-id").first()
        if last is None or last.status == JobStatus.CANCELLED:
            jobs.submit(KIND, {"language": trained.language, "model": trained.pk})
        elif last.status not in UNFINISHED:
            _withdraw(trained)


def run_replacement(run: jobs.Run, language: str, model: int) -> dict[str, Any]:
    """Train the same method again. If the old model was held, so is the new one."""
    old = TrainedModel.objects.only("active", "held").get(pk=model)
    if not old.active:
        return {}
    result = training.run_training(run, language)
    if old.held:
        model_versions.hold(result["model"])
    return result


@transaction.atomic
def _withdraw(trained: TrainedModel) -> None:
    """No successor could be trained. New documents go to review until one can."""
    locks.take(locks.Lock.MODELS)
    if TrainedModel.objects.filter(pk=trained.pk, active=True).update(active=False, held=False):
        labels_changed([trained.language])
