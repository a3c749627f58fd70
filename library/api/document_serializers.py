"""Documents as the API shows and changes them."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache, cached_property
from typing import Any, cast

from django.db.models import prefetch_related_objects
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from library.api.conventions import scheme_of
from library.api.document_files import FileSerializer
from library.api.records import ContributorSerializer, InLanguageSerializer, RankedSerializer, WhySerializer
from library.models import MAIN, Document, Filing, Label, LabelSource, Placed, Placement, Reason, Scheme, Status
from library.models.imports import UnknownHeading
from library.services.accounts.roles import Role, has_role
from library.services.documents import origins, unknown_headings
from library.services.documents.keywords import keywords_of
from library.services.documents.reading import document_text
from library.services.promise import spot_checks
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained.classifying import why_as_json
from library.services.trained.explanations import Question, explain
from library.services.trained.suggestions import ranking_as_json

NAMES = serializers.ListField(child=serializers.CharField())


class NamesTopics:
    """One look at a scheme's tree of topics serves a whole page of rows."""

    @cached_property
    def tree_of(self) -> Callable[[int], TopicTree]:
        return cache(current_tree)


class StoredSuggestionSerializer(WhySerializer):
    """`words` and `similar` come only with a single document."""

    model = serializers.IntegerField()
    topics = NAMES
    confidence = serializers.FloatField()
    worth = serializers.FloatField(help_text="How much a review of it would teach the model, from 0 to 1.")
    ranking = RankedSerializer(many=True)


class PlacementSerializer(serializers.Serializer):
    """How a document stands in one scheme."""

    topics = serializers.ListField(child=serializers.CharField(), help_text="None while it is in review.")
    filing = serializers.ChoiceField(Filing.choices)
    label_source = serializers.ChoiceField(LabelSource.choices, allow_blank=True)
    reason = serializers.ChoiceField(Reason.choices, allow_blank=True)
    cause = serializers.CharField(allow_blank=True, help_text="In words, why it failed or waits for review.")
    suggestion = StoredSuggestionSerializer(
        allow_null=True, help_text="What a model last said of it. Hidden during a spot check."
    )
    spot_check = serializers.BooleanField(help_text="Whether it waits for a spot check.")


_FROM_PLACEMENTS = {*PlacementSerializer().fields, "schemes", "placements", "unknown_headings"}


class OriginSerializer(serializers.Serializer):
    source = serializers.ChoiceField([origins.RECORD, origins.LIBRARIAN, origins.PAGE, origins.PROPERTIES])  # type: ignore[assignment]
    page = serializers.IntegerField(allow_null=True)


class DocumentsSerializer(serializers.ListSerializer):
    def to_representation(self, documents: Any) -> list[Any]:
        cast(DocumentSerializer, self.child).prefetch(documents := list(documents))
        return super().to_representation(documents)


