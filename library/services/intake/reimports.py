"""Records whose documents are in the bin. What an undone import said of a document no longer counts."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet

from library.models import CATALOGUE_FIELDS, Content, Document, ImportRow, Outcome
from library.models.imports import BINNED
from library.services.intake import stated_access
from library.services.intake.identity import Arrival
from library.services.intake.stated_access import ForArrivals


def binning_rows(ids: Collection[int]) -> QuerySet[ImportRow]:
    return ImportRow.objects.filter(document_id__in=ids, undone=BINNED)


def binned_by_undo(documents: Collection[Document]) -> set[int]:
    """Those that an undo put in the bin, and that have lain there since."""
    since = {document.pk: document.trashed_at for document in documents if document.trashed_at}
    ends = binning_rows(since).values_list("document_id", "imported__undone_at")
    return {key for key, undone_at in ends if key and (undone_at is None or since[key] <= undone_at)}


def binned_by_people(documents: Collection[Document]) -> set[int]:
    """Those in the bin, except where an import put them there because their records were marked as deleted."""
    since = {document.pk: document.trashed_at for document in documents if document.trashed_at}
    rows = ImportRow.objects.filter(document_id__in=since, effect=Outcome.DELETED)
    ends = rows.values_list("document_id", "imported__read_at")
    return since.keys() - {key for key, read_at in ends if key and (read_at is None or since[key] <= read_at)}


def replacement(arrival: Arrival, document: Document, content: Content, default_access: ForArrivals) -> dict[str, Any]:
    """The changes that leave nothing of the document but its number and history."""
    record = arrival.record
    stated = {name: getattr(record, name) for name in (*CATALOGUE_FIELDS, "text", "marc")}
    stated |= arrival.file_fields() | {"media_type": ""} | stated_access.for_new(record, default_access)
    held = {name: getattr(content if name in ("text", "marc") else document, name) for name in stated}
    return {name: value for name, value in stated.items() if value != held[name]}
