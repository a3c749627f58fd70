"""Models, and their evaluations."""

from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.languages import language_code
from classifier.methods import METHODS
from library.api.conventions import SCHEME_PARAMETER, scheme_of, user_of, valid
from library.api.jobs import JobSerializer
from library.api.scheme_rows import SchemeRows, asked_scheme, scheme_slug
from library.models import Comparison, TrainedModel
from library.services.promise import model_versions
from library.services.promise.promise_text import describe_model, describe_weakness
from library.services.topics.topic_tree import current_tree
from library.services.trained import figures
from library.services.trained.confusion import cells_of
from library.services.trained.suggestions import active_models
from library.services.training import training_jobs

VERSIONS = TrainedModel.objects.exclude(file="").order_by("-id")
_FIGURES = ("accuracy", "macro_f1", "ndcg_at_10", "f1_at_5", "precision_at_5", "recall_at_5")


def _figure(name: str, about: str = "") -> serializers.FloatField:
    return serializers.FloatField(source=f"figures.{name}", read_only=True, allow_null=True, help_text=about or None)


class ModelSerializer(serializers.ModelSerializer):
    scheme = scheme_slug()
    accuracy = _figure("accuracy", "The share of documents that got exactly their topics: the figure for classes.")
    macro_f1 = _figure("macro_f1")
    ndcg_at_10 = _figure("ndcg_at_10", "With the next three, the figures for subjects.")
    f1_at_5 = _figure("f1_at_5")
    precision_at_5 = _figure("precision_at_5")
    recall_at_5 = _figure("recall_at_5")
    promise = serializers.SerializerMethodField(help_text="What it archives, or what is missing before it can.")
    warning = serializers.SerializerMethodField(help_text="Why it should not be trusted, or nothing.")

    class Meta:
        model = TrainedModel
        fields = read_only_fields = (
            *("id", "scheme", "language", "version", "method", "options", "active", "held", "automatic", "rejected"),
            *(
                "documents",
                *_FIGURES,
                "policy",
                "promise",
                "warning",
                "trade_off",
                "details",
                "seconds",
                "created_at",
            ),
        )

    def to_representation(self, trained: TrainedModel) -> dict[str, Any]:
        unmeasured = {} if trained.figures.get("documents") else dict.fromkeys(_FIGURES)
        return super().to_representation(trained) | unmeasured

    def get_promise(self, trained: TrainedModel) -> str:
        return describe_model(trained)

    def get_warning(self, trained: TrainedModel) -> str:
        return describe_weakness(trained)


class TrainingSerializer(serializers.Serializer):
    scheme = asked_scheme()
    language = serializers.CharField(default="", allow_blank=True, help_text="Default: each that can have a model.")
    method = serializers.ChoiceField(list(METHODS), required=False, help_text="Default: the active model's.")
    options = serializers.DictField(default=dict)
    preprocessing = serializers.CharField(required=False, help_text="For the doc2vec methods.")


class RollbackSerializer(serializers.Serializer):
    scheme = asked_scheme()
    language = serializers.CharField(default="", help_text="Needed only if several languages have a model.")


class TrainingStartedSerializer(JobSerializer):
    scheme = scheme_slug()
    jobs = JobSerializer(many=True, read_only=True, help_text="One a language. The other fields are the last one's.")

    class Meta(JobSerializer.Meta):
        fields = (*JobSerializer.Meta.fields, "scheme", "jobs")  # type: ignore[assignment]


