"""How Annif's API differs from Classmark's own: its credentials, its requests and its errors."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import IO, Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import QueryDict
from rest_framework import parsers, serializers, views
from rest_framework.response import Response

from library.api.authentication import TokenAsPassword, TokenAuthentication
from library.api.conventions import JSONParser
from library.api.refusals import handle_exception
from library.formats.limits import LimitExceeded, limits
from library.formats.records.values.fields import storable

MAX_DOCUMENTS = 1000  # Annif itself takes 32


class FormParser(parsers.BaseParser):
    """A form here holds a whole document, which may be past Django's limit for forms."""

    media_type = "application/x-www-form-urlencoded"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> QueryDict:
        allowed = limits()
        body = stream.read(allowed.max_record_size + 1)
        allowed.check("max_record_size", len(body), "The request")
        return QueryDict(body)


class AnnifView(views.APIView):
    # No session: a browser that is logged in must not be made to post here by another site.
    authentication_classes = [TokenAsPassword, TokenAuthentication]
    parser_classes = [FormParser, parsers.MultiPartParser, JSONParser]
    schema = None  # Annif's own OpenAPI file describes these

    def get_exception_handler(self) -> Callable[..., Response | None]:
        return _problem


def _problem(error: Exception, context: Mapping[str, Any]) -> Response | None:
    """RFC 9457, as Annif gives its errors."""
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent):
        error = LimitExceeded("The form is too large. Send one text, as application/x-www-form-urlencoded.")
    if (response := handle_exception(error, context)) is not None:
        status = HTTPStatus(response.status_code)
        detail = response.data["detail"]
        response.data = {"type": "about:blank", "title": status.phrase, "status": status.value, "detail": detail}
        response.content_type = "application/problem+json"
    return response


class AnyText(serializers.CharField):
    """Text taken from a PDF may hold NUL and the like, which are no reason to refuse it."""

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation(storable(data) if isinstance(data, str) else data)


class Options(serializers.Serializer):
    limit = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=10)
    threshold = serializers.FloatField(min_value=0, max_value=1, default=0)
    language = serializers.CharField(default="", allow_blank=True)
    branch = serializers.CharField(default="", allow_blank=True)  # Annif has none


class Document(serializers.Serializer):
    text = AnyText(allow_blank=True)
    document_id = AnyText(allow_blank=True, allow_null=True, default=None, trim_whitespace=False)
    metadata = serializers.DictField(default=dict)


class OneText(Options):
    text = AnyText(allow_blank=True)
    metadata_title = AnyText(allow_blank=True, default="")


class Batch(serializers.Serializer):
    documents = serializers.ListField(child=Document(), max_length=MAX_DOCUMENTS)
