"""Changing a document that the library holds. The earlier version is kept, and it is filed again if need be."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from library.models import (
    CATALOGUE_FIELDS,
    Action,
    Content,
    Document,
    Filing,
    Label,
    LabelSource,
    Priority,
    Processing,
    Stage,
    Version,
    bulk,
    locked,
)
from library.models.placements import LABEL_FIELDS
from library.services.base import audit, work
from library.services.base.changes import labels_changed
from library.services.base.errors import ChangedMeanwhile
from library.services.documents.labels import set_label

CONTENT_FIELDS = ("text", "marc")
# What a model judges a document by.
_JUDGED = {"title", "abstract", "text", "language", "original_id"}
# A model's label rests on these. One that rests on a title is not taken back because the title was mended.
_DECISIVE = {"text", "language", "original_id"}
_WRITTEN = (
    *CATALOGUE_FIELDS,
    *LABEL_FIELDS,
    *("external_id", "source"),
    *("fingerprint", "original", "filename", "media_type", "size", "language_detected", "edited_fields"),
    *("processing", "failure", "trashed_at", "revision", "model", "suggested", "ranking", "confidence"),
)


def change(
    document: Document, content: Content, values: Mapping[str, Any], *, by_librarian: bool = False
) -> tuple[Version, list[Label]]:
    """Change a document in memory. Returns its earlier version, and the withdrawal of a model's stale label."""
    version = Version(document_id=document.pk, fields={}, original_id=document.original_id)
    for name, value in values.items():
        holder = content if name in CONTENT_FIELDS else document
        earlier = getattr(holder, name)
        version.fields[name] = str(earlier) if name == "fingerprint" else earlier
        setattr(holder, name, value)
    if "language" in values:
        document.language_detected = False
    elif document.language_detected and values.keys() & {"text", "original_id"}:
        document.language = ""
    if not document.original_id:
        document.size = len(content.text)
    # It is analysed again: for search, for its keywords and, unless it is archived, for its topics.
    document.processing, document.failure = Processing.PENDING, ""
    stale = values.keys() & _DECISIVE or not (by_librarian or _reads_much_the_same(document, content, version))
    return version, withdraw_guess(document) if stale else []


def _reads_much_the_same(document: Document, content: Content, earlier: Version) -> bool:
    """False if a record that has no text was given another's title and abstract, as an import's update may do."""
    if content.text or document.original_id:
        return True
    now = f"{document.title} {document.abstract}"
    before = f"{earlier.fields.get('title', document.title)} {earlier.fields.get('abstract', document.abstract)}"
    old, new = (set(re.findall(r"\w+", words.casefold())) for words in (before, now))
    return 2 * len(old & new) >= len(old)


def withdraw_guess(document: Document) -> list[Label]:
    """Take back, in memory, whatever a model decided about a document."""
    if document.filing == Filing.CONFIRMED:
        return []
    had_label = document.filing == Filing.AUTOMATIC
    withdrawal = set_label(document, [], LabelSource.MODEL)
    return [withdrawal] if had_label else []


def write(changed: Sequence[tuple[Document, Content]]) -> None:
    """Store documents that were locked and then changed in memory."""
    bulk.update([document for document, _content in changed], _WRITTEN)
    bulk.update([content for _document, content in changed], CONTENT_FIELDS)


@transaction.atomic
def edit(document: Document, values: Mapping[str, Any], user: User | None, revision: int | None = None) -> Document:
    """A librarian changes catalogue fields. No later import changes those fields back."""
    found = locked(Document.objects.filter(pk=document.pk))
    if not found or revision not in (None, found[0].revision):
        raise ChangedMeanwhile
    [document] = found
    values = {name: value for name, value in values.items() if value != getattr(document, name)}
    if not values:
        return document
    if document.filing == Filing.CONFIRMED and values.keys() & _JUDGED:
        labels_changed([document.language])
    version, withdrawn = change(document, document.content, values, by_librarian=True)
    version.user = user
    version.save()
    document.edited_fields = sorted({*document.edited_fields, *values})
    document.revision += 1
    write([(document, document.content)])
    bulk.insert(withdrawn)
    work.request_ids([document.pk], Stage.FILING, Priority.EXPRESS)
    audit.record(Action.EDIT, documents=[document.pk], fields=sorted(values))
    document.refresh_from_db()
    return document


def retry(documents: QuerySet[Document]) -> int:
    """Try again to read the files that could not be read."""
    failed = documents.filter(trashed_at=None, processing=Processing.FAILED)
    with transaction.atomic():
        ids = [document.pk for document in locked(failed.only("id"))]
        Document.objects.filter(pk__in=ids).update(processing=Processing.PENDING, failure="")
        work.request_ids(ids, Stage.FILING, Priority.EXPRESS if len(ids) == 1 else Priority.BULK)
    return len(ids)


def file_again(documents: QuerySet[Document]) -> int:
    """Have the current models decide anew about these documents, except those that a person filed."""
    guessed = documents.filter(trashed_at=None, filing__in=[Filing.AUTOMATIC, Filing.REVIEW])
    with transaction.atomic():
        if count := work.request(guessed, Stage.FILING, Priority.AGAIN):
            audit.record(Action.FILE_AGAIN, count=count)
    return count
