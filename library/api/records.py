"""Records and suggestions as the OpenAPI file describes them. `record_from` is what reads a record."""

from rest_framework import serializers

from classifier.languages import language_code
from library.models import Access


class ContributorSerializer(serializers.Serializer):
    name = serializers.CharField()
    role = serializers.CharField(default="", allow_blank=True, help_text="Such as adviser, institution or editor.")


class InLanguageSerializer(serializers.Serializer):
    language = serializers.CharField(default="", allow_blank=True)
    text = serializers.CharField()

    def validate_language(self, stated: str) -> str:
        return language_code(stated)


class RecordSerializer(serializers.Serializer):
    """Only a text or a title is required. Other keys are kept as metadata."""

    id = serializers.CharField(required=False, help_text="The owner's identifier.")
    id_source = serializers.CharField(required=False, help_text="Ids are unique within their source.")
    title = serializers.CharField(required=False)
    text = serializers.CharField(required=False)
    topics = serializers.ListField(child=serializers.CharField(), required=False)
    schemes = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="Its topics in further schemes, by slug.",
    )
    language = serializers.CharField(required=False, help_text="Detected if not stated.")
    authors = serializers.ListField(child=serializers.CharField(), required=False)
    date = serializers.CharField(required=False)
    publisher = serializers.CharField(required=False)
    identifiers = serializers.ListField(child=serializers.CharField(), required=False)
    abstract = serializers.CharField(required=False)
    rights = serializers.CharField(required=False)
    access = serializers.ChoiceField(Access.choices, required=False, help_text="The default is in `settings/`.")
    embargo_until = serializers.DateField(
        required=False, help_text="Before that day only staff get its files and text."
    )
    type = serializers.CharField(required=False)
    contributors = serializers.ListField(child=ContributorSerializer(), required=False)
    other_titles = serializers.ListField(child=InLanguageSerializer(), required=False)
    other_abstracts = serializers.ListField(child=InLanguageSerializer(), required=False)
    author_keywords = serializers.ListField(child=serializers.CharField(), required=False)


class UploadSerializer(RecordSerializer):
    file = serializers.FileField()


class RankedSerializer(serializers.Serializer):
    topic = serializers.CharField()
    uri = serializers.CharField()
    notation = serializers.CharField(allow_null=True)
    score = serializers.FloatField(help_text="The chance that the topic is right.")


class WordSerializer(serializers.Serializer):
    word = serializers.CharField(help_text="As it stands in the text.")
    weight = serializers.FloatField(help_text="Its share of all that spoke for the topics.")


class NamedDocumentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    external_id = serializers.CharField(allow_null=True)
    title = serializers.CharField()


class GroundsSerializer(serializers.Serializer):
    topic = serializers.CharField()
    uri = serializers.CharField()
    name = serializers.CharField(allow_null=True, help_text="Its name or a synonym, as it stands in the text.")
    words = serializers.ListField(child=serializers.CharField(), help_text="Other words that speak for it.")
    similar = NamedDocumentSerializer(many=True, help_text="Similar confirmed documents that have it.")
    beside = serializers.CharField(allow_null=True, help_text="Another suggestion that it goes with.")


class SimilarSerializer(NamedDocumentSerializer):
    topics = serializers.ListField(child=serializers.CharField())
    similarity = serializers.FloatField()


class WhySerializer(serializers.Serializer):
    words = WordSerializer(many=True, required=False, help_text="What spoke for the topics, the weightiest first.")
    similar = SimilarSerializer(many=True, required=False, help_text="The most similar confirmed documents.")
    grounds = GroundsSerializer(many=True, required=False, help_text="Why each topic of a long ranking is there.")


class SuggestionSerializer(WhySerializer):
    id = serializers.CharField(allow_null=True)
    language = serializers.CharField(allow_null=True)
    scheme = serializers.CharField(help_text="The slug of the scheme that the topics are of.")
    decision = serializers.ChoiceField(["archive", "review"])
    reason = serializers.CharField(allow_null=True, help_text="Why it needs review.")
    partial = serializers.CharField(  # type: ignore[assignment]
        allow_null=True, help_text="`broader_class` or `more_subjects`, if filed in part."
    )
    topics = serializers.ListField(child=serializers.CharField())
    ranking = RankedSerializer(many=True)
    error = serializers.CharField(required=False, help_text="Why the record could not be read.")
