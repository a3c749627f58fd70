"""One change to many documents."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import get_language
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import ID_PATTERN, scheme_of, user_of, valid
from library.api.document_corrections import CorrectionSerializer, topics_named
from library.models import BulkEdit, BulkEditRow, BulkOutcome, Document
from library.services.bulk_edits import edits, running
from library.services.bulk_edits.field_change import OTHER, SET_FIELD, SETTABLE, FieldChange, as_json
from library.services.bulk_edits.topic_change import TopicAction, TopicChange
from library.services.search import export
from library.services.search.document_filters import DocumentFilter

_OF_TOPICS = {"topics", "scheme", "spare_automatic"}
_TAKES = {
    **dict.fromkeys(TopicAction.values, _OF_TOPICS),
    TopicAction.REPLACE.value: {*_OF_TOPICS, "by"},
    SET_FIELD: {"field", "value", "key"},
}


class NewBulkEditSerializer(serializers.Serializer):
    documents = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**63 - 1), required=False, help_text="Their ids."
    )
    filters = serializers.DictField(
        child=serializers.JSONField(), required=False, help_text="Or the filters of `documents/`. `{}` takes all."
    )
    action = serializers.ChoiceField(list(_TAKES))
    scheme = serializers.CharField(required=False, help_text="The slug of the scheme whose topics change.")
    topics = serializers.ListField(child=serializers.CharField(), required=False, help_text="Names, paths or URIs.")
    by = serializers.ListField(child=serializers.CharField(), required=False, help_text="What replaces `topics`.")
    spare_automatic = serializers.BooleanField(required=False, help_text="Leave alone what a model filed.")
    field = serializers.ChoiceField(list(SETTABLE), required=False)
    key = serializers.CharField(required=False, max_length=200, help_text="Which key of `metadata`.")
    value = serializers.JSONField(required=False, allow_null=True, help_text="As for PATCH. An empty one empties it.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if ("documents" in values) == ("filters" in values):
            raise serializers.ValidationError("Choose the documents with either `documents` or `filters`.")
        if strange := sorted({*self.initial_data} - {"documents", "filters", "action"} - _TAKES[values["action"]]):
            raise serializers.ValidationError({strange[0]: f"`{values['action']}` does not take this."})
        if values["action"] == SET_FIELD and not {"field", "value"} <= values.keys():
            raise serializers.ValidationError("Send a `field` and its `value`.")
        if ("key" in values) != (values.get("field") == OTHER):
            raise serializers.ValidationError({"key": "Send it with the field `metadata`, and with no other."})
        return values

    def validate_filters(self, given: dict[str, Any]) -> dict[str, str]:
        """One that was passed over would widen the edit, perhaps to the whole library."""
        for name, value in given.items():
            if name not in DocumentFilter.base_filters:
                known = ", ".join(sorted(DocumentFilter.base_filters))
                raise serializers.ValidationError(f"There is no filter “{name}”. The filters are: {known}.")
            if not isinstance(value, str | int):
                raise serializers.ValidationError(f"Give “{name}” one value, as text.")
        written = {name: str(value) for name, value in given.items()}
        checked = DocumentFilter(written, Document.objects.all())
        if checked.is_valid() and (
            idle := sorted(written.keys() - checked.chosen.keys() - {"scheme", "ordering", "match"})
        ):
            raise serializers.ValidationError(f"The value of “{idle[0]}” chooses nothing. Mend it, or leave it out.")
        return written


class BulkEditSerializer(serializers.ModelSerializer):
    description = serializers.SerializerMethodField()
    state = serializers.SerializerMethodField(help_text=f"One of: {', '.join(edits.State.values)}.")
    user = serializers.CharField(source="user.username", allow_null=True, read_only=True)
    error = serializers.CharField(source="job.error", default="", read_only=True)

    class Meta:
        model = BulkEdit
        fields = read_only_fields = (
            *("id", "description", "state", "total", "preview", "done", "results", "job", "error"),
            *("user", "created_at", "started_at", "undone_at", "expired"),
        )

    def get_description(self, edit: BulkEdit) -> str:
        return running.change_of(edit).describe()

    def get_state(self, edit: BulkEdit) -> str:
        return edits.state_of(edit).value


class BulkEditRowSerializer(serializers.ModelSerializer):
    outcome = serializers.CharField(help_text=f"One of: {', '.join(BulkOutcome.values)}.")
    before = serializers.SerializerMethodField(help_text="The field's value, or the ids of the topics.")

    class Meta:
        model = BulkEditRow
        fields = read_only_fields = ("document", "outcome", "before", "after")

    @extend_schema_field(serializers.JSONField(allow_null=True))
    def get_before(self, row: BulkEditRow) -> Any:
        return row.before.get("value")


class BulkEditViewSet(viewsets.ReadOnlyModelViewSet):
    """Bulk edits, newest first."""

    queryset = edits.all_edits()
    serializer_class = BulkEditSerializer
    lookup_value_regex = ID_PATTERN

    @extend_schema(request=NewBulkEditSerializer, responses={201: BulkEditSerializer})
    def create(self, request: Request) -> Response:
        """Preview a change. Nothing is changed until it is applied."""
        asked = valid(NewBulkEditSerializer, request.data)
        change = _field_change(asked) if asked["action"] == SET_FIELD else _topic_change(asked, scheme_of(request).pk)
        edit = edits.draft(_documents(asked), change, user_of(request))
        return Response(BulkEditSerializer(edit).data, status.HTTP_201_CREATED)

    @extend_schema(request=None, responses={202: BulkEditSerializer})
    @action(detail=True, methods=["post"])
    def apply(self, request: Request, pk: str) -> Response:
        """Start the job that makes the change, or go on with one that was stopped."""
        edits.start(self.get_object().pk, user_of(request))
        return Response(BulkEditSerializer(self.get_object()).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None, responses={202: BulkEditSerializer})
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Start a job that puts back the earlier values, wherever nobody has changed them since."""
        edits.undo(self.get_object().pk, user_of(request))
        return Response(BulkEditSerializer(self.get_object()).data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses=BulkEditRowSerializer(many=True))
    @action(detail=True)
    def documents(self, request: Request, pk: str) -> Response:
        """What became of each document, but for those that had nothing to change."""
        rows = self.paginate_queryset(self.get_object().rows.order_by("outcome", "document_id"))
        return self.get_paginated_response(BulkEditRowSerializer(rows, many=True).data)


def _documents(asked: dict[str, Any]) -> QuerySet[Document]:
    if "filters" in asked:
        return export.chosen(asked["filters"])
    documents = Document.objects.filter(pk__in_array=asked["documents"])
    if missing := {*asked["documents"]} - {*documents.values_list("pk", flat=True)}:
        raise serializers.ValidationError({"documents": f"There is no document {min(missing)}."})
    return documents


def _topic_change(asked: dict[str, Any], scheme_id: int) -> TopicChange:
    topics, by = (topics_named(asked.get(name, []), scheme_id, get_language()) for name in ("topics", "by"))
    return TopicChange(asked["action"], topics, by, scheme_id, asked.get("spare_automatic", False))


def _field_change(asked: dict[str, Any]) -> FieldChange:
    field, value = asked["field"], asked["value"]
    if field == OTHER:
        [(key, value)] = valid(CorrectionSerializer, {OTHER: {asked["key"]: value}}, partial=True)[OTHER].items()
        return FieldChange(field, value, key)
    if value in (None, "", []):
        return FieldChange(field, getattr(Document(), field) if SETTABLE[field].may_be_empty else None)
    return FieldChange(field, as_json(valid(CorrectionSerializer, {field: value}, partial=True)[field]))
