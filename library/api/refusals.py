"""The library's refusals as HTTP replies."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from rest_framework import exceptions, serializers, status, views
from rest_framework.response import Response

from library.formats.limits import LimitExceeded
from library.locale.stored import translated
from library.services.base.errors import REFUSALS, ChangedMeanwhile


class Refusal(serializers.Serializer):
    """Where particular fields are wrong, each has a key of its own too."""

    detail = serializers.CharField(help_text="What is wrong, and what to do about it.")


def handle_exception(error: Exception, context: Mapping[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        error = LimitExceeded("The form is too large. Send a long text as JSON, or as a file.")
    if isinstance(error, exceptions.UnsupportedMediaType):
        remedy = "Send JSON with “Content-Type: application/json”, or a file as multipart/form-data."
        return Response({"detail": f"{error.detail} {remedy}"}, error.status_code)
    if isinstance(error, serializers.ValidationError):
        by_field = error.detail if isinstance(error.detail, dict) else {}
        return Response({**by_field, "detail": " ".join(_causes(error.detail, ""))}, status.HTTP_400_BAD_REQUEST)
    if not isinstance(error, REFUSALS):
        return views.exception_handler(error, dict(context))
    if isinstance(error, ChangedMeanwhile):
        return Response({"detail": translated(str(error))}, status.HTTP_409_CONFLICT)
    if isinstance(error, LimitExceeded):
        return Response({"detail": translated(str(error))}, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    return Response({"detail": translated(str(error))}, status.HTTP_400_BAD_REQUEST)


def _causes(errors: Any, field: str) -> list[str]:
    if isinstance(errors, Mapping):
        return [
            cause for key, item in errors.items() for cause in _causes(item, key if isinstance(key, str) else field)
        ]
    if isinstance(errors, list):
        return list(dict.fromkeys(cause for item in errors for cause in _causes(item, field)))
    return [str(errors) if field in ("", "detail", "non_field_errors") else f"{field}: {errors}"]
