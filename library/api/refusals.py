"""The library's refusals as HTTP replies."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers, status, views
from rest_framework.response import Response

from library.formats.limits import LimitExceeded
from library.services.errors import REFUSALS, ChangedMeanwhile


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
