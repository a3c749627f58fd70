"""The library's settings, and where each scheme and language stands with the promise."""

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status, views, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import SCHEME_PARAMETER, scheme_of, user_of
from library.api.jobs import JobSerializer
from library.api.scheme_rows import scheme_slug
from library.models import Preferences, Scheme, Tightening
from library.services.accounts.roles import Role
from library.services.promise import preferences, tightening
from library.services.promise.promise_state import standings


class SettingsSerializer(serializers.ModelSerializer):
    target_precision = serializers.FloatField(
        min_value=0.5, max_value=0.999, required=False, help_text="Of the scheme that is named, or of the main one."
    )

    class Meta:
        model = Preferences
        fields = (
            "target_precision",
            "spot_check_share",
            "retrain_automatically",
            "demo",
            "default_access",
            "public_catalogue",
        )


def _settings(scheme: Scheme) -> Response:
    scheme.refresh_from_db()
    return Response(
        SettingsSerializer(vars(Preferences.current()) | {"target_precision": scheme.target_precision}).data
    )


@extend_schema(parameters=[SCHEME_PARAMETER])
class SettingsView(views.APIView):
    roles = {"patch": Role.ADMINISTRATOR}

    @extend_schema(responses=SettingsSerializer)
    def get(self, request: Request) -> Response:
        """Shares are from 0 to 1. What each target would archive is under `promises/`."""
        return _settings(scheme_of(request))

    @extend_schema(request=SettingsSerializer, responses=SettingsSerializer)
    def patch(self, request: Request) -> Response:
        """A new target applies at once to what waits for review, and leaves archived documents where they are."""
        asked = SettingsSerializer(data=request.data, partial=True)
        asked.is_valid(raise_exception=True)
        if unknown := sorted(set(request.data) - {*asked.fields, "scheme"}):
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such setting."))
        scheme = scheme_of(request)
        preferences.change(**asked.validated_data, scheme_id=scheme.pk)
        return _settings(scheme)


class TradeSerializer(serializers.Serializer):
    target = serializers.FloatField()
    coverage = serializers.FloatField(help_text="The share of held-out documents that it would archive.")
    precision = serializers.FloatField(allow_null=True, help_text="Among those or, for subjects, among theirs.")
    subjects_each = serializers.FloatField(allow_null=True, help_text="For subjects: how many those get, on average.")
    at_broader_class = serializers.FloatField(default=0.0, help_text="The part of `coverage` that is filed so.")
    needed = serializers.IntegerField(help_text="About how many more confirmed documents would make it possible.")


class MeasureSerializer(serializers.Serializer):
    since = serializers.DateTimeField(source="round.started_at")
    target = serializers.FloatField(source="round.target")
    per_subject = serializers.BooleanField(source="round.per_subject")
    documents = serializers.IntegerField()
    checked = serializers.IntegerField(help_text="Documents or, if `per_subject`, the subjects that they were given.")
    right = serializers.IntegerField()
    precision = serializers.FloatField(allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField(), help_text="95%, however often it is looked at.")
    verdict = serializers.ChoiceField(["met", "undecided", "under"])


class TighteningSerializer(serializers.ModelSerializer):
    class Meta:
        model = Tightening
        fields = read_only_fields = ("floor", "kept", "target", "checked", "right", "since", "affected", "created_at")


class PromiseSerializer(serializers.Serializer):
    scheme = scheme_slug()
    language = serializers.CharField()
    model = serializers.IntegerField(source="model.pk", allow_null=True)
    promise = serializers.CharField(help_text="What is archived automatically, or what is missing.")
    coverage = serializers.FloatField(source="model.policy.coverage", allow_null=True)
    trade_off = TradeSerializer(source="model.trade_off", many=True, allow_null=True)
    measured = MeasureSerializer(source="measure", allow_null=True, help_text="The current round of spot checks.")
    measured_before = MeasureSerializer(source="earlier_measure", allow_null=True)
    open_checks = serializers.IntegerField()
    spot_check_share = serializers.FloatField(source="share", help_text="Now; it is higher while a round is young.")
    tightening = TighteningSerializer(allow_null=True)
    warning = serializers.CharField(allow_blank=True, help_text="Why the active model should not be trusted.")
    rejection = serializers.CharField(allow_blank=True, help_text="Why the last training was not put to use.")
    failure = serializers.CharField(allow_blank=True, help_text="Why the last training failed.")


@extend_schema(parameters=[OpenApiParameter("language", str, OpenApiParameter.PATH), SCHEME_PARAMETER])
class PromiseViewSet(viewsets.ViewSet):
    """For each language of a scheme: what is archived automatically, and what spot checks show of it."""

    serializer_class = PromiseSerializer
    roles = {"lift": Role.ADMINISTRATOR}
    takes_scheme = True
    lookup_field = "language"
    lookup_value_regex = "[a-z]{2,8}"

    @extend_schema(parameters=[OpenApiParameter("language", str, OpenApiParameter.PATH, exclude=True)])
    def list(self, request: Request) -> Response:
        return Response(PromiseSerializer(standings(scheme_of(request).pk), many=True).data)

    def retrieve(self, request: Request, language: str) -> Response:
        for standing in standings(scheme_of(request).pk):
            if standing.language == language:
                return Response(PromiseSerializer(standing).data)
        raise Http404

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def recall(self, request: Request, language: str) -> Response:
        """Send to review the filings that the tightening would not have let through."""
        job = tightening.request_recall(language, user_of(request), scheme_of(request).pk)
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def lift(self, request: Request, language: str) -> Response:
        """End the tightening. Spot checks start a new round."""
        tightening.lift(language, user_of(request), scheme_of(request).pk)
        return self.retrieve(request, language)
