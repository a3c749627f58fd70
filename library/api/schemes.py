"""The library's schemes."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import valid
from library.models import Kind, Scheme
from library.services.accounts.roles import Role
from library.services.documents.scheme_kind import kind_of
from library.services.promise import scheme_editing
from library.services.topics import schemes


class SchemeSerializer(serializers.ModelSerializer):
    slug = serializers.SlugField(max_length=40, help_text="Its name in addresses, commands and records. It is fixed.")
    name = serializers.CharField(max_length=200, required=False)
    kind = serializers.ChoiceField(
        Kind.choices,
        source="chosen_kind",
        required=False,
        allow_null=True,
        help_text="It follows the labels until it is set, and again once it is set to null. A change retrains.",
    )
    kind_is_chosen = serializers.BooleanField(source="chosen_kind", read_only=True)
    shallowest_level = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=64,
        help_text="For classes. An unsure document may be filed at a broader class, up to this level; the top is 1.",
    )
    main = serializers.BooleanField(source="is_main", read_only=True)

    class Meta:
        model = Scheme
        fields = (
            *("slug", "name", "kind", "kind_is_chosen", "target_precision", "shallowest_level"),
            *("controlled", "marc_field", "marc_source", "main"),
        )
        extra_kwargs = {"controlled": {"help_text": "An import makes no topic in a controlled scheme."}}

    def to_representation(self, instance: Scheme) -> dict[str, Any]:
        return {**super().to_representation(instance), "kind": kind_of(instance)}

    def validate_kind(self, kind: str | None) -> str:
        return kind or ""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError(dict.fromkeys(unknown, "A scheme has no such field."))
        if "controlled" not in self.initial_data:  # in a form, DRF takes a missing yes or no for no
            attrs.pop("controlled", None)
        return attrs


class SchemeViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    """Sets of topics, each with its own models, target and review. The main one is first."""

    queryset = Scheme.objects.all()
    serializer_class = SchemeSerializer
    lookup_field = "slug"
    lookup_value_regex = "[-a-zA-Z0-9_]+"
    roles = {
        **dict.fromkeys(["list", "retrieve"], Role.READER),
        **dict.fromkeys(["create", "partial_update", "destroy"], Role.ADMINISTRATOR),
    }

    def create(self, request: Request) -> Response:
        """Only `slug` is needed. It starts open, with the main scheme's target."""
        scheme = schemes.create_scheme(**valid(SchemeSerializer, request.data))
        return Response(SchemeSerializer(scheme).data, status.HTTP_201_CREATED)

    def partial_update(self, request: Request, slug: str) -> Response:
        """A new target, kind or level applies at once to what waits for review. Filed documents stay."""
        scheme, values = self.get_object(), valid(SchemeSerializer, request.data, partial=True)
        if values.pop("slug", slug) != slug:
            raise serializers.ValidationError(
                {"slug": "It cannot be changed, since exports and other programs use it."}
            )
        return Response(SchemeSerializer(scheme_editing.change(scheme.pk, **values)).data)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, slug: str) -> Response:
        """Remove a further scheme, with its topics and models, if no document was ever filed in it."""
        scheme_editing.remove(self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)
