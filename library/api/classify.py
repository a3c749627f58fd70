from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import SCHEME_PARAMETER, FormParser, JSONParser, scheme_of, valid
from library.api.records import RecordSerializer, SuggestionSerializer
from library.formats.limits import LimitExceeded
from library.formats.record import FormatError, Row
from library.formats.records.values.fields import record_from
from library.services.trained.classifying import MOST_RANKED, branch_named, classify, read

MAX_RECORDS = 100_000


class Options(serializers.Serializer):
    explain = serializers.BooleanField(default=True)
    limit = serializers.IntegerField(min_value=1, max_value=MOST_RANKED, default=None)
    branch = serializers.CharField(allow_blank=True, default="")


class ClassifyView(views.APIView):
    parser_classes = [JSONParser, FormParser]

    @extend_schema(
        parameters=[
            SCHEME_PARAMETER,
            OpenApiParameter(
                "explain", bool, default=True, description="`false` leaves out why each topic was suggested."
            ),
            OpenApiParameter("limit", int, description="The length of each ranking. Default: 5, and 15 for subjects."),
            OpenApiParameter("branch", str, description="Only this topic, by name or URI, and those below it."),
        ],
        request={"application/json": RecordSerializer(many=True)},
        responses=SuggestionSerializer(many=True),
    )
    def post(self, request: Request) -> Response:
        """Suggest topics for a list of records. Nothing is stored, and a bad record fails alone."""
        records: object = request.data
        if not isinstance(records, list):
            raise FormatError('Send a JSON list of records, such as [{"text": "…"}].')
        if len(records) > MAX_RECORDS:
            raise LimitExceeded(f"Send up to {MAX_RECORDS:,} records at a time.")
        asked, scheme = valid(Options, request.query_params.dict()), scheme_of(request)
        branch = branch_named(asked["branch"], scheme)
        rows = [_row(number, item) for number, item in enumerate(records, 1)]
        replies = classify(map(read, rows), scheme, explain=asked["explain"], limit=asked["limit"], branch=branch)
        return Response(replies)


def _row(number: int, item: object) -> Row:
    try:
        return Row("", number, record_from(item))
    except FormatError as error:
        # The reply keeps the owner's id if it can, so that the client can tell which record failed.
        stated = item.get("id") if isinstance(item, dict) else None
        return Row(str(stated) if isinstance(stated, str | int) else "", None, error=str(error))
