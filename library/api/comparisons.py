"""Comparing methods on the library's own labels."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.languages import language_code
from classifier.methods import METHODS
from library.api.conventions import ID_PATTERN, SCHEME_PARAMETER, scheme_of, user_of, valid
from library.api.jobs import JobSerializer
from library.api.scheme_rows import SchemeRows, asked_scheme, scheme_slug
from library.api.trained import ModelSerializer, ScoresSerializer, named_scores
from library.models import Comparison, ComparisonResult, Job
from library.services.base import jobs
from library.services.training import comparisons


class ResultSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="__str__", read_only=True)
    active = serializers.BooleanField(source="model.active", read_only=True, default=False)
    auto_archivable = serializers.FloatField(
        source="policy.coverage",
        read_only=True,
        allow_null=True,
        help_text="The share of documents that it could archive by itself at the target precision.",
    )
    scores = serializers.SerializerMethodField(help_text="Null until it has run, and if it failed.")

    class Meta:
        model = ComparisonResult
        fields = read_only_fields = (
            *("id", "name", "method", "options", "model", "active", "error", "scores", "auto_archivable"),
            *("policy", "details", "training_seconds", "test_seconds", "test_documents"),
        )

    @extend_schema_field(ScoresSerializer(allow_null=True))
    def get_scores(self, result: ComparisonResult) -> dict[str, Any] | None:
        return named_scores(result.evaluation, result.comparison) if result.evaluation else None


class ComparisonSerializer(serializers.ModelSerializer):
    scheme = scheme_slug()
    job = serializers.IntegerField(source="job_id", read_only=True)
    status = serializers.CharField(source="job.status", read_only=True)
    progress = serializers.FloatField(source="job.progress", read_only=True)
    step = serializers.CharField(source="job.step", read_only=True, allow_blank=True)
    error = serializers.CharField(source="job.error", read_only=True, allow_blank=True)

    class Meta:
        model = Comparison
        fields = read_only_fields = (
            *("id", "scheme", "language", "folds", "documents"),
            *("job", "status", "progress", "step", "error", "created_at"),
        )


class FullComparisonSerializer(ComparisonSerializer):
    results = ResultSerializer(many=True, read_only=True)

    class Meta(ComparisonSerializer.Meta):
        fields = (*ComparisonSerializer.Meta.fields, "results")  # type: ignore[assignment]


class ComparingSerializer(serializers.Serializer):
    scheme = asked_scheme()
    language = serializers.CharField(default="", allow_blank=True, help_text="Needed if several have labels.")
    methods = serializers.ListField(
        child=serializers.ChoiceField(list(METHODS)),
        default=list,
        max_length=50,
        help_text=f"Default: {', '.join(comparisons.DEFAULT_METHODS)}.",
    )
    preprocessings = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=50, help_text="Each doc2vec method runs with each."
    )
    options = serializers.DictField(default=dict, help_text="Each goes to the methods that have it.")
    folds = serializers.IntegerField(default=comparisons.DEFAULT_FOLDS, min_value=2, max_value=comparisons.MOST_FOLDS)


class ComparisonViewSet(SchemeRows):
    """Methods side by side, newest first. One comparison shows its results as they come."""

    queryset = Comparison.objects.select_related("job").order_by("-id")
    filterset_fields = ["language"]

    def get_serializer_class(self) -> type[serializers.BaseSerializer]:
        return ComparisonSerializer if self.action == "list" else FullComparisonSerializer

    @extend_schema(
        parameters=[SCHEME_PARAMETER], request=ComparingSerializer, responses={202: FullComparisonSerializer}
    )
    def create(self, request: Request) -> Response:
        """Start a comparison. It changes no active model."""
        asked = valid(ComparingSerializer, request.data)
        asked.pop("scheme", None)
        asked["scheme_id"] = scheme_of(request).pk
        comparison = comparisons.start(language_code(asked.pop("language")), **asked, user=user_of(request))
        return Response(FullComparisonSerializer(comparison).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop it. The results so far are kept."""
        comparison = self.get_object()
        jobs.cancel(comparison.job)
        return Response(FullComparisonSerializer(comparison).data)

    @extend_schema(
        request=None,
        parameters=[OpenApiParameter("result", int, OpenApiParameter.PATH)],
        responses={200: ModelSerializer, 202: JobSerializer},
    )
    @action(detail=True, methods=["post"], url_path=f"results/(?P<result>{ID_PATTERN})/activate")
    def activate(self, request: Request, pk: str, result: str) -> Response:
        """Make a result the active model. 202 means that its file was pruned, so it is being trained again."""
        outcome = comparisons.activate(get_object_or_404(self.get_object().results, pk=result), user_of(request))
        if isinstance(outcome, Job):
            return Response(JobSerializer(outcome).data, status.HTTP_202_ACCEPTED)
        return Response(ModelSerializer(outcome).data)
