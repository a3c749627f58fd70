"""Importing a collection, and following what became of it."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from library.admin.intake.import_forms import AttachForm, ImportForm, MendedFileForm, form_to_read_again
from library.admin.intake.unknown_headings import schemes_with_headings
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.formats.limits import limits
from library.locale.stored import translated
from library.models import UNFINISHED, Document, Import, JobStatus, Outcome
from library.services.accounts.roles import Role
from library.services.base import retention
from library.services.base.errors import REFUSALS
from library.services.intake import import_report, imports, undo
from library.services.intake.import_options import ImportOptions
from library.services.intake.import_preview import Preview
from library.web import downloads, transfers

PAGE_SIZE = 50


def _start(request: Request, file: UploadedFile, options: ImportOptions, mends: Import | None = None) -> Import:
    attachment, dry_run = transfers.attachment_of(file), "dry_run" in request.POST
    return imports.start(
        attachment, options, request.user, dry_run=dry_run, keep=imports.KEEP_FOR_REAL_RUN, mends=mends
    )


@page("imports/", "imports", Role.LIBRARIAN, methods=["GET", "POST"])
def import_list(request: Request) -> HttpResponseBase:
    attaches = "attach" in request.GET
    form = (AttachForm if attaches else ImportForm)(inputs.posted(request), request.FILES or None)
    if form.is_valid():
        try:
            return redirect("admin:import", _start(request, form.cleaned_data["file"], form.options()).pk)
        except REFUSALS as refusal:
            form.add_error(None, translated(str(refusal)))
    listed = Import.objects.select_related("job", "user").defer("paths").order_by("-id")
    shown = inputs.page_of(request, listed, 25)
    context = {
        "form": form,
        "attaches": attaches,
        "schemes_with_headings": schemes_with_headings(),
        "page_obj": shown,
        "busy": any(imported.status in UNFINISHED for imported in shown),
        "largest": translated(limits().describe("max_unpacked_size")),
    }
    return show(request, "library/imports.html", _("Imports"), context)


@page("imports/<int:pk>/", "import", Role.LIBRARIAN, methods=["GET", "POST"])
def import_detail(request: Request, pk: int) -> HttpResponseBase:
    imported = imports.settle(get_object_or_404(Import, pk=pk))
    reading, mended = form_to_read_again(imported), MendedFileForm()
    # What is already under way is only shown: the button may have been pressed in another tab.
    match action := request.POST.get("action"):
        case "try_again" | "for_real":
            reading = form_to_read_again(imported, request.POST)
            if reading.is_valid():
                again = imports.start_again(imported, reading.options(), request.user, dry_run=action == "try_again")
                return redirect("admin:import", again.pk)
        case "mend":
            mended = MendedFileForm(request.POST, request.FILES)
            if mended.is_valid():
                mending = _start(request, mended.cleaned_data["file"], ImportOptions(), imported)
                return redirect("admin:import", mending.pk)
        case "stop":
            imports.stop(imported)
        case "resume" if imported.status == JobStatus.FAILED:
            imports.resume(imported)
        case "delete_file":
            imports.delete_file(imported)
        case "undo" if not undo.has_begun(imported):
            undo.start(imported, request.user)
    if request.method == "POST" and not (reading.is_bound or mended.is_bound):
        return redirect("admin:import", imported.pk)
    undoing = imported.undo_job if imported.undo_job and not imported.undone_at else None
    context = {
        "imported": imported,
        "progress": imports.progress_of(imported),
        "cause": imports.cause_of_failure(imported),
        "busy": imported.status in UNFINISHED or (undoing and undoing.status in UNFINISHED),
        "can_stop": imported.status in UNFINISHED and not imported.read_at,
        "can_resume": imports.can_resume(imported),
        "can_undo": imported.rows_read and not undo.obstacle(imported),
        "days_kept": retention.DAYS,
        "undoing": undoing,
        "undone": imported.undo_job.result if imported.undo_job and imported.undone_at else None,
        "preview": Preview.of(imported),
        "headings": import_report.unknown_headings(imported) if imported.finished_at else [],
        "reading": reading if reading.is_bound or imports.can_start_again(imported) else None,
        "mended": None if imports.obstacle_to_mending(imported) or imported.undo_job_id else mended,
        "carried_out": Import.objects.filter(tried=imported).first(),
        **_rows(request, imported),
    }
    return show(request, "library/import.html", imported.name, context)


def _rows(request: Request, imported: Import) -> dict[str, Any]:
    remarks, repeats = import_report.remarks(imported), import_report.likely_repeats(imported)
    tabs = {
        "remarks": (_("Need a look"), remarks, remarks.count()),
        "repeats": (_("Likely repeats"), repeats, repeats.count()),
        "all": (_("All"), imported.rows.all(), imported.rows_read),
        **{
            outcome.value: (outcome.label, imported.rows.filter(outcome=outcome), getattr(imported, counter))
            for outcome, counter in imports.COUNTERS.items()
            if outcome != Outcome.FAILED
        },
    }
    if imported.expired:  # some rows are gone, so the stored counts no longer say how many there are
        tabs = {key: tabs[key] for key in ("remarks", "repeats")} | {"all": (*tabs["all"][:2], imported.rows.count())}
    chosen = request.GET.get("rows", "")
    chosen = chosen if chosen in tabs else "remarks" if tabs["remarks"][2] else "all"
    _label, rows, count = tabs[chosen]
    # The counts are known, so paging need not count the rows again.
    shown = inputs.page_of(request, range(count), PAGE_SIZE)
    first = (shown.number - 1) * PAGE_SIZE
    rows, whole = rows.order_by("position"), count == imported.rows_read
    entries = list(rows.filter(position__gt=first)[:PAGE_SIZE] if whole else rows[first : first + PAGE_SIZE])
    ids = [key for entry in entries for key in (entry.document_id, entry.repeats) if key]
    documents = Document.objects.only("title", "filename", "external_id").in_bulk(ids)
    return {
        "tabs": [(key, label, count) for key, (label, _rows, count) in tabs.items() if count],
        "chosen": chosen,
        "repeats": tabs["repeats"][2],
        "page_obj": shown,
        "rows": [
            (entry, documents.get(entry.document_id or 0), documents.get(entry.repeats or 0)) for entry in entries
        ],
    }


@page("imports/<int:pk>/report/", "import_report", Role.LIBRARIAN)
def report(request: Request, pk: int) -> HttpResponseBase:
    return downloads.report_of(imports.settle(get_object_or_404(Import, pk=pk)))


@page("imports/<int:pk>/file/", "import_file", Role.LIBRARIAN)
def uploaded_file(request: Request, pk: int) -> HttpResponseBase:
    return downloads.file_of(get_object_or_404(Import, pk=pk))
