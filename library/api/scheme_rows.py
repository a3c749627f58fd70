"""What the endpoints share whose rows each belong to a scheme."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import ID_PATTERN, SCHEME_PARAMETER, scheme_of


def scheme_slug() -> serializers.CharField:
    return serializers.CharField(source="scheme.slug", read_only=True, help_text="Its scheme's `slug`.")


def asked_scheme() -> serializers.CharField:
    """Only describes the key in a request's body. `scheme_of` reads it."""
    return serializers.CharField(required=False, allow_blank=True, allow_null=True, help_text="Default: the main one.")


class SchemeRows(viewsets.ReadOnlyModelViewSet):
    # The list is of one scheme. An id needs none, since it names one row among those of all schemes.
    takes_scheme = True
    lookup_value_regex = ID_PATTERN

    def get_queryset(self) -> QuerySet[Any]:
        rows = super().get_queryset().select_related("scheme")
        return rows.filter(scheme=scheme_of(self.request)) if self.action == "list" else rows

    @extend_schema(parameters=[SCHEME_PARAMETER])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().list(request, *args, **kwargs)
