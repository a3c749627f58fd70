"""Waitress stores a whole request before Django sees any of it. This decides how much of one it will store."""

import logging
from importlib import import_module

import orjson
from django.conf import settings
from django.contrib import auth
from django.db import Error, connection
from django.http import HttpRequest, parse_cookie
from rest_framework.exceptions import APIException
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from library.api.authentication import TokenAsPassword, TokenAuthentication
from library.formats.limits import MB, limits
from library.services.roles import Role, has_role
from library.site import logs, outages

logger = logging.getLogger(__name__)

# Up to this size a request is stored without asking who sends it. Beyond it, strangers could fill the disk.
ANONYMOUS_BYTES = 8 * MB
_FORM_OVERHEAD = 1 * MB


class Refusal:
    """A reply in the form that waitress expects of its errors."""

    def __init__(self, status: str, detail: str) -> None:
        self.status, self.detail = status, detail

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        return self.status, [("Content-Type", "application/json")], orjson.dumps({"detail": self.detail})


class GatedParser(HTTPRequestParser):
    _admitted = False

    def received(self, data: bytes) -> int:
        try:
            consumed: int = super().received(data)
            refusal = self._judge(max(self.content_length, self.body_bytes_received))
        except (OSError, Error) as outage:
            logger.warning("A request could not be received: %s", logs.describe(outage))
            consumed, refusal = len(data), Refusal("503 Service Unavailable", outages.explain(outage))
        if refusal:
            self.error, self.completed, self.expect_continue = refusal, True, False
        return consumed

    def _judge(self, size: int) -> Refusal | None:
        if size <= ANONYMOUS_BYTES:
            return None
        if not self._admitted:
            if not _is_signed_in(self.headers):
                return Refusal("401 Unauthorized", "Sign in as a librarian, or send one's token, to upload this much.")
            self._admitted, self._limits = True, limits()
        limit = max("max_unpacked_size", "max_file_size", key=lambda name: getattr(self._limits, name))
        if size > getattr(self._limits, limit) + _FORM_OVERHEAD:
            return Refusal("413 Content Too Large", str(self._limits.exceeded(limit, "The upload")))
        return None


class GatedChannel(HTTPChannel):
    parser_class = GatedParser


def _is_signed_in(headers: dict[str, str]) -> bool:
    request = HttpRequest()
    request.META = {f"HTTP_{name}": value for name, value in headers.items()}
    session_key = parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    try:
        tokens = (way().authenticate(request) for way in (TokenAuthentication, TokenAsPassword))  # type: ignore[arg-type]
        user, _token = next(filter(None, tokens), None) or (auth.get_user(request), None)
        return has_role(user, Role.LIBRARIAN)
    except APIException:
        return False
    finally:
        connection.close()
