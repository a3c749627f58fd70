"""A document's files. Each is known by its SHA-256."""

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from library.api.conventions import FileReplies, user_of, valid
from library.api.refusals import Refusal
from library.formats.record import Attachment, FormatError
from library.models import Document
from library.services.accounts.roles import Role, has_role, visible_documents
from library.services.documents import file_editing, file_lists
from library.web import transfers


class FileSerializer(serializers.Serializer):
    sha256 = serializers.CharField()
    name = serializers.CharField()
    size = serializers.IntegerField()


class FilesSerializer(serializers.Serializer):
    files = FileSerializer(many=True, help_text="The main one first.")
    earlier = FileSerializer(many=True, help_text="Replaced or removed, the latest first. For librarians.")


class MainSerializer(serializers.Serializer):
    main = serializers.BooleanField(default=False, help_text="Make it the main file.")


class ReplacementSerializer(serializers.Serializer):
    file = serializers.FileField()


class AdditionSerializer(ReplacementSerializer, MainSerializer):
    pass


_REPLIES = {200: FilesSerializer, 400: Refusal, 409: Refusal}


def _files(request: Request, pk: int, code: int = status.HTTP_200_OK) -> Response:
    document = get_object_or_404(visible_documents(request.user), pk=pk)
    earlier = file_lists.former_files(document) if has_role(request.user, Role.LIBRARIAN) else []
    return Response({"files": file_lists.files_of(document), "earlier": earlier}, code)


def _uploads(request: Request) -> list[Attachment]:
    if list(request.FILES) != ["file"]:
        raise FormatError("Send the file as multipart/form-data, in the field “file”.")
    return [transfers.attachment_of(upload) for upload in request.FILES.getlist("file")]


class DocumentFilesView(APIView):
    roles = {"get": Role.READER}

    @extend_schema(operation_id="documents_files_list", responses=FilesSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A document's files."""
        return _files(request, pk)

    @extend_schema(request={"multipart/form-data": AdditionSerializer}, responses={201: FilesSerializer, **_REPLIES})
    def post(self, request: Request, pk: int) -> Response:
        """Add one or more files. 200 means that the document has them already."""
        document, uploads = get_object_or_404(Document, pk=pk), _uploads(request)
        main = valid(MainSerializer, request.data)["main"]
        added = file_editing.add(document, uploads, user_of(request), main=main)
        return _files(request, pk, status.HTTP_201_CREATED if added else status.HTTP_200_OK)


class DocumentFileView(APIView):
    roles = {"get": Role.READER}
    content_negotiation_class = FileReplies

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, sha256: str) -> FileResponse:
        """The file exactly as it came. Librarians also get earlier ones."""
        document = get_object_or_404(visible_documents(request.user), pk=pk)
        return transfers.download(document, sha256, earlier=has_role(request.user, Role.LIBRARIAN))

    @extend_schema(request={"multipart/form-data": ReplacementSerializer}, responses=_REPLIES)
    def put(self, request: Request, pk: int, sha256: str) -> Response:
        """Replace it. 409 means that the document no longer has it."""
        document, (upload, *more) = get_object_or_404(Document, pk=pk), _uploads(request)
        if more:
            raise FormatError("Send one file to take its place.")
        file_editing.replace(document, sha256, upload, user_of(request))
        return _files(request, pk)

    @extend_schema(request=MainSerializer, responses=_REPLIES)
    def patch(self, request: Request, pk: int, sha256: str) -> Response:
        """Make it the main file."""
        document = get_object_or_404(Document, pk=pk)
        if not valid(MainSerializer, request.data)["main"]:
            raise FormatError('Send {"main": true} for the file that is to be the main one.')
        file_editing.make_main(document, sha256, user_of(request))
        return _files(request, pk)

    @extend_schema(responses={204: None, 409: Refusal})
    def delete(self, request: Request, pk: int, sha256: str) -> Response:
        """Remove it. It stays in the history. If it was the main one, the next takes its place."""
        file_editing.remove(get_object_or_404(Document, pk=pk), sha256, user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)
