"""Documents' files on their way in from a browser or client, and back out."""

import io
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils.formats import localize
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from library.formats.record import Attachment, Record
from library.formats.records import is_collection
from library.formats.records.source import ReadOptions
from library.formats.records.values.fields import record_from, storable
from library.models import Document, Masthead
from library.services.base import masthead
from library.services.documents import file_lists
from library.services.files.originals import open_original

# By the type that the library found in the file's bytes, never by its name. SVG and HTML can hold scripts.
SHOWN_AS = {"application/pdf": "frame", "image/png": "image", "image/jpeg": "image", "image/webp": "image"}


def attachment_of(upload: UploadedFile) -> Attachment:
    @contextmanager
    def from_start() -> Iterator[IO[bytes]]:
        upload.seek(0)
        yield upload

    return Attachment(storable(upload.name or "upload"), from_start)


def holds_many(file: UploadedFile) -> bool:
    """Whether it is a collection, and no single document."""
    if isinstance(file, TemporaryUploadedFile):
        return is_collection(Path(file.temporary_file_path()), file.name or "")
    with tempfile.NamedTemporaryFile(dir=settings.SCRATCH_DIR) as copy:
        copy.writelines(file.chunks())
        copy.flush()
        return is_collection(Path(copy.name), file.name or "")


def record_of(
    upload: UploadedFile, fields: Mapping[str, Any] | None = None, options: ReadOptions | None = None
) -> Record:
    attachment = attachment_of(upload)
    return record_from(
        {**(fields or {}), "file": attachment.name}, options or ReadOptions(), beside=lambda _name: attachment
    )


def download(document: Document, sha256: str = "", *, earlier: bool = False) -> FileResponse:
    """Every download of a document's file comes through here. `document` is as `visible_documents` loaded it.

    Without `sha256` it is the main file or, for a record that has none, its text. Only staff may have `earlier` files.
    """
    if document.withheld:
        message = _("This document is under embargo until %(day)s.")
        raise PermissionDenied(message % {"day": localize(document.embargo_until)})
    if not (sha256 := sha256 or document.original_id or ""):
        text = io.BytesIO(document.content.text.encode())
        return attachment(text, f"document-{document.pk}.txt", "text/plain; charset=utf-8")
    files = file_lists.files_of(document)
    if sha256 not in file_lists.checksums(files) and earlier:
        files = file_lists.former_files(document)
    if not (file := next((one for one in files if one["sha256"] == sha256), None)):
        raise Http404("The document has no such file.")
    own = document.media_type if sha256 == document.original_id else ""
    media_type = own or document.held_files.filter(original=sha256).values_list("media_type", flat=True).first()
    try:
        reply = attachment(open_original(sha256), file["name"], media_type or "application/octet-stream")
    except FileNotFoundError as error:
        raise Http404("The file is missing from the library's storage.") from error
    # With the tag it is served in ranges. A browser asks again each time, since its access may have changed.
    reply["ETag"], reply["Cache-Control"] = f'"{sha256}"', "private, no-cache"
    return reply


def inline(reply: FileResponse) -> FileResponse:
    """A download to look at in the browser, if it is of a type that cannot run as one of this site's pages."""
    if reply["Content-Type"] in SHOWN_AS:
        reply["Content-Disposition"] = reply["Content-Disposition"].replace("attachment", "inline", 1)
        reply["X-Frame-Options"] = "SAMEORIGIN"
        # Browsers do not open their PDF viewer in a sandbox.
        reply["Content-Security-Policy"] = "script-src 'none'; form-action 'none'; frame-ancestors 'self'"
    return reply


def attachment(stream: IO[bytes], name: str, media_type: str = "application/octet-stream") -> FileResponse:
    """Always as an attachment, and sandboxed: an uploaded page must never run as one of this site's own."""
    response = FileResponse(stream, as_attachment=True, filename=" ".join(name.split()), content_type=media_type)
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


def logo() -> FileResponse:
    """An <img> shows an attachment too. Opened by itself, an SVG file cannot run."""
    picture = bytes(Masthead.objects.values_list("logo", flat=True).first() or b"")
    if not picture:
        raise Http404("The library has no logo.")
    return attachment(io.BytesIO(picture), "logo", masthead.media_type_of(picture))


def streamed(pieces: Iterable[bytes], name: str, media_type: str) -> StreamingHttpResponse:
    """A download that is sent as it is written."""

    def blocks() -> Iterator[bytes]:
        block = bytearray()
        for piece in pieces:
            block += piece
            if len(block) >= 2**16:
                yield bytes(block)
                block.clear()
        yield bytes(block)

    disposition = content_disposition_header(as_attachment=True, filename=name)
    return StreamingHttpResponse(blocks(), media_type, headers={"Content-Disposition": disposition})
