"""What every endpoint shares: JSON in and out, ids, the account and the scheme."""

import json
from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

import orjson
from django.contrib.auth.models import User
from drf_spectacular.utils import OpenApiParameter
from rest_framework import exceptions, negotiation, parsers, renderers, serializers
from rest_framework.request import Request

from library.formats.encoding import decode
from library.formats.limits import limits
from library.formats.records.values.fields import storable
from library.models import Scheme
from library.services.topics.schemes import scheme_named

# Longer numbers are no id, and would overflow PostgreSQL's integers.
ID_PATTERN = r"[0-9]{1,18}"
# For `extend_schema(parameters=...)`, where a view calls `scheme_of`.
SCHEME_PARAMETER = OpenApiParameter("scheme", str, description="A scheme's `slug`. Without it, the main scheme.")


class JSONParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        body = _body(stream)
        try:
            return orjson.loads(body)
        except orjson.JSONDecodeError:
            pass
        # Python and pandas write NaN and lone surrogates, and one such value must not cost a list its other records.
        try:
            lenient = json.loads(decode(body), parse_constant=lambda _name: None, strict=False)
            return orjson.loads(storable(json.dumps(lenient, ensure_ascii=False)))
        except (ValueError, RecursionError) as error:
            raise exceptions.ParseError(f"The request is not valid JSON: {error}") from error


class FormParser(parsers.FormParser):
    """A form, or JSON that is sent as one: `curl -d` calls everything a form."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        body = _body(stream)
        if body.lstrip().startswith((b"{", b"[")):
            return JSONParser().parse(BytesIO(body))
        return super().parse(BytesIO(body), media_type, parser_context)


def _body(stream: IO[bytes]) -> bytes:
    allowed = limits()
    body = stream.read(allowed.max_record_size + 1)
    allowed.check("max_record_size", len(body), "The request")
    return body


class JSONRenderer(renderers.BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else orjson.dumps(data, default=str, option=orjson.OPT_NON_STR_KEYS)


class FileReplies(negotiation.DefaultContentNegotiation):
    """For views that reply with a file: neither `Accept` nor `?format=` asks for a renderer. Errors are JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def user_of(request: Request) -> User:
    assert isinstance(request.user, User)  # every endpoint needs an account
    return request.user


def scheme_of(request: Request) -> Scheme:
    """The one that the address or the body names, or else the main one. A list's view must set `takes_scheme`."""
    in_body = request.data.get("scheme") if isinstance(request.data, Mapping) else None
    if not isinstance(in_body, str | None):
        raise serializers.ValidationError({"scheme": "Give a scheme's slug, as text."})
    named = {scheme_named(slug) for slug in (*request.query_params.getlist("scheme"), in_body) if slug}
    if len(named) > 1:
        raise serializers.ValidationError({"scheme": "Name one scheme, not several."})
    return named.pop() if named else scheme_named(None)


def valid(serializer: type[serializers.Serializer], data: Any, *, partial: bool = False) -> dict[str, Any]:
    """What a request asks for, or a refusal that names each wrong field."""
    checked = serializer(data=data, partial=partial)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)
