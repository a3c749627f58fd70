"""Spot checks and doubtful labels: filed documents that wait for a person's look."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import ID_PATTERN, SCHEME_PARAMETER, scheme_of, user_of, valid
from library.api.document_corrections import topics_named
from library.api.document_serializers import NAMES, DocumentSerializer, NamesTopics
from library.api.refusals import Refusal
from library.api.scheme_rows import asked_scheme, scheme_slug
from library.models import DoubtfulLabel, SpotCheck
from library.services.documents import labels, placements
from library.services.promise import spot_checks, tightening
from library.services.topics.topic_tree import current_tree
from library.services.trained import doubtful_labels


class LanguageFilter(filters.FilterSet):
    language = filters.CharFilter("document__language")


class AnswerSerializer(serializers.Serializer):
    scheme = asked_scheme()
    topics = serializers.ListField(child=serializers.CharField(), allow_empty=False, help_text="Names of topics.")
    revision = serializers.IntegerField(required=False, help_text="If it is no longer current, the reply is 409.")


def _answer_in(request: Request, row: SpotCheck | DoubtfulLabel) -> tuple[list[int], int | None]:
    answer = valid(AnswerSerializer, request.data)
    return topics_named(answer["topics"], row.scheme_id, row.document.language), answer.get("revision")


class WaitingSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="document_id", help_text="The same as its document's.")
    scheme = scheme_slug()
    external_id = serializers.CharField(source="document.external_id", allow_null=True)
    language = serializers.CharField(source="document.language")
    title = serializers.CharField(source="document")
    revision = serializers.IntegerField(source="document.revision")


class FullSpotCheckSerializer(WaitingSerializer):
    abstract = serializers.CharField(source="document.abstract")
    text = serializers.CharField(source="document.content.text")
    choices = serializers.SerializerMethodField(help_text="For subjects, those to choose from, by their names.")

    def get_choices(self, check: SpotCheck) -> list[str]:
        [placed], tree = placements.in_scheme([check.document], check.scheme_id), current_tree(check.scheme_id)
        return tree.names(spot_checks.choices(placed, tree), check.document.language)


class VerdictSerializer(serializers.Serializer):
    right = serializers.BooleanField(
        help_text="Whether every topic that the model gave is in the answer or, for a broader class, above one that is."
    )
    filed = NAMES
    topics = NAMES


@extend_schema(parameters=[SCHEME_PARAMETER])
class WaitingViewSet(viewsets.ReadOnlyModelViewSet):
    # A row goes by its document's id, so every request is about one scheme.
    takes_scheme = True
    filterset_class = LanguageFilter
    lookup_field, lookup_url_kwarg, lookup_value_regex = "document", "pk", ID_PATTERN


class SpotCheckViewSet(WaitingViewSet):
    """The open spot checks, without the model's answer. Take them in this order, which is random."""

    queryset = SpotCheck.objects.none()

    def get_queryset(self) -> QuerySet[SpotCheck]:
        checks = spot_checks.open_checks(scheme_of(self.request).pk)
        return checks.select_related("document", "scheme").order_by(*spot_checks.IN_TURN)

    def get_serializer_class(self) -> Any:
        return FullSpotCheckSerializer if self.action == "retrieve" else WaitingSerializer

    @extend_schema(request=AnswerSerializer, responses={200: VerdictSerializer, 409: Refusal})
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, pk: str) -> Response:
        """Give the document its topics, and learn what the model had said."""
        check = self.get_object()
        document = check.document
        topics, revision = _answer_in(request, check)
        right = spot_checks.answer(document, topics, user_of(request), revision, check.scheme_id)
        tightening.watch()
        tree = current_tree(check.scheme_id)
        filed, given = (tree.names(ids, document.language) for ids in (check.topics, tree.live_ids(topics)))
        return Response({"right": right, "filed": filed, "topics": given})


class DoubtfulLabelSerializer(NamesTopics, WaitingSerializer):
    topics = serializers.SerializerMethodField(help_text="The label in doubt.")
    suggested = serializers.SerializerMethodField(help_text="By a model that had not trained on the document.")
    strength = serializers.FloatField(help_text="From 0 to 1.")

    def get_topics(self, doubt: DoubtfulLabel) -> list[str]:
        return self.tree_of(doubt.scheme_id).names(doubt.topics, doubt.document.language)

    def get_suggested(self, doubt: DoubtfulLabel) -> list[str]:
        tree = self.tree_of(doubt.scheme_id)
        return tree.names(tree.suggestible(doubt.suggested), doubt.document.language)


class DoubtfulLabelViewSet(WaitingViewSet):
    """People's labels that the models most disagree with, the likeliest mistakes first."""

    queryset = DoubtfulLabel.objects.none()
    serializer_class = DoubtfulLabelSerializer

    def get_queryset(self) -> QuerySet[DoubtfulLabel]:
        doubtful = doubtful_labels.still_open(scheme_of(self.request).pk)
        return doubtful.select_related("document", "scheme").order_by("-strength", "document")

    @extend_schema(request=AnswerSerializer, responses={200: DocumentSerializer, 409: Refusal})
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, pk: str) -> Response:
        """Keep the label or correct it. Either way it leaves the list."""
        doubt = self.get_object()
        topics, revision = _answer_in(request, doubt)
        labels.confirm(doubt.document, topics, user_of(request), revision=revision, scheme_id=doubt.scheme_id)
        return Response(DocumentSerializer(doubt.document, context={"scheme": doubt.scheme}).data)
