"""Django's replies, in the form that the web server sends: whole, or a piece at a time."""

import io
import logging
from dataclasses import dataclass
from typing import Any

from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from django.http import FileResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.utils import translation
from django.utils.translation import gettext as _

from library.formats.limits import MB
from library.machine import outages
from workers import lanes
from workers.gate import Refused
from workers.strangers import TooMany

logger = logging.getLogger(__name__)

PIECE_BYTES = 2**18
_EXPORT_BYTES = 24 * MB  # what an export holds between two pieces: a batch of records, and the ids of the rest


class Pieces:
    """The body of a download."""

    def __init__(self, response: StreamingHttpResponse) -> None:
        self._response, self._language = response, translation.get_language()
        self._pieces = filter(None, response)
        self.lane, self.held_bytes = lanes.EXPORTS, _EXPORT_BYTES
        if isinstance(response, FileResponse):
            response.block_size = PIECE_BYTES
            self.lane, self.held_bytes = lanes.FILES, PIECE_BYTES
            if _is_temporary(response.file_to_stream):
                self.held_bytes += int(response.get("Content-Length") or 0)

    def next(self) -> bytes:
        """The next piece, or no bytes at the end. Each call may come from another thread."""
        close_old_connections()
        with translation.override(self._language):
            return next(self._pieces, b"")

    def close(self) -> None:
        self._response.close()


@dataclass(frozen=True)
class Reply:
    status: int
    reason: str
    headers: list[tuple[str, str]]
    body: bytes | Pieces

    @classmethod
    def of(cls, response: HttpResponseBase) -> "Reply":
        """The reply for a response of Django's. Call it in the thread that made the response."""
        headers = [*response.items(), *(("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values())]
        is_long = int(response.get("Content-Length") or PIECE_BYTES) >= PIECE_BYTES
        if isinstance(response, StreamingHttpResponse) and is_long:
            return cls(response.status_code, response.reason_phrase, headers, Pieces(response))
        try:
            return cls(response.status_code, response.reason_phrase, headers, b"".join(response))  # type: ignore[arg-type]
        finally:
            response.close()

    @classmethod
    def about(cls, error: Exception, environ: dict[str, Any]) -> "Reply":
        """An error reply, for a request that Django was not given or whose download could not begin."""
        request = WSGIRequest(dict(environ))
        with translation.override(translation.get_language_from_request(request)):
            if isinstance(error, lanes.Crowded):
                cause = _("The library is busy with other requests. Nothing was changed. Try again in a minute.")
                response = outages.unavailable(request, cause)
            elif isinstance(error, TooMany):
                response = outages.unavailable(request, _("Too many requests came from your address. Wait a moment."))
                response["Retry-After"] = str(error.seconds)
                if not request.path.startswith("/oai"):  # OAI-PMH tells harvesters to wait with 503
                    response.status_code = 429
            elif isinstance(error, Refused):
                response = JsonResponse({"detail": str(error.cause)}, status=error.status)
            elif outages.is_outage(error):
                response = outages.reply_to(request, error)
            else:
                logger.error("A request failed.", exc_info=error)
                response = JsonResponse({"detail": _("Something went wrong")}, status=500)
        return cls(response.status_code, response.reason_phrase, list(response.items()), response.content)

    @property
    def held_bytes(self) -> int:
        """The memory or disk that it takes until its client has it all."""
        return len(self.body) if isinstance(self.body, bytes) else self.body.held_bytes


def _is_temporary(file: object) -> bool:
    """A temporary file on disk has a number for a name."""
    return isinstance(file, io.BytesIO) or isinstance(getattr(file, "name", ""), int)