class ModelViewSet(SchemeRows):
    """A scheme's versions, newest first."""

    queryset = VERSIONS
    serializer_class = ModelSerializer
    filterset_fields = ["language", "method", "active"]

    @extend_schema(
        parameters=[SCHEME_PARAMETER], request=TrainingSerializer, responses={202: TrainingStartedSerializer}
    )
    def create(self, request: Request) -> Response:
        """Train, evaluate and activate a model. Follow it under `jobs/`."""
        values, scheme = valid(TrainingSerializer, request.data), scheme_of(request)
        options = values["options"] | {name: values[name] for name in values.keys() & {"preprocessing"}}
        started = training_jobs.request_training(
            language_code(values["language"]), values.get("method", ""), options, user_of(request), scheme.pk
        )
        jobs = JobSerializer(started, many=True).data
        return Response({**jobs[-1], "scheme": scheme.slug, "jobs": jobs}, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def activate(self, request: Request, pk: str) -> Response:
        """Make this version the active one. Going back to one that was active before holds it until released."""
        return Response(ModelSerializer(model_versions.choose(self.get_object())).data)

    @extend_schema(parameters=[SCHEME_PARAMETER], request=RollbackSerializer)
    @action(detail=False, methods=["post"])
    def rollback(self, request: Request) -> Response:
        """Go back to the model that was active before, and hold it until it is released."""
        stated, scheme = valid(RollbackSerializer, request.data)["language"], scheme_of(request)
        languages = [language_code(stated)] if stated else list(active_models(scheme.pk))
        if len(languages) != 1:
            raise serializers.ValidationError({"language": "Name the language whose model is to be rolled back."})
        return Response(ModelSerializer(model_versions.roll_back(languages[0], scheme_id=scheme.pk)).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def release(self, request: Request, pk: str) -> Response:
        """Let automatic retraining replace a version that was rolled back to."""
        return Response(ModelSerializer(model_versions.release(self.get_object())).data)


class TopicScoreSerializer(serializers.Serializer):
    topic = serializers.CharField()
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    f1 = serializers.FloatField()
    support = serializers.IntegerField()
    suggested = serializers.IntegerField(required=False, help_text="For how many documents the model chose it.")


class ConfusionSerializer(serializers.Serializer):
    labels = serializers.ListField(child=serializers.CharField())
    matrix = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()), help_text="True topics are the rows."
    )


class ScoresSerializer(serializers.Serializer):
    documents = serializers.IntegerField()
    accuracy = serializers.FloatField()
    accuracy_interval = serializers.ListField(child=serializers.FloatField())
    macro_precision = serializers.FloatField()
    macro_recall = serializers.FloatField()
    macro_f1 = serializers.FloatField()
    micro_precision = serializers.FloatField()
    micro_recall = serializers.FloatField()
    micro_f1 = serializers.FloatField()
    ece = serializers.FloatField(allow_null=True, help_text="Expected calibration error.")
    precision_at_1 = serializers.FloatField(
        allow_null=True, help_text="This and the next five are null for old models."
    )
    precision_at_5 = serializers.FloatField(allow_null=True)
    recall_at_5 = serializers.FloatField(allow_null=True)
    f1_at_5 = serializers.FloatField(allow_null=True)
    ndcg_at_10 = serializers.FloatField(allow_null=True)
    ndcg_interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    levels = serializers.ListField(child=serializers.FloatField(), help_text="Accuracy at each level, from the top.")
    topics = TopicScoreSerializer(many=True)
    confusion = ConfusionSerializer()


def named_scores(scores: dict[str, Any], row: TrainedModel | Comparison) -> dict[str, Any]:
    from classifier.evaluation.figures import square_matrix

    name = partial(current_tree(row.scheme_id).name, language=row.language)
    support = {score["topic"]: score["support"] for score in scores["topics"]}
    return {
        **{key: value for key, value in figures.complete(scores).items() if key != "cells"},
        "topics": [{**score, "topic": name(score["topic"])} for score in scores["topics"]],
        "confusion": square_matrix(support, cells_of(scores), name),
    }


class EvaluationSerializer(ScoresSerializer):
    id = serializers.IntegerField(help_text="The same as its model's.")
    model = serializers.IntegerField()
    scheme = scheme_slug()
    language = serializers.CharField()
    method = serializers.CharField()
    active = serializers.BooleanField()

    def to_representation(self, trained: TrainedModel) -> dict[str, Any]:
        return {
            **{"id": trained.pk, "model": trained.pk, "scheme": trained.scheme.slug, "language": trained.language},
            **{"method": trained.method, "active": trained.active},
            **named_scores(trained.evaluation, trained),
        }


class EvaluationViewSet(SchemeRows):
    """How each model did on documents that it had not seen."""

    queryset = VERSIONS.defer(None)
    serializer_class = EvaluationSerializer
    filterset_fields = ["language", "method", "active"]
