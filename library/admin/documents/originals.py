"""A document's files: to download or, where a browser can show the main one without running it, to look at."""

from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404

from library.admin.shell.pages import Request, page
from library.models import Document
from library.services.accounts.roles import Role, has_role, visible_documents
from library.web import transfers

LARGEST_PREVIEW = 30_000_000  # a larger file opens only when asked for


def preview_of(document: Document) -> str:
    """How a page shows the original: as a "frame", an "image", a "link", or not at all."""
    if not document.original_id or document.media_type not in transfers.SHOWN_AS:
        return ""
    return transfers.SHOWN_AS[document.media_type] if document.size <= LARGEST_PREVIEW else "link"


@page("documents/<int:pk>/download/", "document_download", Role.READER)
def download(request: Request, pk: int) -> FileResponse:
    return transfers.download(get_object_or_404(visible_documents(request.user), pk=pk))


@page("documents/<int:pk>/files/<slug:sha256>/", "document_file", Role.READER)
def download_one(request: Request, pk: int, sha256: str) -> FileResponse:
    document = get_object_or_404(visible_documents(request.user), pk=pk)
    return transfers.download(document, sha256, earlier=has_role(request.user, Role.LIBRARIAN))


@page("documents/<int:pk>/original/", "document_original", Role.READER)
def look_at(request: Request, pk: int) -> FileResponse:
    document = get_object_or_404(visible_documents(request.user), pk=pk)
    if not preview_of(document):
        raise Http404
    return transfers.inline(transfers.download(document))
