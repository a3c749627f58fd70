"""Reading documents again as they would be read today. What a record or a librarian gave stays."""

from copy import copy
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from classifier.languages import unescaped
from library.formats.documents import Extracted
from library.formats.legacy_records import WORDED_FIELDS, converted
from library.formats.record import FormatError
from library.models import Document, Filing, Job, Priority, Processing, Stage, bulk, locked
from library.models.placements import LABEL_FIELDS
from library.services.base import jobs, work
from library.services.base.changes import labels_changed
from library.services.documents import editing, file_texts, origins, placements
from library.services.documents.reading import extracted_from

KIND = "read_again"
MOST_LISTED = 200  # failures that a job names
_BATCH = 200
_CHANGED, _UNCHANGED, _FAILED = "changed", "unchanged", "failed"


def request(documents: QuerySet[Document], user: User | None) -> Job:
    return jobs.submit(KIND, arguments_for(documents), user)


def arguments_for(documents: QuerySet[Document]) -> dict[str, Any]:
    """They are chosen now, since reading them again changes what a filter finds."""
    from library.services.base.id_arrays import as_text, ids_of  # numpy, which most commands do without

    return {"documents": as_text(ids_of(documents.filter(trashed_at=None)))}


def run_rereading(run: jobs.Run, documents: str, makes_way: bool = True) -> dict[str, Any]:
    """The result is kept with each change, so a job whose worker was lost goes on where it was."""
    from library.services.base.id_arrays import from_text

    ids = from_text(documents).tolist()
    result = {"documents": len(ids), _CHANGED: 0, _UNCHANGED: 0, _FAILED: 0, "failures": [], **run.job.result}
    for first in range(result[_CHANGED] + result[_UNCHANGED] + result[_FAILED], len(ids), _BATCH):
        batch = ids[first : first + _BATCH]
        live = Document.objects.live().filter(pk__in_array=batch)
        files = {document.pk: document for document in live.exclude(original=None)}
        suspect = {
            document.pk
            for document in live.filter(original=None).select_related("content").iterator(20)
            if _looks_misread(document)
        }
        for done, key in enumerate(batch, first):
            run.progress(done / len(ids), _("%(done)s of %(total)s documents") % {"done": done, "total": len(ids)})
            if key in files or key in suspect:
                _read_again(run, key, files.get(key), result)
                if makes_way:
                    jobs.make_way(but=[KIND])  # a library of scans takes days to read
            else:
                result[_UNCHANGED] += 1
        run.checkpoint(result=result)
    return result


def _looks_misread(record: Document) -> bool:
    return bool(_in_unicode(record, {})) or _has_references(record)


def _has_references(document: Document) -> bool:
    return any(unescaped(text) != text for text in (document.title, document.abstract, document.content.text))


def _read_again(run: jobs.Run, key: int, with_file: Document | None, result: dict[str, Any]) -> None:
    extracted, cause = None, ""
    if with_file and _has_its_files_text(with_file):
        try:
            extracted = extracted_from(with_file)  # which may take minutes, so nothing is locked yet
        except FormatError as error:
            cause = str(error)
    has_other_texts = with_file is not None and file_texts.read(with_file, again=True)
    with transaction.atomic():
        outcome = _FAILED if cause else _UNCHANGED
        same_file = Document.objects.live().filter(pk=key, original=with_file.original_id if with_file else None)
        for document in locked(same_file):
            if cause and document.processing == Processing.FAILED:
                Document.objects.filter(pk=key).update(failure=cause)
            elif not cause and _store(document, extracted, run.job.user):
                outcome = _CHANGED
            elif has_other_texts:
                _index_again(key)
                outcome = outcome if cause else _CHANGED
        result[outcome] += 1
        if cause and len(result["failures"]) < MOST_LISTED:
            result["failures"].append({"document": key, "cause": cause})
        run.checkpoint(result=result)


def _has_its_files_text(document: Document) -> bool:
    """False if its record brought a text along with the file, or an update has given it one since."""
    if not document.media_type:
        return document.processing == Processing.FAILED and not document.content.text
    # A version that came with a new file or a new reading has the file's type too.
    changes = document.versions.filter(fields__has_key="text").order_by("-id")
    latest = changes.values_list("pk", flat=True).first()
    return latest is None or changes.filter(pk=latest, fields__has_key="media_type").exists()


def _store(document: Document, extracted: Extracted | None, user: User | None) -> bool:
    """Whether anything changed. The document is locked."""
    values: dict[str, Any] = {}
    if extracted:
        values = _described(document, extracted)
        document.read_from = values.pop("read_from")
        if extracted.text.split() != document.content.text.split():
            values["text"] = extracted.text
    values |= _in_unicode(document, values)
    if not values:
        Document.objects.filter(pk=document.pk).update(read_from=document.read_from)
        # Earlier releases indexed "&uuml;" as a word.
        if _has_references(document):
            _index_again(document.pk)
        return False
    values["media_type"] = extracted.media_type if extracted else document.media_type
    further = placements.of([document])[document.pk][1:]
    for placed in (document, *further):
        if placed.filing == Filing.CONFIRMED:
            labels_changed([document.language], placed.scheme_id)
    version, withdrawn = editing.change(document, document.content, values, by_librarian=True, further=further)
    version.user, version.fields[version.READ_AGAIN] = user, True
    version.save()
    document.revision += 1
    editing.write([(document, document.content)])
    placements.save(further, LABEL_FIELDS)
    bulk.insert(withdrawn)
    work.request_ids([document.pk], Stage.FILING, Priority.AGAIN)
    return True


def _index_again(key: int) -> None:
    if Document.objects.filter(pk=key, processing=Processing.DONE).update(processing=Processing.PENDING):
        work.request_ids([key], Stage.FILING, Priority.AGAIN)


def _described(document: Document, extracted: Extracted) -> dict[str, Any]:
    """The values that differ when it is described anew, and `read_from`."""
    anew = copy(document)
    if document.read_from is None:
        # An earlier release kept no note of what it took from the file's properties. They tell it themselves,
        # unless the document came with a catalogue's record, whose title and authors may rightly be the same.
        is_catalogued = any(getattr(document, name) for name in ("publisher", "abstract", "identifiers", "metadata"))
        blanks: dict[str, Any] = {"date": ""} if is_catalogued else {"title": "", "authors": [], "date": ""}
        for name, blank in blanks.items():
            held = getattr(document, name)
            if name not in document.edited_fields and {*(held if name == "authors" else [held])} <= {
                *extracted.properties
            }:
                setattr(anew, name, blank)
    origins.describe(anew, extracted)
    described = {name: getattr(anew, name) for name in origins.DESCRIBED_FIELDS}
    return {name: value for name, value in described.items() if value != getattr(document, name)} | {
        "read_from": anew.read_from
    }


def _in_unicode(document: Document, replaced: dict[str, Any]) -> dict[str, Any]:
    """What its record gave in a font from before Unicode."""
    held = {name: getattr(document, name) for name in WORDED_FIELDS} | {"text": document.content.text}
    wanted = held.keys() - replaced.keys() - {*document.edited_fields}
    return {name: value for name in wanted if (value := converted(held[name])) != held[name]}
