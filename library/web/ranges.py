"""Part of a file, for a PDF viewer or a download that is resumed (RFC 9110, section 14)."""

import re
from collections.abc import Callable
from typing import IO

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response

# Several ranges at once are answered with the whole file, as the standard allows.
_ONE_RANGE = re.compile(r"(?i:bytes)=\s*([0-9]{0,30})-([0-9]{0,30})\s*")
Handler = Callable[[HttpRequest], HttpResponseBase]


def middleware(respond: Handler) -> Handler:
    """For every file whose reply has an `ETag`. The view has already decided that the caller may have it."""

    def in_ranges(request: HttpRequest) -> HttpResponseBase:
        reply = respond(request)
        if request.method in ("GET", "HEAD") and isinstance(reply, FileResponse) and "ETag" in reply:
            return _part_of(reply, request)
        return reply

    return in_ranges


def _part_of(reply: FileResponse, request: HttpRequest) -> HttpResponseBase:
    file, size = reply.file_to_stream, int(reply["Content-Length"])
    reply["Accept-Ranges"] = "bytes"
    if (instead := get_conditional_response(request, reply["ETag"], response=reply)) is not reply:  # type: ignore[arg-type]
        file.close()  # type: ignore[union-attr]
        return instead  # type: ignore[return-value]
    is_same = request.headers.get("If-Range", reply["ETag"]) == reply["ETag"]
    if request.method == "HEAD" or not is_same or (wanted := _wanted(request.headers.get("Range", ""), size)) is None:
        return reply
    if not wanted:
        file.close()  # type: ignore[union-attr]
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    disposition = reply["Content-Disposition"]
    reply.streaming_content = _Part(file, wanted)  # type: ignore[arg-type, assignment]
    reply.status_code = 206
    reply["Content-Disposition"], reply["Content-Length"] = disposition, str(len(wanted))
    reply["Content-Range"] = f"bytes {wanted.start}-{wanted.stop - 1}/{size}"
    return reply


def _wanted(header: str, size: int) -> range | None:
    """None if the header is to be ignored; empty if it asks for what the file does not have."""
    first, last = found.groups() if (found := _ONE_RANGE.fullmatch(header)) else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


class _Part:
    """The reply closes the file itself."""

    def __init__(self, file: IO[bytes], wanted: range) -> None:
        file.seek(wanted.start)
        self._file, self._left = file, len(wanted)

    def read(self, size: int) -> bytes:
        piece = self._file.read(min(size, self._left))
        self._left -= len(piece)
        return piece
