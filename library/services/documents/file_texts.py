"""The texts of a document's further files. They are searched, but topics and keywords come from its own text."""

import math
from collections.abc import Iterable

from django.db.models import QuerySet

from library.formats.documents import Extracted, TakesLong, extract
from library.formats.limits import limits
from library.formats.record import FormatError
from library.machine.storage import FileUnavailable
from library.models import Document, HeldFile
from library.services.files import originals


def extracted_from(sha256: str, name: str, *, ocr: bool = True, patience: float = math.inf) -> Extracted:
    try:
        with originals.local_path(sha256) as path:
            return extract(path, name, ocr=ocr, patience=patience)
    except FileNotFoundError as error:
        raise FormatError("Its file is missing from the library's storage. Upload it again and retry.") from error
    except FileUnavailable as error:
        raise FormatError(str(error)) from error


def _names(document: Document) -> dict[str, str]:
    """By SHA-256: its further files, and a main one that was attached to a record with a text of its own."""
    names = {file["sha256"]: file["name"] for file in document.further_files}
    if document.original_id and not document.media_type and document.content.text:
        names[document.original_id] = document.filename
    return names


def _rows(document: Document) -> QuerySet[HeldFile]:
    return HeldFile.objects.filter(document=document, original__in=list(_names(document)))


def has_unread(document: Document) -> bool:
    return bool(_names(document)) and _rows(document).filter(text=None).exists()


def read(document: Document, *, ocr: bool = True, patience: float = math.inf, again: bool = False) -> bool:
    """Returns whether a text changed. Each is stored at once: it is the file's, whatever happens to the document."""
    if not (names := _names(document)):
        return False
    changed = False
    for key, sha256 in _rows(document).filter(**{} if again else {"text": None}).values_list("pk", "original"):
        row = HeldFile.objects.filter(pk=key)
        try:
            found = extracted_from(sha256, names[sha256], ocr=ocr, patience=patience)
        except TakesLong:
            raise
        except FormatError as error:  # a data set or a film is kept all the same, and fails no document
            row.filter(text="").update(failure=str(error))
            row.filter(text=None).update(text="", failure=str(error))
        else:
            changed |= bool(
                row.exclude(text=found.text).update(text=found.text, media_type=found.media_type, failure="")
            )
    return changed


def texts_of(documents: Iterable[Document]) -> dict[int, str]:
    """For search, by document. Together a document's files give no more text than one file may."""
    texts = {}
    for document in filter(_names, documents):
        parts, room = [], limits().max_text_size
        for text in _rows(document).filter(text__gt="").order_by("id").values_list("text", flat=True).iterator(1):
            parts.append((text or "")[:room])
            if (room := room - len(parts[-1])) <= 0:
                break
        if parts:
            texts[document.pk] = "\n\n".join(parts)
    return texts
