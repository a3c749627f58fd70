from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import ID_PATTERN
from library.models import Job
from library.services.base import jobs


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = read_only_fields = (
            *("id", "kind", "arguments", "status", "progress", "step", "result", "error"),
            *("created_at", "started_at", "finished_at"),
        )


class JobViewSet(viewsets.ReadOnlyModelViewSet):
    """Long work, newest first, with its progress from 0 to 1."""

    queryset = Job.objects.order_by("-id")
    serializer_class = JobSerializer
    filterset_fields = ["kind", "status"]
    lookup_value_regex = ID_PATTERN

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job. One that is running stops at its next step."""
        job = self.get_object()
        jobs.cancel(job)
        return Response(JobSerializer(job).data)
