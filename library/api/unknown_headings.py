"""The headings that controlled schemes do not know."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.utils.translation import get_language
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import SCHEME_PARAMETER, scheme_of, user_of, valid
from library.api.refusals import Refusal
from library.models.imports import UnknownHeading
from library.services.documents import heading_lists, unknown_headings
from library.services.topics.topic_tree import current_tree


class HeadingSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    scheme = serializers.CharField()
    heading = serializers.CharField()
    documents = serializers.IntegerField(help_text="Those outside the bin on which it waits.")
    topic = serializers.CharField(allow_null=True, help_text="The nearest topic, or the one that it was mapped to.")


class StateFilter(filters.FilterSet):
    """Only describes the parameter. The states are not all in one table."""

    state = filters.ChoiceFilter(choices=[(state, state) for state in heading_lists.STATES])


class StateSerializer(serializers.Serializer):
    state = serializers.ChoiceField(heading_lists.STATES, default="waiting")


class MappingSerializer(serializers.Serializer):
    topic = serializers.CharField(help_text="A name, path, notation or URI in the heading's scheme.")


class SettledSerializer(serializers.Serializer):
    labelled = serializers.IntegerField(help_text="Documents that were given the topic.")
    kept = serializers.IntegerField(help_text="Documents that keep the topics which a librarian gave them.")
    left = serializers.BooleanField(help_text="Whether further documents get the topic shortly.")


_ID = OpenApiParameter("id", UUID, OpenApiParameter.PATH)
_SETTLING: dict[str, Any] = {"parameters": [_ID], "responses": {200: SettledSerializer, 400: Refusal}}
_EMPTY: dict[str, Any] = {"parameters": [_ID], "request": None, "responses": {204: None, 400: Refusal}}


class UnknownHeadingViewSet(viewsets.GenericViewSet):
    queryset = UnknownHeading.objects.none()
    serializer_class = HeadingSerializer
    filterset_class = StateFilter
    takes_scheme = True
    lookup_value_regex = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

    @extend_schema(parameters=[SCHEME_PARAMETER])
    def list(self, request: Request) -> Response:
        """One scheme's, the commonest first."""
        scheme, state = scheme_of(request), valid(StateSerializer, request.query_params)["state"]
        shown = self.paginate_queryset(heading_lists.in_state(state, scheme.pk)) or []
        return self.get_paginated_response(heading_lists.described(heading_lists.listed(shown)))

    @extend_schema(request=MappingSerializer, **_SETTLING)
    @action(detail=True, methods=["post"], url_path="map")
    def map_to(self, request: Request, pk: str) -> Response:
        """Give all its records a topic. Later imports read the heading as that topic."""
        name = valid(MappingSerializer, request.data)["topic"]
        topic = current_tree(unknown_headings.heading_with(UUID(pk)).scheme_id).get(name, get_language())
        return Response(asdict(unknown_headings.map_to(UUID(pk), topic, user_of(request))))

    @extend_schema(request=None, **_SETTLING)
    @action(detail=True, methods=["post"])
    def accept(self, request: Request, pk: str) -> Response:
        """Make it a new topic, and give that to all its records."""
        return Response(asdict(unknown_headings.accept(UUID(pk), user_of(request))))

    @extend_schema(**_EMPTY)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, pk: str) -> Response:
        """It stays on its records, but no longer waits and is no longer reported."""
        unknown_headings.dismiss(UUID(pk))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(**_EMPTY)
    @action(detail=True, methods=["post"])
    def forget(self, request: Request, pk: str) -> Response:
        """Take back a mapping or a dismissal. Documents keep the topics that they were given."""
        if not unknown_headings.forget(UUID(pk)):
            raise exceptions.NotFound("This heading was neither mapped nor dismissed.")
        return Response(status=status.HTTP_204_NO_CONTENT)
