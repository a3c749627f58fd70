"""What every endpoint shares: JSON in and out, pages, and refusals."""

from collections.abc import Mapping
from typing import IO, Any

import orjson
from django.contrib.auth.models import User
from rest_framework import exceptions, pagination, parsers, renderers, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from library.formats.encoding import decode
from library.formats.limits import LimitExceeded, limits
from library.services.errors import REFUSALS, ChangedMeanwhile

# Longer numbers are no id, and would overflow PostgreSQL's integers.
ID_PATTERN = r"[0-9]{1,18}"


class JSONParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        allowed = limits()
        body = stream.read(allowed.max_record_size + 1)
        allowed.check("max_record_size", len(body), "The request")
        try:
            return orjson.loads(decode(body))
        except orjson.JSONDecodeError as error:
            raise exceptions.ParseError(f"The request is not valid JSON: {error}") from error


class JSONRenderer(renderers.BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else orjson.dumps(data, default=str, option=orjson.OPT_NON_STR_KEYS)


class Pages(pagination.PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 1000


class Refusal(serializers.Serializer):
    detail = serializers.CharField(help_text="What is wrong, and what to do about it.")


def handle_exception(error: Exception, context: Mapping[str, Any]) -> Response | None:
    if not isinstance(error, REFUSALS):
        return views.exception_handler(error, dict(context))
    if isinstance(error, ChangedMeanwhile):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
    if isinstance(error, LimitExceeded):
        return Response({"detail": str(error)}, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    return Response({"detail": str(error)}, status.HTTP_400_BAD_REQUEST)


def user_of(request: Request) -> User:
    assert isinstance(request.user, User)  # every endpoint needs an account
    return request.user
