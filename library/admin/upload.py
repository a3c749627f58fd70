"""Uploading files. The page's script sends each by itself, and then asks how they are getting on."""

import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from library.admin import inputs
from library.admin.pages import Request, page
from library.admin.replies import show
from library.formats.limits import limits
from library.formats.records import is_collection
from library.models import UNFINISHED, Document, Import, Outcome, Processing
from library.services import health, imports, intake, transfers
from library.services.errors import LibraryError
from library.services.import_options import ImportOptions
from library.services.roles import Role

ROWS_OF_A_COLLECTION = 30


@page("upload/", "upload", Role.LIBRARIAN, methods=["GET", "POST"])
def upload(request: Request) -> HttpResponse:
    if request.method != "POST":
        context = {"largest": limits().describe("max_file_size"), "problems": health.check().problems}
        return show(request, "library/upload/page.html", _("Upload"), context)
    file = request.FILES.get("file")
    if not isinstance(file, UploadedFile):
        raise inputs.incomplete()
    if _holds_many(file):
        options = ImportOptions(topics_from_folders="topics_from_folders" in request.POST)
        return JsonResponse({"key": f"import-{imports.start(transfers.attachment_of(file), options, request.user).pk}"})
    admission = intake.admit_one(transfers.record_of(file), request.user)
    if admission.outcome == Outcome.FAILED:
        raise LibraryError(admission.message)
    known = _("The library already holds this file.") if admission.outcome == Outcome.DUPLICATE else ""
    return JsonResponse({"key": f"document-{admission.document_id}", "note": admission.message or known})


def _holds_many(file: UploadedFile) -> bool:
    if isinstance(file, TemporaryUploadedFile):
        return is_collection(Path(file.temporary_file_path()), file.name or "")
    with tempfile.NamedTemporaryFile(dir=settings.SCRATCH_DIR) as copy:
        copy.writelines(file.chunks())
        copy.flush()
        return is_collection(Path(copy.name), file.name or "")


@page("upload/progress/", "upload_progress", Role.LIBRARIAN)
def progress(request: Request) -> JsonResponse:
    """For each `document` and `import` that still exists: its row, and whether that is its last."""
    states = {
        f"document-{document.pk}": {
            "html": render_to_string("library/upload/document.html", {"document": document}, request),
            "done": document.processing != Processing.PENDING,
        }
        for document in _documents().filter(pk__in=inputs.numbers(request.GET, "document"))
    }
    for imported in Import.objects.filter(pk__in=inputs.numbers(request.GET, "import")):
        states[f"import-{imported.pk}"] = _collection(request, imports.settle(imported))
    return JsonResponse(states)


def _documents() -> QuerySet[Document]:
    return Document.objects.named().prefetch_related("spot_check")


def _collection(request: Request, imported: Import) -> dict[str, Any]:
    rows = list(imported.rows.order_by("position")[:ROWS_OF_A_COLLECTION])
    documents = _documents().in_bulk([row.document_id for row in rows])
    context = {
        "imported": imported,
        "progress": imports.progress_of(imported),
        "cause": imports.cause_of_failure(imported),
        "rows": [(row, documents.get(row.document_id)) for row in rows],
    }
    html = render_to_string("library/upload/collection.html", context, request)
    return {"html": html, "done": imported.status not in UNFINISHED}
