"""Where each of a document's values came from, and filling in from its file those that nobody has given.

A value counts as the file's only while its digest is the one noted when it was read. So whatever changes a value
makes it no longer the file's, and whatever undoes that change makes it the file's again.
"""

import hashlib
from typing import Any, NamedTuple

import orjson

from library.formats.documents import Extracted
from library.formats.record import Record
from library.models import CATALOGUE_FIELDS, Document
from library.services.documents import edit_marks

RECORD, LIBRARIAN, PAGE, PROPERTIES = "record", "librarian", "page", "properties"
DESCRIBED_FIELDS = (
    *("title", "authors", "date", "abstract", "identifiers"),
    *("type", "contributors", "other_titles", "other_abstracts", "author_keywords"),
)
WRITTEN_FIELDS = (*DESCRIBED_FIELDS, "read_from")  # what `describe` may change
# Releases up to 0.3 took these from a file's properties, and kept no note of it.
_UNNOTED = ("title", "authors", "date")


class Origin(NamedTuple):
    source: str
    page: int | None = None


def describe(document: Document, extracted: Extracted) -> None:
    """Give a document, in memory, what its file says, wherever neither its record nor a librarian has spoken."""
    found = {"title": extracted.title, "authors": extracted.authors, "date": extracted.date, **extracted.more}
    notes = dict(document.read_from or {})
    for name in DESCRIBED_FIELDS:
        if name not in document.edited_fields and (not getattr(document, name) or is_from_file(document, name)):
            setattr(document, name, value := found.get(name) or _blank(name))
            notes.pop(name, None)
            if value:
                notes[name] = [extracted.pages.get(name), _digest(value)]
    document.read_from = notes


def is_from_file(document: Document, name: str) -> bool:
    note = (document.read_from or {}).get(name)
    return note is not None and name not in document.edited_fields and note[1] == _digest(getattr(document, name))


def origins_of(document: Document) -> dict[str, Origin]:
    """For each field that has a value, if it is known."""
    was_read_unnoted = document.read_from is None and bool(document.media_type)
    origins = {}
    for name in CATALOGUE_FIELDS:
        if not getattr(document, name) or (name == "language" and document.language_detected):
            continue
        if name in document.edited_fields or (name == "metadata" and edit_marks.edited_keys(document)):
            origins[name] = Origin(LIBRARIAN)
        elif document.read_from and is_from_file(document, name):
            page = document.read_from[name][0]
            origins[name] = Origin(PAGE, page) if page else Origin(PROPERTIES)
        elif not (was_read_unnoted and name in _UNNOTED):
            origins[name] = Origin(RECORD)
    return origins


def with_another_file(document: Document, *, undoing: bool) -> dict[str, Any]:
    """The values to go with a change of file.

    What the old file gave is kept in the earlier version, and stays until the new one is read. When the change is
    undone, nothing is read, so what only the new file gave must go here.
    """
    read = [name for name in DESCRIBED_FIELDS if is_from_file(document, name)]
    if undoing:
        return {name: _blank(name) for name in read}
    return {"read_from": document.read_from, **{name: getattr(document, name) for name in read}}


def _blank(name: str) -> Any:
    return getattr(Record(), name)


def _digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]
