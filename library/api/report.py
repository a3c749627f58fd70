"""The report of a period."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import FileReplies, scheme_of, valid
from library.services.reports import counting, tables
from library.services.reports.periods import Unit, period_of
from library.web import downloads


class PeriodSerializer(serializers.Serializer):
    to = serializers.DateField(required=False, help_text="The last day. Without it, today.")
    by = serializers.ChoiceField(Unit.choices, required=False, help_text="Without it, what fits the period.")
    table = serializers.ChoiceField(list(tables.COLUMNS), required=False, help_text="Reply with this one, as CSV.")
    scheme = serializers.CharField(required=False, help_text="A scheme's `slug`. Without it, the main scheme.")

    def get_fields(self) -> dict[str, serializers.Field]:
        first = serializers.DateField(required=False, help_text="The first day. Without it, the period has 30 days.")
        return {"from": first, **super().get_fields()}


class ReportView(views.APIView):
    content_negotiation_class = FileReplies  # type: ignore[assignment]

    @extend_schema(
        parameters=[PeriodSerializer],
        responses={(200, "application/json"): OpenApiTypes.OBJECT, (200, "text/csv"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> HttpResponseBase:
        """What came in, who filed it, the measured precision and the reviews saved.

        It has a `total`, and the tables `steps`, `people`, `languages` and `precision`.
        """
        known = PeriodSerializer().fields
        if unknown := sorted(request.query_params.keys() - known.keys()):
            raise serializers.ValidationError(
                {unknown[0]: f"There is no such parameter. They are: {', '.join(known)}."}
            )
        asked = valid(PeriodSerializer, request.query_params)
        period = period_of(asked.get("from"), asked.get("to"), asked.get("by"))
        report = counting.report(period, scheme_of(request).pk)
        return downloads.table_of(report, asked["table"]) if asked.get("table") else Response(tables.as_json(report))
