"""A librarian adds, replaces and removes a document's files, and chooses the main one. Earlier ones stay."""

from collections.abc import Collection, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from library.formats.record import Attachment
from library.models import Document, Import, locked
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.documents import edit_marks, editing, file_lists
from library.services.documents.file_lists import File, checksums, files_of
from library.services.files import originals


@transaction.atomic
def add(document: Document, uploads: Sequence[Attachment], user: User | None, *, main: bool = False) -> list[File]:
    """Returns those that it did not have yet. The first becomes the main one if that is asked for, or it has none."""
    given = [file_lists.file_of(originals.keep(upload), upload.name) for upload in uploads]
    document = _locked(document)
    files, new = files_of(document), []
    for file in given:
        if file["sha256"] not in checksums(files):
            _check_name(file, files)
            files.append(file)
            new.append(file)
    file_lists.check_count(len(files))
    if main and given:
        files = _with_main(files, given[0]["sha256"])
    _save(document, files, user)
    return new


@transaction.atomic
def replace(document: Document, sha256: str, upload: Attachment, user: User | None) -> None:
    file = file_lists.file_of(originals.keep(upload), upload.name)
    files = files_of(document := _locked(document, sha256))
    others = [one for one in files if one["sha256"] != sha256]
    if twin := next((one for one in others if one["sha256"] == file["sha256"]), None):
        raise LibraryError(_("The document has this file already, as “%(name)s”.") % {"name": twin["name"]})
    _check_name(file, others)
    _save(document, [file if one["sha256"] == sha256 else one for one in files], user)


@transaction.atomic
def remove(document: Document, sha256: str, user: User | None) -> None:
    """If it was the main one, the next takes its place."""
    document = _locked(document, sha256)
    _save(document, [file for file in files_of(document) if file["sha256"] != sha256], user)


@transaction.atomic
def make_main(document: Document, sha256: str, user: User | None) -> None:
    document = _locked(document, sha256)
    _save(document, _with_main(files_of(document), sha256), user)


def hand_over(binned: Document, kept: Document, user: User) -> list[str]:
    """Of two locked near-duplicates, the one that stays gets the files that only the other has. Returns those.

    Two main files are versions of one work, so the other's main file comes only if the kept one has none.
    """
    offered = binned.further_files if kept.original_id else files_of(binned)
    files, _is_kept = file_lists.merged(kept, None, offered, replaces=False)
    given = checksums(files[len(files_of(kept)) :])
    set_files(kept, files, user)
    return given


def take_back(kept: Document, given: Collection[str], user: User) -> None:
    set_files(kept, [file for file in files_of(kept) if file["sha256"] not in given], user)


def set_files(
    document: Document,
    files: Sequence[File],
    user: User | None,
    *,
    marks: Collection[str] = (),
    imported: Import | None = None,
) -> None:
    """Of a locked document."""
    if changes := file_lists.changes_for(document, document.content, files):
        if marks and "text" in changes:  # an earlier export must not bring back the text of the old file
            marks = {*marks, "text"}
        editing.save_change(document, changes, user, marks, imported)
        if "original_id" in changes and document.content.text:
            file_lists.hold([document], with_main=True)


def _save(document: Document, files: list[File], user: User | None) -> None:
    before, after = checksums(files_of(document)), checksums(files)
    touched = {*before} ^ {*after} | {*before[:1]} ^ {*after[:1]}
    set_files(document, files, user, marks=edit_marks.of_files(touched))


def _with_main(files: list[File], sha256: str) -> list[File]:
    return sorted(files, key=lambda file: file["sha256"] != sha256)


def _check_name(file: File, others: list[File]) -> None:
    if any(one["name"] == file["name"] for one in others):
        message = _("The document has another file called “%(name)s”. Replace that one, or rename the new one.")
        raise LibraryError(message % {"name": file["name"]})


def _locked(document: Document, having: str = "") -> Document:
    found = locked(Document.objects.filter(pk=document.pk))
    if not found or (having and having not in checksums(files_of(found[0]))):
        raise ChangedMeanwhile
    if found[0].trashed_at:
        raise LibraryError(_("The document is in the bin. Restore it before you change its files."))
    return found[0]
