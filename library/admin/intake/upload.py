"""Uploading files. The page's script sends each by itself, and then asks how they are getting on."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Prefetch, QuerySet
from django.http import HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from library.admin.documents.access_fields import ArrivalsAccessForm
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.formats.limits import limits
from library.locale.stored import translated
from library.models import UNFINISHED, Access, Document, Import, JobStatus, Outcome, Placement, Preferences, Processing
from library.services.accounts.roles import Role
from library.services.base import health
from library.services.base.errors import LibraryError
from library.services.intake import admitting, import_report, imports
from library.services.intake.import_options import ImportOptions
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import current_tree
from library.web import transfers

ROWS_OF_A_COLLECTION = 30
PARTLY = "partly"


@page("upload/", "upload", Role.LIBRARIAN, methods=["GET", "POST"])
def upload(request: Request) -> HttpResponse:
    if request.method != "POST":
        context: dict[str, Any] = {
            "largest": translated(limits().describe("max_file_size")),
            "problems": health.check().problems,
        }
        context["has_topics"] = any(current_tree(scheme.pk).live_count() for scheme in all_schemes())
        context["form"] = ArrivalsAccessForm()
        context["default_access"] = Access(Preferences.current().default_access).label
        return show(request, "library/upload/page.html", _("Upload"), context)
    file = request.FILES.get("file")
    if not isinstance(file, UploadedFile):
        raise inputs.incomplete()
    if not (form := ArrivalsAccessForm(request.POST)).is_valid():
        raise LibraryError(str(next(iter(form.errors.values()))[0]))
    access = {name: value for name, value in form.cleaned_data.items() if value}
    if transfers.holds_many(file):
        options = ImportOptions(topics_from_folders="topics_from_folders" in request.POST, **access)
        return JsonResponse({"key": f"import-{imports.start(transfers.attachment_of(file), options, request.user).pk}"})
    admission = admitting.admit_one(transfers.record_of(file, access), request.user)
    if admission.outcome == Outcome.FAILED:
        raise LibraryError(admission.message)
    known = _("The library already holds this file.") if admission.outcome == Outcome.DUPLICATE else ""
    return JsonResponse({"key": f"document-{admission.document_id}", "note": translated(admission.message) or known})


@page("upload/progress/", "upload_progress", Role.LIBRARIAN)
def progress(request: Request) -> JsonResponse:
    """For each `document` and `import` that still exists: its row, whether that is its last, and whether it failed."""
    states = {
        f"document-{document.pk}": {
            "html": render_to_string("library/upload/document.html", {"document": document}, request),
            "done": document.processing != Processing.PENDING,
            "failed": document.processing == Processing.FAILED,
        }
        for document in _documents().filter(pk__in=inputs.numbers(request.GET, "document"))
    }
    for imported in Import.objects.filter(pk__in=inputs.numbers(request.GET, "import")):
        states[f"import-{imported.pk}"] = _collection(request, imports.settle(imported))
    return JsonResponse(states)


def _documents() -> QuerySet[Document]:
    further = Placement.objects.select_related("scheme").order_by("scheme_id")
    return Document.objects.named().prefetch_related("spot_check", Prefetch("placements", further))


def _collection(request: Request, imported: Import) -> dict[str, Any]:
    # Those that need a look come first, so that no failure is counted and not shown.
    rows = list(import_report.remarks(imported)[:ROWS_OF_A_COLLECTION])
    rows += imported.rows.filter(message="").order_by("position")[: ROWS_OF_A_COLLECTION - len(rows)]
    # A row that was refused names the document that it conflicts with, which is not its own.
    own = {row: row.document_id for row in rows if row.effect or row.outcome != Outcome.FAILED}
    documents, state = _documents().in_bulk(own.values()), _state_of(imported)
    context = {
        "imported": imported,
        "state": state,
        "progress": imports.progress_of(imported),
        "cause": imports.cause_of_failure(imported),
        "rows": [(row, documents.get(own.get(row))) for row in rows],
    }
    html = render_to_string("library/upload/collection.html", context, request)
    return {"html": html, "done": imported.status not in UNFINISHED, "failed": state in (JobStatus.FAILED, PARTLY)}


def _state_of(imported: Import) -> str:
    if not imported.finished_at:
        return imported.status
    # A file that could not be read is no better for being sent a second time.
    repeated = imported.rows.filter(outcome=Outcome.DUPLICATE).values("document_id")
    failed = (
        imported.failed
        + repeated.filter(document_id__in=Document.objects.filter(processing=Processing.FAILED).values("id")).count()
    )
    return JobStatus.FAILED if failed == imported.rows_read else PARTLY if failed else JobStatus.DONE
