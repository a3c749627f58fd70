from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.languages import language_code
from library.api.conventions import ID_PATTERN, SCHEME_PARAMETER, scheme_of, user_of, valid
from library.formats.vocabularies import MAPPINGS
from library.models import Scheme, Topic
from library.services.accounts.roles import Role, visible_to
from library.services.base import locks
from library.services.documents.keyword_profiles import TopicProfile, profiles_of
from library.services.documents.visibility import STAFF
from library.services.topics import topic_merging
from library.services.topics.topic_details import linked
from library.services.topics.topic_editing import check_unchanged, save_topic
from library.services.topics.topic_tree import TopicTree, current_tree

FEW_TOPICS = 100
_PROFILES = OpenApiParameter(
    "profiles",
    bool,
    description=f"Give `keyword_profiles`. The default is true in a scheme of up to {FEW_TOPICS} topics.",
)


class ByLanguageField(serializers.DictField):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        values = {language_code(key): value for key, value in super().to_internal_value(data).items()}
        if "" in values:
            raise serializers.ValidationError("Each key must name one language, such as tr.")
        return values


class ProfileKeywordSerializer(serializers.Serializer):
    keyword = serializers.CharField()
    key = serializers.CharField(help_text="The same as `keyword`.")
    count = serializers.IntegerField(help_text="The topic's confirmed documents that have it.")
    weight = serializers.FloatField(help_text="Their share of the topic, times the topic's part in its use.")
    exclusive = serializers.BooleanField(help_text="No other topic has it in a larger share of its documents.")


class LinkSerializer(serializers.Serializer):
    source = serializers.CharField()  # type: ignore[assignment]
    target = serializers.CharField()
    count = serializers.IntegerField(help_text="The topic's documents that have both keywords.")
    weight = serializers.FloatField(help_text="Their share of those that have either.")


class ProfileSerializer(serializers.Serializer):
    language = serializers.CharField()
    documents = serializers.IntegerField()
    keywords = ProfileKeywordSerializer(many=True, help_text="The most typical first.")
    links = LinkSerializer(many=True, help_text="Which keywords go together.")

    def to_representation(self, profile: TopicProfile) -> dict[str, Any]:
        return {name: getattr(profile, name) for name in self.get_fields()}  # made in this very shape


class SeenSerializer(serializers.Serializer):
    revision = serializers.IntegerField(
        required=False, help_text="Send the one that was seen. If it is no longer current, the reply is 409."
    )


