"""Changing a document that the library holds. The earlier version is kept, and it is filed again if need be."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from library.models import (
    ACCESS_FIELDS,
    CATALOGUE_FIELDS,
    MAIN,
    Action,
    Content,
    Document,
    Filing,
    Import,
    Label,
    Placed,
    Priority,
    Processing,
    Stage,
    Version,
    bulk,
    locked,
)
from library.models.placements import LABEL_FIELDS, placed_in
from library.services.base import audit, work
from library.services.base.changes import labels_changed
from library.services.base.errors import ChangedMeanwhile
from library.services.documents import edit_marks, file_lists, origins, placements
from library.services.documents.labels import withdraw_guess

CONTENT_FIELDS = ("text", "marc")
# What a model judges a document by.
_JUDGED = {"title", "abstract", "author_keywords", "text", "language", "original_id"}
# A model's label rests on these. One that rests on a title is not taken back because the title was mended.
_DECISIVE = {"text", "language", "original_id"}
_GUESSED = (Filing.AUTOMATIC, Filing.REVIEW)
_WRITTEN = (
    *CATALOGUE_FIELDS,
    *ACCESS_FIELDS,
    *LABEL_FIELDS,
    *("external_id", "source"),
    *("fingerprint", "original", "filename", "media_type", "size", "language_detected", "edited_fields"),
    *("read_from", "further_files"),
    *("processing", "failure", "trashed_at", "revision", "model", "suggested", "ranking", "confidence"),
)


def change(
    document: Document,
    content: Content,
    values: Mapping[str, Any],
    *,
    by_librarian: bool = False,
    further: Sequence[Placed] = (),
) -> tuple[Version, list[Label]]:
    """Change a document in memory. Returns its earlier version, and the withdrawals of models' stale labels.

    `further` are its placements in further schemes, which the caller saves.
    """
    version = Version(document_id=document.pk, fields={}, original_id=document.original_id)
    if "original_id" in values:
        values = {**origins.with_another_file(document, undoing="read_from" in values), **values}
    for name, value in values.items():
        holder = content if name in CONTENT_FIELDS else document
        earlier = getattr(holder, name)
        version.fields[name] = str(earlier) if isinstance(earlier, UUID | date) else earlier
        setattr(holder, name, date.fromisoformat(str(value)) if name == "embargo_until" and value else value)
    if "language" in values:
        document.language_detected = False
    elif document.language_detected and values.keys() & {"text", "original_id"}:
        document.language = ""
    if not document.original_id:
        document.size = len(content.text)
    # It is analysed again: for search, for its keywords and, unless it is archived, for its topics.
    document.processing, document.failure = Processing.PENDING, ""
    stale = values.keys() & _DECISIVE or not (by_librarian or _reads_much_the_same(document, content, version))
    return version, [label for placed in (document, *further) for label in withdraw_guess(placed)] if stale else []


def _reads_much_the_same(document: Document, content: Content, earlier: Version) -> bool:
    """False if a record that has no text was given another's title and abstract, as an import's update may do."""
    if content.text or document.original_id:
        return True
    now = f"{document.title} {document.abstract}"
    before = f"{earlier.fields.get('title', document.title)} {earlier.fields.get('abstract', document.abstract)}"
    old, new = (set(re.findall(r"\w+", words.casefold())) for words in (before, now))
    return 2 * len(old & new) >= len(old)


def write(changed: Sequence[tuple[Document, Content]]) -> None:
    """Store documents that were locked and then changed in memory."""
    bulk.update([document for document, _content in changed], _WRITTEN)
    bulk.update([content for _document, content in changed], CONTENT_FIELDS)
    file_lists.hold(document for document, _content in changed)


@transaction.atomic
def edit(document: Document, values: Mapping[str, Any], user: User | None, revision: int | None = None) -> Document:
    """A librarian changes catalogue fields. No later import changes those fields back."""
    found = locked(Document.objects.filter(pk=document.pk))
    if not found or revision not in (None, found[0].revision):
        raise ChangedMeanwhile
    [document] = found
    values = {name: value for name, value in values.items() if value != getattr(document, name)}
    if values:
        save_change(document, values, user, edit_marks.of_values(document, values))
        document.refresh_from_db()
    return document


def save_change(
    document: Document,
    values: Mapping[str, Any],
    user: User | None,
    marks: Collection[str],
    imported: Import | None = None,
) -> None:
    """Change one locked document, and store it. `marks` say what imports must leave alone: see `edit_marks`."""
    further = placements.of([document])[document.pk][1:]
    for placed in (document, *further):
        if placed.filing == Filing.CONFIRMED and values.keys() & _JUDGED:
            labels_changed([document.language], placed.scheme_id)
    version, withdrawn = change(document, document.content, values, by_librarian=True, further=further)
    version.user, version.imported = user, imported
    version.save()
    document.edited_fields = sorted({*document.edited_fields, *marks})
    document.revision += 1
    write([(document, document.content)])
    placements.save(further, LABEL_FIELDS)
    bulk.insert(withdrawn)
    work.request_ids([document.pk], Stage.FILING, Priority.BULK if imported else Priority.EXPRESS)
    if not imported:
        fields = values.keys() & {*CATALOGUE_FIELDS, *ACCESS_FIELDS, "filename", "further_files"}
        audit.record(Action.EDIT, documents=[document.pk], fields=sorted(fields))


def retry(documents: QuerySet[Document]) -> int:
    """Try again to read the files that could not be read."""
    failed = documents.filter(trashed_at=None, processing=Processing.FAILED)
    with transaction.atomic():
        ids = [document.pk for document in locked(failed.only("id"))]
        Document.objects.filter(pk__in=ids).update(processing=Processing.PENDING, failure="")
        work.request_ids(ids, Stage.FILING, Priority.EXPRESS if len(ids) == 1 else Priority.BULK)
    return len(ids)


def file_again(documents: QuerySet[Document], scheme_id: int = MAIN) -> int:
    """Have one scheme's current models decide anew about these documents, except those that a person filed there."""
    guessed = placed_in(documents.filter(trashed_at=None), scheme_id).filter(Q(its_filing__in=_GUESSED))
    with transaction.atomic():
        if count := work.request(guessed, Stage.FILING, Priority.AGAIN, scheme_id):
            audit.record(Action.FILE_AGAIN, count=count)
    return count
