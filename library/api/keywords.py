"""A librarian's keywords for a document, and the words that the library bars."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from library.api.conventions import ID_PATTERN, user_of, valid
from library.api.refusals import Refusal
from library.models import BarredWord, Document
from library.services.documents import barred_words, keyword_editing
from library.services.documents.keywords import keywords_of


class DocumentKeywordsSerializer(serializers.Serializer):
    keywords = serializers.ListField(child=serializers.CharField(allow_blank=True), help_text="All of them, in order.")
    edited = serializers.BooleanField(read_only=True, help_text="Whether a librarian wrote them.")
    revision = serializers.IntegerField(
        required=False, help_text="The document's. Send the one that was seen: if it is not current, the reply is 409."
    )


class DocumentKeywordsView(APIView):
    serializer_class = DocumentKeywordsSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A document's keywords, and whether a librarian wrote them."""
        document = get_object_or_404(Document.objects.select_related("keywords"), pk=pk)
        edited = hasattr(document, "keywords") and document.keywords.edited
        return Response({"keywords": keywords_of(document), "edited": edited, "revision": document.revision})

    @extend_schema(responses={200: DocumentKeywordsSerializer, 409: Refusal})
    def put(self, request: Request, pk: int) -> Response:
        """Replace them. No later import, edit or barred word changes these."""
        document, asked = get_object_or_404(Document, pk=pk), valid(DocumentKeywordsSerializer, request.data)
        keyword_editing.edit(document, asked["keywords"], user_of(request), asked.get("revision"))
        return self.get(request, pk)

    def delete(self, request: Request, pk: int) -> Response:
        """Give up a librarian's keywords. The library finds its own again shortly."""
        keyword_editing.find_again(get_object_or_404(Document, pk=pk), user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class BarredWordSerializer(serializers.ModelSerializer):
    in_phrases = serializers.BooleanField(
        default=True, help_text="Whether longer keywords that hold it are barred too."
    )

    class Meta:
        model = BarredWord
        fields = ("id", "word", "in_phrases", "created_at")
        read_only_fields = ("created_at",)


class BarredWordViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """Words that are no keywords in this library. Deleting one allows it again."""

    queryset = BarredWord.objects.order_by("key")
    serializer_class = BarredWordSerializer
    lookup_value_regex = ID_PATTERN

    @extend_schema(responses={201: BarredWordSerializer, 200: BarredWordSerializer})
    def create(self, request: Request) -> Response:
        """Bar a word, for stored documents too. 200 means that it was barred already."""
        asked = valid(BarredWordSerializer, request.data)
        barred, is_new = barred_words.bar(asked["word"], user_of(request), in_phrases=asked["in_phrases"])
        return Response(self.get_serializer(barred).data, status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)

    def perform_destroy(self, instance: Any) -> None:
        barred_words.allow(instance.pk, user_of(self.request))
