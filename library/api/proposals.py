"""The topics that Classmark proposes for the documents that have none."""

from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.languages import language_code
from library.api.conventions import SCHEME_PARAMETER, scheme_of, user_of, valid
from library.api.jobs import JobSerializer
from library.api.refusals import Refusal
from library.api.scheme_rows import SchemeRows, asked_scheme, scheme_slug
from library.models import ProposalState, ProposedTopic
from library.services.proposals import deciding, describing, grouping


class TypicalSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField(source="__str__")


class CloseSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    closeness = serializers.FloatField(help_text="From 0 to 1.")


class ProposedTopicSerializer(serializers.ModelSerializer):
    scheme = scheme_slug()
    typical = serializers.SerializerMethodField(help_text="Of an open one: its most typical documents.")
    close_to = serializers.SerializerMethodField(help_text="Of an open one: the closest open ones.")

    class Meta:
        model = ProposedTopic
        fields = read_only_fields = (
            *("id", "scheme", "language", "state", "name", "keywords"),
            *("size", "typical", "close_to", "topic"),
        )

    @extend_schema_field(TypicalSerializer(many=True))
    def get_typical(self, proposal: ProposedTopic) -> Any:
        row = self._described(proposal)
        return TypicalSerializer(row.typical if row else [], many=True).data

    @extend_schema_field(CloseSerializer(many=True))
    def get_close_to(self, proposal: ProposedTopic) -> list[dict[str, float]]:
        row = self._described(proposal)
        return [{"id": other.pk, "closeness": round(value, 3)} for other, value in row.close] if row else []

    def _described(self, proposal: ProposedTopic) -> describing.Described | None:
        if "described" not in self.context:
            rows = describing.described(describing.listed(scheme_id=proposal.scheme_id))
            self.context["described"] = {row.proposal.pk: row for row in rows}
        return self.context["described"].get(proposal.pk)


class FullProposedTopicSerializer(ProposedTopicSerializer):
    class Meta(ProposedTopicSerializer.Meta):
        fields = read_only_fields = (*ProposedTopicSerializer.Meta.fields, "documents")  # type: ignore[assignment]


class ProposingSerializer(serializers.Serializer):
    scheme = asked_scheme()
    language = serializers.CharField(default="", allow_blank=True, help_text="Default: all that have enough documents.")


class ProposalNameSerializer(serializers.Serializer):
    name = serializers.CharField()


class JoiningSerializer(serializers.Serializer):
    ids = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=10**18), max_length=1000)


class ProposalFilter(filters.FilterSet):
    language = filters.CharFilter()
    state = filters.ChoiceFilter(choices=ProposalState.choices, help_text="Default: `open`.")


_CHANGING: dict[str, Any] = {"responses": {200: FullProposedTopicSerializer, 400: Refusal, 409: Refusal}}


class ProposedTopicViewSet(SchemeRows):
    """Groups among the documents that wait without a topic, the largest of each language first."""

    queryset = ProposedTopic.objects.order_by("language", "-size", "id")
    filterset_class = ProposalFilter

    def get_serializer_class(self) -> type[serializers.BaseSerializer]:
        return ProposedTopicSerializer if self.action == "list" else FullProposedTopicSerializer

    def filter_queryset(self, queryset: Any) -> Any:
        if self.action != "list":
            return queryset
        state = self.request.query_params.get("state") or ProposalState.OPEN
        return super().filter_queryset(queryset).filter(state=state).defer("documents")

    @extend_schema(
        parameters=[SCHEME_PARAMETER],
        request=ProposingSerializer,
        responses={202: JobSerializer(many=True), 400: Refusal},
        filters=False,
    )
    def create(self, request: Request) -> Response:
        """Start a job for each language. Its proposals replace the open ones."""
        language = language_code(valid(ProposingSerializer, request.data)["language"])
        started = grouping.request(language, user_of(request), scheme_of(request).pk)
        return Response(JobSerializer(started, many=True).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=ProposalNameSerializer, **_CHANGING)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Rename it."""
        deciding.rename({self.get_object().pk: valid(ProposalNameSerializer, request.data)["name"]})
        return self.retrieve(request)

    @extend_schema(request=JoiningSerializer, **_CHANGING)
    @action(detail=False, methods=["post"])
    def join(self, request: Request) -> Response:
        """Replace several by one."""
        return Response(self.get_serializer(deciding.join(valid(JoiningSerializer, request.data)["ids"])).data)

    @extend_schema(request=None, responses={202: JobSerializer, 204: None, 409: Refusal})
    @action(detail=True, methods=["post"])
    def split(self, request: Request, pk: str) -> Response:
        """Start a job that replaces it by two. 204 means that it had been joined, and its parts are open again."""
        if job := deciding.split(self.get_object().pk, user_of(request)):
            return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=None, **_CHANGING)
    @action(detail=True, methods=["post"])
    def drop(self, request: Request, pk: str) -> Response:
        """Its documents are not proposed again, unless it is restored."""
        deciding.drop([self.get_object().pk])
        return self.retrieve(request)

    @extend_schema(request=None, **_CHANGING)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        """Open a dropped one again."""
        deciding.restore([self.get_object().pk])
        return self.retrieve(request)

    @extend_schema(request=None, **_CHANGING)
    @action(detail=True, methods=["post"])
    def accept(self, request: Request, pk: str) -> Response:
        """Make it a topic with seed words, or give those to the topic of its name. No document gets a label."""
        deciding.accept([self.get_object().pk])
        return self.retrieve(request)