class DocumentSerializer(NamesTopics, PlacementSerializer, serializers.ModelSerializer):
    """`topics`, `filing`, `reason`, `suggestion` and the like are those of the scheme that was asked for."""

    status = serializers.ChoiceField(Status.choices, read_only=True, help_text="It follows the main scheme.")
    schemes = serializers.DictField(child=deepcopy(NAMES), help_text="Its topics in each further scheme, by slug.")
    placements = serializers.DictField(child=PlacementSerializer(), help_text="How it stands in each of those.")
    unknown_headings = serializers.DictField(
        child=deepcopy(NAMES), help_text="By slug, those that a controlled scheme lacks."
    )
    keywords = serializers.SerializerMethodField()
    contributors = serializers.ListField(child=ContributorSerializer(), read_only=True)
    other_titles = serializers.ListField(child=InLanguageSerializer(), read_only=True)
    other_abstracts = serializers.ListField(child=InLanguageSerializer(), read_only=True)
    origins = serializers.SerializerMethodField(help_text="Where the value of each field came from.")
    sha256 = serializers.CharField(source="original_id", allow_null=True, read_only=True)
    further_files = serializers.ListField(child=FileSerializer(), read_only=True, help_text="Besides the main one.")
    id_source = serializers.CharField(source="source", read_only=True, allow_blank=True)

    class Meta:
        model = Document
        fields = read_only_fields = (
            *("id", "external_id", "id_source", "status", "language", "title", "topics", "schemes", "keywords"),
            *("processing", "filing", "label_source", "reason", "cause", "suggestion", "spot_check", "placements"),
            *("revision", "authors", "date", "publisher", "identifiers", "abstract", "rights", "metadata"),
            *("access", "embargo_until"),
            *("type", "contributors", "other_titles", "other_abstracts", "author_keywords", "origins"),
            *(
                "filename",
                "media_type",
                "size",
                "sha256",
                "further_files",
                "similar_to",
                "similarity",
                "created_at",
                "changed_at",
            ),
            "unknown_headings",
        )
        list_serializer_class = DocumentsSerializer

    _headings: Mapping[int, list[UnknownHeading]] | None = None

    @cached_property
    def all_schemes(self) -> list[Scheme]:
        return all_schemes()

    @property
    def further(self) -> list[Scheme]:
        return self.all_schemes[1:]

    @extend_schema_field(serializers.DictField(child=OriginSerializer()))
    def get_origins(self, document: Document) -> dict[str, Any]:
        return {name: origin._asdict() for name, origin in origins.origins_of(document).items()}

    def prefetch(self, documents: list[Document]) -> None:
        """For a whole page of rows at once."""
        if self.further:
            prefetch_related_objects(documents, "placements")
        self._headings = unknown_headings.of([document.pk for document in documents]) if self.for_librarian else {}

    @cached_property
    def scheme_id(self) -> int:
        """The one in the context, or else the one that the request names."""
        if "scheme" in self.context:
            return int(self.context["scheme"].pk)
        return scheme_of(self.context["request"]).pk if "request" in self.context else MAIN

    @cached_property
    def for_librarian(self) -> bool:
        """The views that readers may call give their request."""
        return "request" not in self.context or has_role(self.context["request"].user, Role.LIBRARIAN)

    @property
    def _readable_fields(self) -> list[serializers.Field]:
        """Those that come from its placements are declared only for the OpenAPI file."""
        return [field for name, field in self.fields.items() if name not in _FROM_PLACEMENTS]

    def to_representation(self, document: Document) -> dict[str, Any]:
        if self._headings is None:
            self.prefetch([document])
        stored = {own.scheme_id: own for own in document.placements.all()} if self.further else {}
        placed: dict[int, Placed] = {MAIN: document}
        for scheme in self.further:
            own = stored.get(scheme.pk)
            # A reader does not learn that it waits for review, nor why.
            visible = own and (own.topics or self.for_librarian)
            placed[scheme.pk] = own if own and visible else Placement(document=document, scheme=scheme)
        further = {scheme.slug: self._placement(placed[scheme.pk]) for scheme in self.further}
        asked = placed[self.scheme_id]
        shown = super().to_representation(document) | self._placement(asked)
        if shown["suggestion"]:
            shown["suggestion"] |= self.explanation(asked)
        shown |= {"schemes": {slug: own["topics"] for slug, own in further.items()}, "placements": further}
        headings = (self._headings or {}).get(document.pk, [])
        shown["unknown_headings"] = {
            scheme.slug: names
            for scheme in self.all_schemes
            if (names := [heading.name for heading in headings if heading.scheme_id == scheme.pk])
        }
        if not self.for_librarian:
            shown |= {"similar_to": None, "similarity": None}
        return {name: shown[name] for name in self.Meta.fields if name in shown}

    def get_keywords(self, document: Document) -> list[str]:
        return keywords_of(document)

    def explanation(self, placed: Placed) -> dict[str, Any]:
        return {}

    def _placement(self, placed: Placed) -> dict[str, Any]:
        tree, language = self.tree_of(placed.scheme_id), placed.document.language
        is_drawn = self.for_librarian and spot_checks.is_open(placed)
        cause = placed.document.failure or (str(Reason(placed.reason).label) if placed.reason else "")
        suggestion = None
        if self.for_librarian and placed.model_id and not is_drawn:
            suggestion = {
                "model": placed.model_id,
                "topics": tree.names(tree.suggestible(placed.suggested), language),
                "confidence": placed.confidence,
                "worth": placed.worth,
                "ranking": ranking_as_json(placed.ranking, tree, language),
            }
        return {
            "topics": tree.names(placed.topics, language),
            "filing": placed.filing,
            "label_source": placed.label_source,
            "reason": placed.reason,
            "cause": cause if self.for_librarian else "",
            "suggestion": suggestion,
            "spot_check": is_drawn,
        }


class FullDocumentSerializer(DocumentSerializer):
    text = serializers.CharField(source="content.text", read_only=True, allow_blank=True)

    class Meta(DocumentSerializer.Meta):
        fields = read_only_fields = (*DocumentSerializer.Meta.fields, "text")  # type: ignore[assignment]

    def explanation(self, placed: Placed) -> dict[str, Any]:
        document, tree = placed.document, self.tree_of(placed.scheme_id)
        topics, ranked = tree.suggestible(placed.suggested), tree.suggestible(dict(placed.ranking))
        question = Question(document_text(document), document.language, topics, document.pk, ranked=ranked)
        return why_as_json(explain([question], tree=tree, scheme_id=placed.scheme_id)[0], tree, document.language)


class AdmittedSerializer(DocumentSerializer):
    duplicate = serializers.BooleanField(read_only=True)
    updated = serializers.BooleanField(read_only=True)
    note = serializers.CharField(read_only=True, allow_blank=True, help_text="What was not taken from the record.")

    class Meta(DocumentSerializer.Meta):
        fields = (*DocumentSerializer.Meta.fields, "duplicate", "updated", "note")  # type: ignore[assignment]


class LabelSerializer(NamesTopics, serializers.ModelSerializer):
    topics = serializers.SerializerMethodField(help_text="None if the label before it was withdrawn.")
    user = serializers.CharField(source="user.username", allow_null=True, read_only=True)

    class Meta:
        model = Label
        fields = read_only_fields = ("topics", "source", "user", "model", "imported", "created_at")

    def get_topics(self, label: Label) -> list[str]:
        return self.tree_of(label.scheme_id).names(label.topics, label.document.language)
