"""Spot checks and doubtful labels: filed documents that wait for a person's look."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import ID_PATTERN, user_of, valid
from library.api.document_serializers import NAMES, DocumentSerializer, NamesTopics
from library.api.refusals import Refusal
from library.models import Document, DoubtfulLabel, SpotCheck
from library.services.documents import labels
from library.services.promise import spot_checks, tightening
from library.services.topics.topic_tree import current_tree
from library.services.trained import doubtful_labels


class LanguageFilter(filters.FilterSet):
    language = filters.CharFilter("document__language")


class AnswerSerializer(serializers.Serializer):
    topics = serializers.ListField(child=serializers.CharField(), allow_empty=False, help_text="Names of topics.")
    revision = serializers.IntegerField(required=False, help_text="If it is no longer current, the reply is 409.")


def _answer_in(request: Request, document: Document) -> tuple[list[int], int | None]:
    answer = valid(AnswerSerializer, request.data)
    tree = current_tree()
    return [tree.get(name, document.language) for name in answer["topics"]], answer.get("revision")


class WaitingSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="document_id", help_text="The same as its document's.")
    external_id = serializers.CharField(source="document.external_id", allow_null=True)
    language = serializers.CharField(source="document.language")
    title = serializers.CharField(source="document")
    revision = serializers.IntegerField(source="document.revision")


class FullSpotCheckSerializer(WaitingSerializer):
    abstract = serializers.CharField(source="document.abstract")
    text = serializers.CharField(source="document.content.text")


class VerdictSerializer(serializers.Serializer):
    right = serializers.BooleanField(help_text="Whether every topic that the model gave is in the answer.")
    filed = NAMES
    topics = NAMES


class SpotCheckViewSet(viewsets.ReadOnlyModelViewSet):
    """The open spot checks, without the model's answer. Take them in this order, which is random."""

    queryset: QuerySet[SpotCheck] = spot_checks.open_checks().select_related("document").order_by(*spot_checks.IN_TURN)
    filterset_class = LanguageFilter
    lookup_field, lookup_url_kwarg = "document", "pk"
    lookup_value_regex = ID_PATTERN

    def get_serializer_class(self) -> Any:
        return FullSpotCheckSerializer if self.action == "retrieve" else WaitingSerializer

    @extend_schema(request=AnswerSerializer, responses={200: VerdictSerializer, 409: Refusal})
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, pk: str) -> Response:
        """Give the document its topics, and learn what the model had said."""
        check = self.get_object()
        document = check.document
        topics, revision = _answer_in(request, document)
        right = spot_checks.answer(document, topics, user_of(request), revision)
        tightening.watch()
        tree = current_tree()
        filed, given = (tree.names(ids, document.language) for ids in (check.topics, document.topics))
        return Response({"right": right, "filed": filed, "topics": given})


class DoubtfulLabelSerializer(NamesTopics, WaitingSerializer):
    topics = serializers.SerializerMethodField(help_text="The label in doubt.")
    suggested = serializers.SerializerMethodField(help_text="By a model that had not trained on the document.")
    strength = serializers.FloatField(help_text="From 0 to 1.")

    def get_topics(self, doubt: DoubtfulLabel) -> list[str]:
        return self.tree.names(doubt.topics, doubt.document.language)

    def get_suggested(self, doubt: DoubtfulLabel) -> list[str]:
        return self.tree.names(self.tree.live_ids(doubt.suggested), doubt.document.language)


class DoubtfulLabelViewSet(viewsets.ReadOnlyModelViewSet):
    """People's labels that the models most disagree with, the likeliest mistakes first."""

    queryset = doubtful_labels.open_doubts().select_related("document").order_by("-strength", "document")
    serializer_class = DoubtfulLabelSerializer
    filterset_class = LanguageFilter
    lookup_field, lookup_url_kwarg = "document", "pk"
    lookup_value_regex = ID_PATTERN

    @extend_schema(request=AnswerSerializer, responses={200: DocumentSerializer, 409: Refusal})
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, pk: str) -> Response:
        """Keep the label or correct it. Either way it leaves the list."""
        document = self.get_object().document
        topics, revision = _answer_in(request, document)
        return Response(DocumentSerializer(labels.confirm(document, topics, user_of(request), revision=revision)).data)
