"""Documents as the API shows and changes them."""

from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from classifier.languages import language_code
from library.api.records import RankedSerializer, WhySerializer
from library.formats.records.values.dates import typed_date
from library.models import Document, Label, LabelSource, Reason, Status
from library.services.accounts.roles import Role, has_role
from library.services.documents.keywords import keywords_of
from library.services.documents.reading import document_text
from library.services.promise import spot_checks
from library.services.review.review_queue import live_ranking
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained.classifying import why_as_json
from library.services.trained.explanations import Question, explain

NAMES = serializers.ListField(child=serializers.CharField())


class NamesTopics:
    """One look at the tree of topics serves a whole page of rows."""

    @cached_property
    def tree(self) -> TopicTree:
        return current_tree()


class StoredSuggestionSerializer(WhySerializer):
    """`words` and `similar` come only with a single document."""

    model = serializers.IntegerField()
    topics = NAMES
    confidence = serializers.FloatField()
    worth = serializers.FloatField(help_text="How much a review of it would teach the model, from 0 to 1.")
    ranking = RankedSerializer(many=True)


class DocumentSerializer(NamesTopics, serializers.ModelSerializer):
    status = serializers.ChoiceField(Status.choices, read_only=True)
    reason = serializers.ChoiceField(Reason.choices, allow_blank=True, read_only=True)
    label_source = serializers.ChoiceField(LabelSource.choices, allow_blank=True, read_only=True)
    topics = serializers.SerializerMethodField(help_text="Those it is filed under; none while in review.")
    suggestion = serializers.SerializerMethodField(
        help_text="What a model last said of it. Hidden during a spot check."
    )
    spot_check = serializers.SerializerMethodField(help_text="Whether it waits for a spot check.")
    keywords = serializers.SerializerMethodField()
    cause = serializers.SerializerMethodField(help_text="In words, why it failed or waits for review.")
    sha256 = serializers.CharField(source="original_id", allow_null=True, read_only=True)
    id_source = serializers.CharField(source="source", read_only=True, allow_blank=True)

    class Meta:
        model = Document
        fields = read_only_fields = (
            *("id", "external_id", "id_source", "status", "language", "title", "topics", "keywords"),
            *("processing", "filing", "label_source", "reason", "cause", "suggestion", "spot_check", "revision"),
            *("authors", "date", "publisher", "identifiers", "abstract", "rights", "metadata"),
            *("filename", "media_type", "size", "sha256", "similar_to", "similarity", "created_at"),
        )

    def to_representation(self, document: Document) -> dict[str, Any]:
        shown = super().to_representation(document)
        # The views that readers may call give their request.
        if "request" in self.context and not has_role(self.context["request"].user, Role.LIBRARIAN):
            shown |= {"suggestion": None, "spot_check": False, "cause": "", "similar_to": None, "similarity": None}
        return shown

    def get_topics(self, document: Document) -> list[str]:
        return self.tree.names(document.topics, document.language)

    def get_keywords(self, document: Document) -> list[str]:
        return keywords_of(document)

    def get_spot_check(self, document: Document) -> bool:
        return spot_checks.is_open(document)

    def get_cause(self, document: Document) -> str:
        return document.failure or (str(Reason(document.reason).label) if document.reason else "")

    @extend_schema_field(StoredSuggestionSerializer(allow_null=True))
    def get_suggestion(self, document: Document) -> dict[str, Any] | None:
        if document.model_id is None or spot_checks.is_open(document):
            return None
        tree, language = self.tree, document.language
        ranking = live_ranking(document, tree)
        return {
            "model": document.model_id,
            "topics": tree.names(tree.live_ids(document.suggested), language),
            "confidence": document.confidence,
            "worth": document.worth,
            "ranking": [{"topic": tree.name(topic, language), "score": score} for topic, score in ranking],
        }


class FullDocumentSerializer(DocumentSerializer):
    text = serializers.CharField(source="content.text", read_only=True, allow_blank=True)

    class Meta(DocumentSerializer.Meta):
        fields = read_only_fields = (*DocumentSerializer.Meta.fields, "text")  # type: ignore[assignment]

    @extend_schema_field(StoredSuggestionSerializer(allow_null=True))
    def get_suggestion(self, document: Document) -> dict[str, Any] | None:
        if (suggestion := super().get_suggestion(document)) is None:
            return None
        question = Question(document_text(document), document.language, document.suggested, document.pk)
        return suggestion | why_as_json(explain([question], tree=self.tree)[0], self.tree)


class AdmittedSerializer(DocumentSerializer):
    duplicate = serializers.BooleanField(read_only=True)
    updated = serializers.BooleanField(read_only=True)
    note = serializers.CharField(read_only=True, allow_blank=True, help_text="What was not taken from the record.")

    class Meta(DocumentSerializer.Meta):
        fields = (*DocumentSerializer.Meta.fields, "duplicate", "updated", "note")  # type: ignore[assignment]


class CorrectionSerializer(serializers.ModelSerializer):
    topics = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        allow_empty=False,
        help_text="Names of existing topics.",
    )
    revision = serializers.IntegerField(
        required=False, help_text="The revision that was seen. If it is no longer current, the reply is 409."
    )
    language = serializers.CharField(required=False)
    date = serializers.CharField(required=False, allow_blank=True)

    class Meta:
        model = Document
        fields = (
            *("topics", "revision", "title", "language", "authors", "date"),
            *("publisher", "identifiers", "abstract", "rights"),
        )

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        # Other keys may come along, as when a whole document is sent back. A misspelt correction must not pass.
        if not values.keys() - {"revision"}:
            changeable = ", ".join(name for name in self.get_fields() if name != "revision")
            raise serializers.ValidationError(f"Nothing was changed. Send one or more of: {changeable}.")
        return values

    def validate_language(self, stated: str) -> str:
        if not (code := language_code(stated)):
            raise serializers.ValidationError("Name one language, such as tr.")
        return code

    def validate_date(self, written: str) -> str:
        if (date := typed_date(written)) is None:
            raise serializers.ValidationError("Write the date as 2020-12-31, 2020-12 or 2020.")
        return date


class LabelSerializer(NamesTopics, serializers.ModelSerializer):
    topics = serializers.SerializerMethodField(help_text="None if the label before it was withdrawn.")
    user = serializers.CharField(source="user.username", allow_null=True, read_only=True)

    class Meta:
        model = Label
        fields = read_only_fields = ("topics", "source", "user", "model", "imported", "created_at")

    def get_topics(self, label: Label) -> list[str]:
        return self.tree.names(label.topics, label.document.language)
