from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.languages import language_code
from library.api.conventions import ID_PATTERN, user_of, valid
from library.api.document_serializers import NamesTopics
from library.models import Topic, TopicProfile
from library.services.accounts.roles import Role
from library.services.base import locks
from library.services.topics import topic_merging
from library.services.topics.topic_editing import check_unchanged, save_topic


class ByLanguageField(serializers.DictField):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        values = {language_code(key): value for key, value in super().to_internal_value(data).items()}
        if "" in values:
            raise serializers.ValidationError("Each key must name one language, such as tr.")
        return values


class ProfileKeywordSerializer(serializers.Serializer):
    keyword = serializers.CharField()
    key = serializers.CharField(help_text="The same for all its forms. `documents/?keyword=` takes either.")
    count = serializers.IntegerField(help_text="The topic's confirmed documents that have it.")
    weight = serializers.FloatField(help_text="Their share of the topic, times the topic's part in its use.")
    exclusive = serializers.BooleanField(help_text="No other topic has it in a larger share of its documents.")


class LinkSerializer(serializers.Serializer):
    source = serializers.CharField()  # type: ignore[assignment]
    target = serializers.CharField()
    count = serializers.IntegerField(help_text="The topic's documents that have both keys.")
    weight = serializers.FloatField(help_text="Their share of those that have either.")


class ProfileSerializer(serializers.Serializer):
    language = serializers.CharField()
    documents = serializers.IntegerField()
    keywords = ProfileKeywordSerializer(many=True, help_text="The most typical first.")
    links = LinkSerializer(many=True, help_text="Which keywords go together.")

    def to_representation(self, profile: TopicProfile) -> dict[str, Any]:
        return {name: getattr(profile, name) for name in self.get_fields()}  # stored in this very shape


class SeenSerializer(serializers.Serializer):
    revision = serializers.IntegerField(
        required=False, help_text="Send the one that was seen. If it is no longer current, the reply is 409."
    )


class TopicSerializer(NamesTopics, SeenSerializer, serializers.ModelSerializer):
    name = serializers.CharField(required=False, help_text="Shown in the languages that have no name of their own.")
    names = ByLanguageField(child=serializers.CharField(allow_blank=True), required=False)
    alternative_names = ByLanguageField(child=serializers.ListField(child=serializers.CharField()), required=False)
    seed_words = ByLanguageField(child=serializers.ListField(child=serializers.CharField()), required=False)
    uri = serializers.CharField(required=False, allow_blank=True)
    path = serializers.SerializerMethodField(help_text="A name that means this topic and no other.")
    keyword_profiles = ProfileSerializer(source="profiles", many=True, read_only=True, help_text="One a language.")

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
            "revision",
            "keyword_profiles",
        )
        validators: list[Any] = []  # `save_topic` checks uniqueness, under a lock

    def get_path(self, topic: Topic) -> str:
        return self.tree.path(topic.pk)

    def create(self, validated_data: dict[str, Any]) -> Topic:
        validated_data.pop("revision", None)
        return save_topic(Topic(**validated_data))

    @transaction.atomic
    def update(self, instance: Topic, validated_data: dict[str, Any]) -> Topic:
        # The whole row is saved, so it is read again under the lock, or a change made meanwhile would be undone.
        locks.take(locks.Lock.TOPIC_NAMES)
        instance.refresh_from_db()
        check_unchanged(instance, validated_data.pop("revision", None))
        for name, value in validated_data.items():
            by_language = isinstance(value, dict)
            setattr(instance, name, getattr(instance, name) | value if by_language else value)
        return save_topic(instance)


class MergeSerializer(SeenSerializer):
    into = serializers.IntegerField(help_text="The id of the topic that remains.")


class RelabelledSerializer(serializers.Serializer):
    documents = serializers.IntegerField(help_text="How many documents had the topic.")


class TopicViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.CreateModelMixin,
    mixins.UpdateModelMixin,
    viewsets.GenericViewSet,
):
    """The tree of topics."""

    queryset = Topic.objects.filter(retired_at=None).prefetch_related("profiles").order_by("id")
    serializer_class = TopicSerializer
    roles = {"list": Role.READER, "retrieve": Role.READER}
    filterset_fields = ["parent", "uri", "notation"]
    lookup_value_regex = ID_PATTERN
    http_method_names = ["get", "post", "patch", "head", "options"]

    @extend_schema(request=MergeSerializer, responses=RelabelledSerializer)
    @action(detail=True, methods=["post"])
    def merge(self, request: Request, pk: str) -> Response:
        """Give its documents and subtopics to another topic, which its names mean from now on."""
        asked = valid(MergeSerializer, request.data)
        return Response({"documents": topic_merging.merge(self.get_object().pk, asked["into"], asked.get("revision"))})

    @extend_schema(request=SeenSerializer, responses=RelabelledSerializer)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: str) -> Response:
        """Take it out of use. Documents that have no other topic go to review, and its subtopics move up."""
        revision = valid(SeenSerializer, request.data).get("revision")
        return Response({"documents": topic_merging.retire(self.get_object().pk, user_of(request), revision)})
