"""Marking the models that may have learned from a purged document, since a model's file holds its documents' words."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import Max, Min, Q, QuerySet

from library.models import Document, Label, LabelSource, TrainedModel, Version

# A document is stamped as binned before that is committed, and a training that begins in between still reads it.
LONGEST_BINNING = timedelta(minutes=1)
# A change of one of these may have moved a document from one language to another.
_DECIDE_LANGUAGE = ["language", "text", "original_id"]


def mark_learners(ids: Collection[int]) -> None:
    """Note which versions may have learned from these documents in the bin. The caller shares the lock on models."""
    documents = Document.objects.filter(pk__in_array=ids)
    by_person = Label.objects.filter(document_id__in_array=ids).exclude(source=LabelSource.MODEL)
    moved = Version.objects.filter(document_id__in_array=ids, fields__has_any_keys=_DECIDE_LANGUAGE).values(
        "document_id"
    )
    stored = TrainedModel.objects.exclude(file="").filter(knows_purged=False)
    # While labels are few, a model also reads the documents that have none.
    learned = [(documents, stored.filter(details__unlabelled__gt=0))]
    for scheme_id in by_person.values_list("scheme", flat=True).distinct():
        labelled = by_person.filter(scheme=scheme_id).values("document_id")
        learned.append((documents.filter(pk__in=labelled), stored.filter(scheme=scheme_id)))
    for read, versions in learned:
        for language in read.values_list("language", flat=True).distinct():
            _mark(versions.filter(language=language), read.filter(language=language))
        _mark(versions, read.filter(pk__in=moved))


def _mark(versions: QuerySet[TrainedModel], documents: QuerySet[Document]) -> None:
    """Those that were trained after the documents came, and began before they were binned."""
    span = documents.aggregate(came=Min("created_at"), binned=Max("trashed_at"))
    if span["came"]:
        began = Q(read_at=None) | Q(read_at__lte=span["binned"] + LONGEST_BINNING)
        versions.filter(began, created_at__gte=span["came"]).update(knows_purged=True)
