"""Imports and exports of collections."""

from contextlib import nullcontext
from io import BytesIO
from typing import Any

from django.http import FileResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import ID_PATTERN, FileReplies, JSONParser, user_of, valid
from library.api.records import RecordSerializer
from library.api.refusals import Refusal
from library.api.unknown_headings import HeadingSerializer
from library.formats.limits import limits
from library.formats.record import Attachment, FormatError
from library.formats.records import WRITERS
from library.models import Access, Document, Import
from library.services.intake import import_report, imports, undo
from library.services.intake.import_options import ATTACH_BY, DATE_ORDERS, ImportOptions, columns_from
from library.services.intake.import_preview import LISTED_TOPICS
from library.services.search import export
from library.services.search.document_filters import DocumentFilter
from library.web import downloads, transfers

MOST_ERRORS = 1000
# A JSON list of up to this size is checked at once. A larger one streams, and its faults come in the report.
CHECKED_BYTES = 1_000_000


class ChoicesSerializer(serializers.Serializer):
    dry_run = serializers.BooleanField(default=False, help_text="Report what would happen, and change nothing.")
    update = serializers.BooleanField(  # type: ignore[assignment]
        default=False, help_text="A known id replaces its document, even if title and text both differ."
    )
    source = serializers.CharField(default="", allow_blank=True, help_text="Ids are unique within it.")  # type: ignore[assignment]
    topics_from_folders = serializers.BooleanField(default=False)
    column = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Such as Eser=title, or DDC=scheme:dewey."
    )
    topic_separator = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    date_order = serializers.ChoiceField(DATE_ORDERS, default="", allow_blank=True)
    encoding = serializers.CharField(default="", allow_blank=True)
    access = serializers.ChoiceField(
        Access.choices, default="", allow_blank=True, help_text="For new documents, unless a record is stricter."
    )
    embargo_until = serializers.CharField(default="", allow_blank=True, help_text="Likewise, as 2030-12-31.")
    attach = serializers.ChoiceField(
        ATTACH_BY,
        default="",
        allow_blank=True,
        help_text="Create no document, but attach the files of a ZIP file to the records that they match in this way.",
    )
    mends = serializers.PrimaryKeyRelatedField(
        queryset=Import.objects.all(),
        pk_field=serializers.IntegerField(min_value=1, max_value=2**63 - 1),
        default=None,
        allow_null=True,
        help_text="The import whose file this one corrects. Its rows update their documents, even without ids.",
    )


class CollectionSerializer(ChoicesSerializer):
    file = serializers.FileField()


class RemarkSerializer(serializers.Serializer):
    file = serializers.CharField()
    row = serializers.IntegerField(allow_null=True, help_text="The line or row, from 1; null for a whole file.")
    id = serializers.CharField(allow_null=True)
    cause = serializers.CharField()


class ImportSerializer(serializers.ModelSerializer):
    status = serializers.CharField(read_only=True, help_text="pending, running, done or failed")
    rows = serializers.IntegerField(source="rows_read", read_only=True, help_text="Rows and files read so far.")

    class Meta:
        model = Import
        fields: tuple[str, ...] = (
            *("id", "name", "status", "dry_run", "rows", "created", "updated", "duplicates", "failed"),
            *("deleted", "mends", "job", "undo_job", "created_at", "finished_at", "undone_at"),
        )
        read_only_fields = fields


class FullImportSerializer(ImportSerializer):
    """Only describes the reply that `_full` gives."""

    progress = serializers.FloatField(help_text="From 0 to 1.")
    waiting = serializers.IntegerField(help_text="Documents that are read but not yet filed.")
    errors = RemarkSerializer(many=True, help_text=f"The first {MOST_ERRORS}; the report has all.")  # type: ignore[assignment]
    warnings = RemarkSerializer(many=True, help_text="What was not taken from rows that did not fail.")
    likely_repeats = serializers.IntegerField(help_text="Created documents that probably repeat earlier ones.")
    columns = serializers.DictField(
        child=serializers.CharField(), help_text="The field that each heading was taken for."
    )
    encodings = serializers.ListField(child=serializers.CharField())
    new_topics = serializers.ListField(child=serializers.CharField(), help_text=f"The first {LISTED_TOPICS}.")
    unknown_headings = HeadingSerializer(many=True, help_text=f"The {LISTED_TOPICS} commonest that still wait.")

    class Meta(ImportSerializer.Meta):
        fields = (
            *ImportSerializer.Meta.fields,
            *("progress", "waiting", "errors", "warnings", "likely_repeats", "columns", "encodings", "new_topics"),
            "unknown_headings",
        )


