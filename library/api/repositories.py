"""Other repositories, whose records are harvested."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import ID_PATTERN, user_of, valid
from library.models import Repository
from library.services.accounts.roles import Role
from library.services.harvesting import repositories


class RepositoryChangeSerializer(serializers.Serializer):
    url = serializers.CharField(max_length=1000, help_text="Its OAI-PMH address.")
    every_days = serializers.IntegerField(
        min_value=0, max_value=repositories.MOST_DAYS, required=False, help_text="1 at first. 0 is only when asked."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError(dict.fromkeys(unknown, "This cannot be set here."))
        return attrs


class NewRepositorySerializer(RepositoryChangeSerializer):
    set = serializers.CharField(source="set_spec", max_length=500, required=False, allow_blank=True)
    format = serializers.ChoiceField(repositories.FORMATS, required=False)


class HarvestSerializer(serializers.Serializer):
    everything = serializers.BooleanField(default=False, help_text="Also the records that have not changed.")


class RepositorySerializer(serializers.ModelSerializer):
    set = serializers.CharField(source="set_spec")
    failure = serializers.SerializerMethodField()
    totals = serializers.SerializerMethodField(help_text="What its imports did, in all.")

    class Meta:
        model = Repository
        fields = (
            *("id", "name", "url", "set", "metadata_prefix", "every_days", "source", "job", "imports"),
            *("records", "expected", "totals", "harvested_at", "due_at", "failure"),
        )

    def get_failure(self, repository: Repository) -> str:
        return repositories.failure_of(repository)

    def get_totals(self, repository: Repository) -> dict[str, int]:
        return repositories.totals(repository)


class RepositoryViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    """Repositories that are harvested over OAI-PMH. Their records come in as imports."""

    queryset = Repository.objects.select_related("job").order_by("id")
    serializer_class = RepositorySerializer
    lookup_value_regex = ID_PATTERN
    roles = dict.fromkeys(["list", "retrieve", "create", "partial_update", "destroy", "harvest"], Role.ADMINISTRATOR)

    @extend_schema(request=NewRepositorySerializer, responses={201: RepositorySerializer})
    def create(self, request: Request) -> Response:
        """Only `url` is needed. The repository is asked at once, and its first harvest begins."""
        repository = repositories.add(user=user_of(request), **valid(NewRepositorySerializer, request.data))
        return Response(RepositorySerializer(repository).data, status.HTTP_201_CREATED)

    @extend_schema(request=RepositoryChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change its schedule, or its address when it has moved."""
        repository, values = self.get_object(), valid(RepositoryChangeSerializer, request.data, partial=True)
        return Response(RepositorySerializer(repositories.change(repository, **values)).data)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Stop harvesting it. Its documents stay."""
        repositories.remove(self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=HarvestSerializer, responses={202: RepositorySerializer})
    @action(detail=True, methods=["post"])
    def harvest(self, request: Request, pk: str) -> Response:
        """Harvest now, or as soon as the repository allows."""
        repository = repositories.request(self.get_object(), **valid(HarvestSerializer, request.data))
        return Response(RepositorySerializer(repository).data, status.HTTP_202_ACCEPTED)
