import io

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, parsers, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.conventions import SCHEME_PARAMETER, FileReplies, scheme_of, user_of, valid
from library.formats.records.values.fields import storable
from library.formats.vocabularies import WRITERS
from library.services.accounts.roles import Role, has_role
from library.services.documents.vocabulary_loading import load_vocabulary
from library.services.topics.vocabularies import export_topics, makes_scheme
from library.web import transfers


class VocabularyUpload(serializers.Serializer):
    file = serializers.FileField(help_text="SKOS as Turtle or RDF/XML, or Annif's TSV or CSV. It may be gzipped.")
    language = serializers.CharField(default="", allow_blank=True, help_text="Of the names that state none.")
    scheme = serializers.CharField(
        default="", allow_blank=True, help_text="A slug. If no scheme has it, an administrator's call makes one."
    )
    scheme_name = serializers.CharField(default="", allow_blank=True, help_text="For a scheme that is made.")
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
    scheme = serializers.CharField(help_text="Its slug.")
    scheme_notes = serializers.ListField(child=serializers.CharField(), help_text="What changes in the scheme itself.")


class VocabularyChoice(serializers.Serializer):
    syntax = serializers.ChoiceField(list(WRITERS), default="turtle")


class VocabularyView(views.APIView):
    parser_classes = [parsers.MultiPartParser]
    content_negotiation_class = FileReplies
    roles = {"get": Role.READER}

    @extend_schema(
        parameters=[VocabularyChoice, SCHEME_PARAMETER],
        responses={(200, writer.media_type): OpenApiTypes.BINARY for writer in WRITERS.values()},
    )
    def get(self, request: Request) -> FileResponse:
        """Export the topics as SKOS."""
        syntax = valid(VocabularyChoice, request.query_params)["syntax"]
        scheme, writer = scheme_of(request), WRITERS[syntax]
        skos = io.BytesIO(export_topics(syntax, scheme.pk))
        return transfers.attachment(skos, writer.filename("" if scheme.is_main else scheme.slug), writer.media_type)

    @extend_schema(request=VocabularyUpload, parameters=[SCHEME_PARAMETER], responses=VocabularySummary)
    def post(self, request: Request) -> Response:
        """Import a vocabulary, or a newer edition of one, as topics."""
        options = valid(VocabularyUpload, request.data)
        file = options.pop("file")
        slugs = {slug.strip().lower() for slug in (options["scheme"], *request.query_params.getlist("scheme"))} - {""}
        if len(slugs) > 1:
            raise serializers.ValidationError({"scheme": "Name one scheme, not several."})
        options["scheme"] = slug = storable(slugs.pop()) if slugs else ""
        if makes_scheme(slug) and not has_role(user_of(request), Role.ADMINISTRATOR):
            raise exceptions.PermissionDenied(f"There is no scheme “{slug}”, and only an administrator can add one.")
        return Response(load_vocabulary(file, file.name, user_of(request), **options).as_json())
