import io

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import FileReplies, valid
from library.formats.vocabularies import WRITERS
from library.services.accounts.roles import Role
from library.services.topics.vocabularies import export_topics, import_topics
from library.web import transfers


class VocabularyUpload(serializers.Serializer):
    file = serializers.FileField(help_text="SKOS as Turtle or RDF/XML, or Annif's TSV or CSV. It may be gzipped.")
    language = serializers.CharField(default="", allow_blank=True, help_text="Of the names that state none.")
    dry_run = serializers.BooleanField(default=False)


class VocabularyProblem(serializers.Serializer):
    row = serializers.JSONField(help_text="The line's number, or the concept's URI.")
    cause = serializers.CharField()


class VocabularySummary(serializers.Serializer):
    created = serializers.IntegerField()
    updated = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    deprecated = serializers.IntegerField()
    failed = serializers.IntegerField()
    errors = VocabularyProblem(many=True)  # type: ignore[assignment]
    notes = serializers.ListField(child=serializers.CharField())


class VocabularyChoice(serializers.Serializer):
    syntax = serializers.ChoiceField(list(WRITERS), default="turtle")


class VocabularyView(views.APIView):
    parser_classes = [parsers.MultiPartParser]
    content_negotiation_class = FileReplies
    roles = {"get": Role.READER}

    @extend_schema(
        parameters=[VocabularyChoice],
        responses={(200, writer.media_type): OpenApiTypes.BINARY for writer in WRITERS.values()},
    )
    def get(self, request: Request) -> FileResponse:
        """Export the topics as SKOS."""
        syntax = valid(VocabularyChoice, request.query_params)["syntax"]
        skos, writer = io.BytesIO(export_topics(syntax)), WRITERS[syntax]
        return transfers.attachment(skos, writer.filename, writer.media_type)

    @extend_schema(request=VocabularyUpload, responses=VocabularySummary)
    def post(self, request: Request) -> Response:
        """Import a vocabulary, or a newer edition of one, as topics."""
        options = valid(VocabularyUpload, request.data)
        file = options.pop("file")
        return Response(import_topics(file, file.name, **options).as_json())
