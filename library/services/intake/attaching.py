"""An import that gives a folder's files to the records that the library holds. It creates no document."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from library.formats.record import Attachment, FormatError
from library.formats.records.loose_files import files_in
from library.formats.records.values.names import loosely
from library.models import Document, Import, ImportRow, Original, Outcome, locked
from library.services.base.errors import REFUSALS, LibraryError
from library.services.documents import edit_marks, file_editing, file_lists
from library.services.documents.file_lists import File
from library.services.files import originals
from library.services.intake import file_matching
from library.services.intake.import_options import ImportOptions

BATCH_FILES = 100
_NAMED = 5  # of the documents that one file matches


@dataclass
class Loose:
    """One file on its way. It has either a document, or the reason why it has none."""

    path: str
    file: Attachment | None = None
    document_id: int | None = None
    is_supplement: bool = False
    refusal: str = ""
    original: Original | None = None


def batches(places: Sequence[tuple[Path, str]], imported: Import, tick: Callable[[], None]) -> list[list[Loose]]:
    """The files that the report does not have yet. Those of one document stay together."""
    options, done = ImportOptions(**imported.options), set(imported.rows.values_list("file", flat=True))
    files: dict[str, Attachment] = {}
    refused = []
    for place, name in places:
        try:
            for path, file in files_in(place, name):
                while path in files:  # two folders may have one name, and so may two entries of a ZIP file
                    path = f"./{path}"
                files[path] = file
        except FormatError as error:
            refused.append(Loose(name, refusal=str(error)))
    groups = defaultdict(list)
    for path, match in file_matching.matches(files, options.attach, options.source, tick).items():
        if len(match.documents) == 1:
            [key] = match.documents
            groups[key].append(Loose(path, files[path], key, match.is_supplement))
        else:
            refused.append(Loose(path, refusal=_why_not(sorted(match.documents))))
    found: list[list[Loose]] = [[]]
    for group in [*groups.values(), *([one] for one in refused)]:
        if len(found[-1]) >= BATCH_FILES:
            found.append([])
        found[-1] += [one for one in group if one.path not in done]
    return list(filter(None, found))


def _why_not(documents: list[int]) -> str:
    if not documents:
        return _("No record has this file's name as its id, or names this file. Rename it, or import its record first.")
    message = _(
        "It matches several records: documents %(numbers)s. "
        "Choose a source or another way of matching, or add it on its document's page."
    )
    return message % {"numbers": ", ".join(map(str, documents[:_NAMED])) + (", …" if documents[_NAMED:] else "")}


def attach(batch: list[Loose], imported: Import) -> list[ImportRow]:
    """An entry of the report for each file, not yet stored. Call it in a transaction."""
    for one in batch:
        try:
            one.original = originals.store(one.file, dry_run=imported.dry_run) if one.file else None
        except REFUSALS as refusal:
            one.refusal = str(refusal)
    if not imported.dry_run:
        originals.register([one.original for one in batch if one.original])
    wanted = Document.objects.live().filter(pk__in_array={one.document_id for one in batch if one.document_id})
    documents = {document.pk: document for document in (wanted if imported.dry_run else locked(wanted))}
    lists = {key: file_lists.files_of(document) for key, document in documents.items()}
    report, brought = [], {one.original.sha256 for one in batch if one.original}
    for position, one in enumerate(sorted(batch, key=_main_first), imported.rows_read + 1):
        row = ImportRow(imported=imported, position=position, file=one.path, outcome=Outcome.FAILED)
        if document := documents.get(one.document_id or 0):
            row.document_id, row.external_id = document.pk, document.external_id or ""
        if document and one.file and one.original:
            file = file_lists.file_of(one.original, one.file.name)
            try:
                row.outcome, row.message = _place(file, lists[document.pk], document, imported, brought)
            except LibraryError as refusal:
                row.message = str(refusal)
        else:
            row.message = one.refusal or _why_not([])
        row.effect = row.outcome if row.outcome == Outcome.UPDATED else ""
        report.append(row)
    for key, document in () if imported.dry_run else documents.items():
        file_editing.set_files(document, lists[key], imported.user, imported=imported)
    return report


def _main_first(one: Loose) -> tuple[object, ...]:
    """A record's first file becomes its main one: a PDF before others, and of those the largest."""
    size = one.original.size if one.original else 0
    is_pdf = one.path.lower().endswith(".pdf")
    return one.document_id is None, one.document_id or 0, one.is_supplement, not is_pdf, -size, one.path


def _place(
    file: File, files: list[File], document: Document, imported: Import, brought: set[str]
) -> tuple[Outcome, str]:
    """Put it in the document's list."""
    if file["sha256"] in file_lists.checksums(files):
        return Outcome.DUPLICATE, ""
    edited = edit_marks.edited_files(document)
    if file["sha256"] in edited:
        return Outcome.DUPLICATE, _("A librarian removed this file from the document, so it was not attached again.")
    earlier = next((one for one in files if loosely(one["name"]) == loosely(file["name"])), None)
    if earlier is None:
        file_lists.check_count(len(files) + 1)
        files.append(file)
    elif earlier["sha256"] in brought:
        raise LibraryError(_("Another of these files has the same name and the same record. Rename one of them."))
    elif earlier["sha256"] in edited:
        raise LibraryError(_("A librarian gave the document another file of this name. Replace it on its page."))
    elif not imported.options["update"]:
        raise LibraryError(_("The document has another file of this name. If this one replaces it, ask for an update."))
    else:
        files[files.index(earlier)] = file
    return Outcome.UPDATED, ""
