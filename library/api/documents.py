from typing import Any

from django.db import transaction
from django.http import FileResponse, QueryDict
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import ID_PATTERN, SCHEME_PARAMETER, FileReplies, scheme_of, user_of, valid
from library.api.document_corrections import CorrectionSerializer, named_by_scheme, topics_named
from library.api.document_serializers import (
    AdmittedSerializer,
    DocumentSerializer,
    FullDocumentSerializer,
    LabelSerializer,
)
from library.api.jobs import JobSerializer
from library.api.listing import DocumentPages, FiledAgainSerializer, FoundSerializer
from library.api.records import RecordSerializer, UploadSerializer
from library.api.refusals import Refusal
from library.formats.record import MAIN_SLUG, FormatError, Record
from library.formats.records.values.fields import record_from
from library.models import Document, Outcome, Scheme
from library.services.accounts.roles import Role, visible_filter, visible_to
from library.services.base import locks
from library.services.documents import bin, editing, labels, near_duplicates, rereading
from library.services.intake import admitting, import_options
from library.services.search.document_filters import DocumentFilter
from library.services.topics.schemes import scheme_named
from library.web import transfers


@extend_schema_view(retrieve=extend_schema(parameters=[SCHEME_PARAMETER]))
class DocumentViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = Document.objects.prefetch_related("keywords", "spot_check").order_by("-id")
    roles = {"list": Role.READER, "retrieve": Role.READER, "original": Role.READER, "purge": Role.ADMINISTRATOR}
    filterset_class = DocumentFilter
    filtered_actions = ["list", "file_again", "read_again"]
    takes_scheme = True
    pagination_class = DocumentPages
    lookup_value_regex = ID_PATTERN

    def get_serializer_class(self) -> type[serializers.BaseSerializer]:
        return FullDocumentSerializer if self.action == "retrieve" else DocumentSerializer

    def filter_queryset(self, queryset: Any) -> Any:
        """For one document. The list applies the filters itself."""
        return visible_to(self.request.user).documents(queryset)

    @extend_schema(
        parameters=[OpenApiParameter("facets", bool, description="Add counts by topic, author, year and so on.")],
        responses=FoundSerializer(many=True),
    )
    def list(self, request: Request) -> Response:
        """Newest first or, with `q`, best first."""
        return DocumentPages().reply(request, visible_filter(request.user, request.query_params, self.get_queryset()))

    @extend_schema(
        parameters=[
            OpenApiParameter("update", bool, description="Replace the document that has this id."),
            SCHEME_PARAMETER,
        ],
        request={"application/json": RecordSerializer, "multipart/form-data": UploadSerializer},
        responses={201: AdmittedSerializer, 200: AdmittedSerializer, 409: Refusal},
    )
    def create(self, request: Request) -> Response:
        """Add a record or a file. 200 means that the library already holds it."""
        update = serializers.BooleanField().run_validation(request.query_params.get("update", False))
        scheme = scheme_named(request.query_params.get("scheme"))  # in the record, `scheme` is a field like any other
        admission = admitting.admit_one(_with_topics_in(scheme, _record_of(request)), user_of(request), update=update)
        if admission.outcome == Outcome.FAILED:
            code = status.HTTP_409_CONFLICT if admission.conflict else status.HTTP_400_BAD_REQUEST
            return Response({"detail": admission.message}, code)
        reply = {
            **DocumentSerializer(self.get_queryset().get(pk=admission.document_id), context={"scheme": scheme}).data,
            "duplicate": admission.outcome == Outcome.DUPLICATE,
            "updated": admission.outcome == Outcome.UPDATED,
            "note": admission.message,
        }
        return Response(reply, status.HTTP_201_CREATED if admission.outcome == Outcome.CREATED else status.HTTP_200_OK)

    @extend_schema(
        parameters=[SCHEME_PARAMETER], request=CorrectionSerializer, responses={200: DocumentSerializer, 409: Refusal}
    )
    def partial_update(self, request: Request, pk: str) -> Response:
        """Confirm or correct a document's topics, or edit its catalogue fields."""
        document = self.get_object()
        values = valid(CorrectionSerializer, request.data, partial=True)
        topics, others, revision = values.pop("topics", []), values.pop("schemes", {}), values.pop("revision", None)
        named = named_by_scheme(document, scheme_of(request), topics, others, sent_back="placements" in request.data)
        with transaction.atomic():
            locks.share(locks.Lock.TOPICS_IN_USE)
            if values:
                document = editing.edit(document, values, user_of(request), revision)
                revision = document.revision
            for scheme_id, names in named.items():
                topics = topics_named(names, scheme_id, document.language)
                document = labels.confirm(document, topics, user_of(request), revision=revision, scheme_id=scheme_id)
                revision = document.revision
        return Response(self.get_serializer(document).data)

    @extend_schema(request=None, responses={202: FiledAgainSerializer}, filters=True)
    @action(detail=False, methods=["post"], pagination_class=None)
    def file_again(self, request: Request) -> Response:
        """Have the current models decide anew about the documents that the filters choose, but not a person's."""
        count = editing.file_again(super().filter_queryset(self.get_queryset()), scheme_of(request).pk)
        return Response({"documents": count}, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None, responses={202: JobSerializer}, filters=True)
    @action(detail=False, methods=["post"], pagination_class=None)
    def read_again(self, request: Request) -> Response:
        """Start a job that reads and describes again the documents that the filters choose. People's values stay."""
        job = rereading.request(super().filter_queryset(self.get_queryset()), user_of(request))
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)

    @extend_schema(parameters=[SCHEME_PARAMETER], responses=LabelSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def labels(self, request: Request, pk: str) -> Response:
        """Who or what gave the document its topics in one scheme, oldest first."""
        history = self.get_object().labels.filter(scheme=scheme_of(request)).select_related("user").order_by("id")
        return Response(LabelSerializer(history, many=True).data)

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=FileReplies)
    def original(self, request: Request, pk: str) -> FileResponse:
        """The file exactly as it came or, for a record, its text."""
        return transfers.download(self.get_object())

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Try again to read a file that could not be read."""
        editing.retry(Document.objects.filter(pk=self.get_object().pk))
        return Response(DocumentSerializer(self.get_object()).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def dismiss_duplicate(self, request: Request, pk: str) -> Response:
        """Keep a document flagged as a near-duplicate as one of its own. It is not flagged again."""
        near_duplicates.dismiss(Document.objects.filter(pk=self.get_object().pk))
        return Response(DocumentSerializer(self.get_object()).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """Move a document to the bin. `?status=trashed` lists what is there."""
        bin.trash(Document.objects.filter(pk=self.get_object().pk))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        """Take a document out of the bin."""
        bin.restore(Document.objects.filter(pk=self.get_object().pk))
        return Response(DocumentSerializer(self.get_object()).data)

    @extend_schema(request=None, responses={204: None, 409: Refusal})
    @action(detail=True, methods=["post"])
    def purge(self, request: Request, pk: str) -> Response:
        """Remove a document in the bin for good, with its file and its history. For administrators."""
        if not bin.purge(Document.objects.filter(pk=self.get_object().pk)):
            return Response({"detail": "Only a document in the bin can be purged."}, status.HTTP_409_CONFLICT)
        return Response(status=status.HTTP_204_NO_CONTENT)


def _with_topics_in(scheme: Scheme, record: Record) -> Record:
    if record.topics and not scheme.is_main:
        record.set_label(scheme.slug, [*record.schemes.get(scheme.slug, []), *record.topics], record.label_source)
        record.set_label(MAIN_SLUG, [])
    return record


def _record_of(request: Request) -> Record:
    data: object = request.data
    options = import_options.for_one_record()
    if isinstance(data, list):
        raise FormatError("Send one record here, or send the list to imports/.")
    if not isinstance(data, QueryDict):
        return record_from(data, options)
    files = [file for _name, files in request.FILES.lists() for file in files]
    if files != request.FILES.getlist("file")[:1]:
        raise FormatError("Send one document at a time, in the field “file”. Collections go to imports/.")
    fields = {
        name: values[0] if len(values) == 1 else values for name, values in data.lists() if name not in request.FILES
    }
    fields.pop("csrfmiddlewaretoken", None)
    if not files:
        return record_from(fields, options)
    record = transfers.record_of(files[0], fields, options)
    # With a title it is a described item, such as a data set.
    if not record.title and transfers.holds_many(files[0]):
        raise FormatError(
            "This file is a collection, so send it to imports/. To keep it as one document, send a title with it."
        )
    return record
