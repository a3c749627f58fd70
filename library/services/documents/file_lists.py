"""A document's files as a list, the main one first, and what giving it another list changes."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, TypedDict

from django.utils.translation import gettext as _

from library.models import Content, Document, HeldFile, Original
from library.services.base.errors import LibraryError
from library.services.documents import edit_marks

MOST = 1000  # for one document


class File(TypedDict):
    sha256: str
    name: str
    size: int


def file_of(original: Original, name: str) -> File:
    return File(sha256=original.sha256, name=name, size=original.size)


def files_of(document: Document) -> list[File]:
    if not document.original_id:
        return []
    return [File(sha256=document.original_id, name=document.filename, size=document.size), *document.further_files]


def checksums(files: Iterable[File]) -> list[str]:
    return [file["sha256"] for file in files]


def check_count(count: int) -> None:
    if count > MOST:
        raise LibraryError(_("A document can have up to %(count)d files. Pack some as a ZIP file.") % {"count": MOST})


def earlier_files(document: Document) -> dict[int, list[File]]:
    """By version, the latest first: the files that it replaced or removed."""
    names = ("filename", "size", "further_files")
    versions = document.versions.filter(fields__has_any_keys=["original_id", *names]).order_by("-id")
    found, then = {}, copy(document)
    for key, main, *values in versions.values_list("pk", "original", *(f"fields__{name}" for name in names)):
        later = checksums(files_of(then))
        # A version holds only the values that changed, but always the main file that the document had.
        then.original_id = main
        for name, value in zip(names, values, strict=True):
            if value is not None:
                setattr(then, name, value)
        found[key] = [file for file in files_of(then) if file["sha256"] not in later]
    return found


def former_files(document: Document) -> list[File]:
    """Those that it once had and has no more, each once."""
    found = {file["sha256"]: file for files in earlier_files(document).values() for file in files}
    present = checksums(files_of(document))
    return [file for sha256, file in found.items() if sha256 not in present]


def changes_for(document: Document, content: Content, files: Sequence[File]) -> dict[str, Any]:
    """The text of the old main file goes with it. One that came with the record stays."""
    changes: dict[str, Any] = {} if files[1:] == document.further_files else {"further_files": files[1:]}
    sha256, name, size = (files[0]["sha256"], files[0]["name"], files[0]["size"]) if files else (None, "", 0)
    if sha256 != document.original_id:
        changes |= {"original_id": sha256, "filename": name, "size": size, "media_type": ""}
        if not _has_own_text(document, content):
            changes["text"] = ""
    elif sha256 and name != document.filename:
        changes["filename"] = name
    return changes


def _has_own_text(document: Document, content: Content) -> bool:
    """A text that came together with its file, as in an export, counts as that file's."""
    if not content.text or document.media_type:
        return False
    return not document.original_id or document.held_files.filter(original=document.original_id).exists()


def merged(
    document: Document, main: File | None, further: Sequence[File], *, replaces: bool
) -> tuple[list[File], bool]:
    """Its files with those that a record brings, and whether one was left out because of a librarian's edit.

    If it `replaces`, a main file takes the place of the main one, and a further file that of its namesake.
    """
    files, edited, is_kept = files_of(document), edit_marks.edited_files(document), False
    if main and replaces and main["sha256"] != document.original_id:
        is_kept = not edited.isdisjoint([main["sha256"], document.original_id])
        if not is_kept:
            files = [main, *(file for file in files[1:] if file["sha256"] != main["sha256"])]
    brought = set(checksums([main, *further] if main else further))
    for file in further:
        if file["sha256"] in checksums(files):
            continue
        namesakes = (one for one in files[1:] if one["name"] == file["name"] and one["sha256"] not in brought)
        earlier = next(namesakes, None) if replaces else None
        if file["sha256"] in edited or (earlier and earlier["sha256"] in edited):
            is_kept = True
        elif earlier:
            files[files.index(earlier)] = file
        else:
            files.append(file)
    check_count(len(files))
    return files, is_kept


def hold(documents: Iterable[Document], *, with_main: bool = False) -> None:
    """Keep their further files in the store, and have them read. `with_main` is for one beside a record's own text."""
    rows = [
        HeldFile(document_id=document.pk, original_id=file["sha256"])
        for document in documents
        for file in (files_of(document) if with_main else document.further_files)
    ]
    HeldFile.objects.bulk_create(rows, batch_size=1000, ignore_conflicts=True)
