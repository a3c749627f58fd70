from typing import Any

from rest_framework import mixins, serializers, viewsets

from classifier.languages import language_code
from library.api.conventions import ID_PATTERN
from library.api.document_serializers import NamesTopics
from library.models import Topic
from library.services.topics import save_topic


class ByLanguageField(serializers.DictField):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        values = {language_code(key): value for key, value in super().to_internal_value(data).items()}
        if "" in values:
            raise serializers.ValidationError("Each key must name one language, such as tr.")
        return values


class TopicSerializer(NamesTopics, serializers.ModelSerializer):
    name = serializers.CharField(
        required=False, help_text="Shown in the languages that have no name of their own."
    )
    names = ByLanguageField(child=serializers.CharField(allow_blank=True), required=False)
    alternative_names = ByLanguageField(
        child=serializers.ListField(child=serializers.CharField()), required=False
    )
    seed_words = ByLanguageField(child=serializers.ListField(child=serializers.CharField()), required=False)
    uri = serializers.CharField(required=False, allow_blank=True)
    path = serializers.SerializerMethodField(help_text="A name that means this topic and no other.")

    class Meta:
        model = Topic
        fields = (
            "id",
            "name",
            "names",
            "alternative_names",
            "seed_words",
            "parent",
            "path",
            "uri",
            "notation",
        )
        validators: list[Any] = []  # `save_topic` checks uniqueness, under a lock

    def get_path(self, topic: Topic) -> str:
        return self.tree.path(topic.pk)

    def create(self, validated_data: dict[str, Any]) -> Topic:
        return save_topic(Topic(**validated_data))

    def update(self, instance: Topic, validated_data: dict[str, Any]) -> Topic:
        for name, value in validated_data.items():
            by_language = isinstance(value, dict)
            setattr(instance, name, getattr(instance, name) | value if by_language else value)
        return save_topic(instance)


class TopicViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.CreateModelMixin,
    mixins.UpdateModelMixin,
    viewsets.GenericViewSet,
):
    """The tree of topics."""

    queryset = Topic.objects.filter(retired_at=None).order_by("id")
    serializer_class = TopicSerializer
    filterset_fields = ["parent", "uri", "notation"]
    lookup_value_regex = ID_PATTERN
    http_method_names = ["get", "post", "patch", "head", "options"]