class TopicSerializer(SeenSerializer, serializers.ModelSerializer):
    scheme = serializers.CharField(
        source="scheme.slug", required=False, help_text="Its slug. A new topic's is its parent's, or else `main`."
    )
    name = serializers.CharField(required=False, help_text="Shown in the languages that have no name of their own.")
    names = ByLanguageField(child=serializers.CharField(allow_blank=True), required=False)
    alternative_names = ByLanguageField(child=serializers.ListField(child=serializers.CharField()), required=False)
    seed_words = ByLanguageField(child=serializers.ListField(child=serializers.CharField()), required=False)
    uri = serializers.CharField(required=False, allow_blank=True)
    path = serializers.SerializerMethodField(help_text="A name that means this topic and no other.")
    broader = serializers.SerializerMethodField(help_text="The ids of all its broader topics, `parent` first.")
    related = serializers.SerializerMethodField(help_text="The ids of its related topics.")
    outside = serializers.SerializerMethodField(help_text="The URIs of `broader` and `related` concepts not loaded.")
    notes = serializers.DictField(read_only=True, help_text="By kind, such as `scopeNote`, and then by language.")
    mappings = serializers.SerializerMethodField(help_text="URIs by kind, such as `exactMatch`.")
    keyword_profiles = serializers.SerializerMethodField(help_text="One a language; null where they were left out.")

    class Meta:
        model = Topic
        fields = (
            "id",
            "scheme",
            "name",
            "names",
            "alternative_names",
            "seed_words",
            "parent",
            "path",
            "uri",
            "notation",
            "barred",
            "broader",
            "related",
            "outside",
            "notes",
            "mappings",
            "revision",
            "keyword_profiles",
        )
        validators: list[Any] = []  # `save_topic` checks uniqueness, under a lock

    @cached_property
    def _tree_of(self) -> Callable[[int], TopicTree]:
        """One look at a tree serves a whole page of rows."""
        return cache(current_tree)

    @cached_property
    def _profiles(self) -> dict[int, list[TopicProfile]] | None:
        """Of a whole page of topics at once. Each is worked out now, so they are given only where they are wanted."""
        shown: Any = self.root.instance
        topics, request = [shown] if isinstance(shown, Topic) else list(shown), self.context.get("request")
        if isinstance(shown, Topic):
            wanted = request is None or request.method in SAFE_METHODS
        elif request and (asked := request.query_params.get("profiles")):
            wanted = serializers.BooleanField().run_validation(asked)
        else:
            wanted = len(self._tree_of(topics[0].scheme_id).topics) <= FEW_TOPICS
        return profiles_of(topics, visible_to(request.user) if request else STAFF) if wanted else None

    @extend_schema_field(ProfileSerializer(many=True, allow_null=True))
    def get_keyword_profiles(self, topic: Topic) -> Any:
        return None if self._profiles is None else ProfileSerializer(self._profiles[topic.pk], many=True).data

    def get_path(self, topic: Topic) -> str:
        return self._tree_of(topic.scheme_id).path(topic.pk)

    def get_broader(self, topic: Topic) -> list[int]:
        return [pk for pk in (topic.parent_id, *topic.also_under) if pk]

    def get_related(self, topic: Topic) -> list[int]:
        return linked(topic, self._tree_of(topic.scheme_id), "related")[0]

    def get_outside(self, topic: Topic) -> dict[str, list[str]]:
        related = linked(topic, self._tree_of(topic.scheme_id), "related")[1]
        return {"broader": topic.links.get("broader", []), "related": related}

    def get_mappings(self, topic: Topic) -> dict[str, list[str]]:
        return {kind: topic.links[kind] for kind in MAPPINGS if kind in topic.links}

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


@extend_schema_view(list=extend_schema(parameters=[_PROFILES, SCHEME_PARAMETER]))
class TopicViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.CreateModelMixin,
    mixins.UpdateModelMixin,
    viewsets.GenericViewSet,
):
    """The topics of a scheme. A topic's id needs no scheme."""

    queryset = Topic.objects.filter(retired_at=None).select_related("scheme").order_by("id")
    serializer_class = TopicSerializer
    roles = {"list": Role.READER, "retrieve": Role.READER}
    filterset_fields = ["parent", "uri", "notation", "barred"]
    takes_scheme = True
    lookup_value_regex = ID_PATTERN
    http_method_names = ["get", "post", "patch", "head", "options"]

    def get_queryset(self) -> QuerySet[Topic]:
        topics, asked = super().get_queryset(), self.request.query_params
        by_id = self.action != "list" or asked.get("parent")
        return topics if by_id and not asked.get("scheme") else topics.filter(scheme=scheme_of(self.request))

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.save(scheme=self._scheme_beside(serializer.validated_data.get("parent")))

    def perform_update(self, serializer: serializers.BaseSerializer) -> None:
        topic: Any = serializer.instance
        if self._scheme_beside(topic) != topic.scheme:
            raise serializers.ValidationError({"scheme": "A topic cannot move to another scheme."})
        serializer.save(scheme=topic.scheme)

    def _scheme_beside(self, topic: Topic | None) -> Scheme:
        """The scheme that the request names, or else the topic's."""
        named = self.request.data.get("scheme") or self.request.query_params.get("scheme")
        return topic.scheme if topic and not named else scheme_of(self.request)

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