def _full(imported: Import, code: int = status.HTTP_200_OK) -> Response:
    imported = imports.settle(imported)
    progress = imports.progress_of(imported)
    reply = {
        **ImportSerializer(imported).data,
        "progress": round(progress.share, 3),
        "waiting": progress.waiting,
        **import_report.summary(imported, MOST_ERRORS),
    }
    return Response(reply, code)


_COMMAND: dict[str, Any] = {"request": None, "responses": {202: FullImportSerializer, 400: Refusal}}


class ImportViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    queryset = Import.objects.select_related("job").order_by("-id")
    serializer_class = ImportSerializer
    lookup_value_regex = ID_PATTERN

    @extend_schema(
        parameters=[ChoicesSerializer],
        request={"multipart/form-data": CollectionSerializer, "application/json": RecordSerializer(many=True)},
        responses={202: FullImportSerializer, 400: Refusal},
    )
    def create(self, request: Request) -> Response:
        """Import a file or a JSON list of records. 202 means that it is safely stored."""
        given = request.query_params.copy()
        if not request.content_type.lower().startswith("multipart/"):
            file = _list_in(request)
        else:
            uploads = [upload for _name, uploads in request.FILES.lists() for upload in uploads]
            if len(uploads) != 1 or "file" not in request.FILES:
                raise FormatError("Send one collection in the field “file”, or a JSON list of records.")
            file = transfers.attachment_of(uploads[0])
            given.update(request.POST)
        choices = valid(ChoicesSerializer, given)
        dry_run, mends = choices.pop("dry_run"), choices.pop("mends")
        options = ImportOptions(columns=columns_from(choices.pop("column")), **choices)
        return _full(imports.start(file, options, user_of(request), dry_run=dry_run, mends=mends), 202)

    @extend_schema(responses=FullImportSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        """It is `done` when every document is archived, in review or failed."""
        return _full(self.get_object())

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=FileReplies)
    def report(self, request: Request, pk: str) -> StreamingHttpResponse:
        """Every row's outcome."""
        return downloads.report_of(imports.settle(self.get_object()))

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=FileReplies)
    def original(self, request: Request, pk: str) -> FileResponse:
        """The uploaded file, which is kept while some of it is not in the library."""
        return downloads.file_of(self.get_object())

    @extend_schema(**_COMMAND)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Stop reading. What was read stays."""
        imports.stop(imported := self.get_object())
        return _full(imported, 202)

    @extend_schema(**_COMMAND)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Go on with an import that was stopped. One that was only interrupted goes on by itself."""
        return _full(imports.resume(self.get_object()), 202)

    @extend_schema(**_COMMAND)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Bin what it created and revert what it updated, sparing later corrections. Done when `undone_at` is set."""
        return _full(undo.start(self.get_object(), user_of(request)), 202)


def _list_in(request: Request) -> Attachment:
    """The request's body as a file, without holding a large one in memory."""
    body = request.stream
    if body is None:
        raise FormatError("The request is empty. Send a JSON list of records.")
    size = int(request.META.get("CONTENT_LENGTH") or 0)
    limits().check("max_unpacked_size", size, "The request")
    if size <= CHECKED_BYTES:
        body = BytesIO(body.read())
        records: Any = JSONParser().parse(body)
        if not (isinstance(records, list) and records):
            raise FormatError("Send a list of one or more records here, or a single record to documents/.")
        body.seek(0)
    return Attachment("records.json", lambda: nullcontext(body))


class ExportView(generics.GenericAPIView):
    queryset = Document.objects.none()
    filterset_class = DocumentFilter
    pagination_class = None
    content_negotiation_class = FileReplies

    @extend_schema(
        parameters=[OpenApiParameter("format", enum=list(WRITERS), default="jsonl")],
        filters=True,
        responses={(200, "*/*"): OpenApiTypes.BINARY, 400: Refusal},
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        """The catalogue, or the part that the same filters as those of `documents/` choose, as a file."""
        key = request.query_params.get("format", "jsonl")
        if key not in WRITERS:
            raise FormatError(f"The format must be one of: {', '.join(WRITERS)}.")
        return downloads.export_of(export.chosen(request.query_params), key)
