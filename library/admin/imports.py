"""Importing a collection, and following what became of it."""

from dataclasses import fields
from typing import Any

from django import forms
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from library.admin import inputs
from library.admin.pages import Request, page
from library.admin.replies import show
from library.formats.limits import limits
from library.formats.records.columns import TARGETS
from library.formats.records.fields import MAX_ID_LENGTH
from library.models import UNFINISHED, Document, Import, Outcome
from library.services import import_report, imports, transfers, undo
from library.services.errors import REFUSALS
from library.services.import_options import ImportOptions, columns_from
from library.services.roles import Role

PAGE_SIZE = 50
# Shown at once; the other options are folded away.
USUAL_FIELDS = ("file", "topics_from_folders", "source", "update")


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("Collection"),
        help_text=_("A ZIP file, a spreadsheet (XLSX, CSV, TSV), or records (JSON, MARC, Dublin Core)."),
    )
    topics_from_folders = forms.BooleanField(label=_("Take topics from folder names"), required=False)
    source = forms.CharField(
        label=_("Source"),
        required=False,
        max_length=MAX_ID_LENGTH,
        help_text=_("Name it if its ids may also occur in another collection, as when both are numbered from 1."),
    )
    update = forms.BooleanField(
        label=_("Replace documents that have the same id"),
        required=False,
        help_text=_("Even if title and text both differ. Librarians' corrections are kept."),
    )
    columns = forms.CharField(
        label=_("Columns with unusual headings"),
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "Eser=title"}),
        help_text=format_lazy("{} {}", _("One a line, as HEADING=FIELD. The fields are:"), ", ".join(TARGETS)),
    )
    topic_separator = forms.CharField(label=_("Topics in a cell are separated by"), required=False, max_length=10)
    date_order = forms.ChoiceField(
        label=_("01/02/2024 means"),
        required=False,
        choices=[("", _("What the other dates show")), ("dmy", _("1 February")), ("mdy", _("2 January"))],
    )
    encoding = forms.CharField(
        label=_("Encoding"), required=False, max_length=40, help_text=_("Detected if left empty.")
    )

    def clean_columns(self) -> dict[str, str]:
        try:
            return ImportOptions(columns=columns_from(self.cleaned_data["columns"].splitlines())).columns
        except REFUSALS as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def options(self) -> ImportOptions:
        return ImportOptions(**{field.name: self.cleaned_data[field.name] for field in fields(ImportOptions)})


@page("imports/", "imports", Role.LIBRARIAN, methods=["GET", "POST"])
def import_list(request: Request) -> HttpResponseBase:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            file, dry_run = transfers.attachment_of(form.cleaned_data["file"]), "dry_run" in request.POST
            imported = imports.start(
                file, form.options(), request.user, dry_run=dry_run, keep=imports.KEEP_FOR_REAL_RUN
            )
            return redirect("admin:import", imported.pk)
        except REFUSALS as refusal:
            form.add_error(None, str(refusal))
    listed = Import.objects.select_related("job", "user").defer("paths").order_by("-id")
    shown = inputs.page_of(request, listed, 25)
    context = {
        "form": form,
        "usual_fields": [field for field in form if field.name in USUAL_FIELDS],
        "other_fields": [field for field in form if field.name not in USUAL_FIELDS],
        "page_obj": shown,
        "busy": any(imported.status in UNFINISHED for imported in shown),
        "largest": limits().describe("max_unpacked_size"),
    }
    return show(request, "library/imports.html", _("Imports"), context)


@page("imports/<int:pk>/", "import", Role.LIBRARIAN, methods=["GET", "POST"])
def import_detail(request: Request, pk: int) -> HttpResponseBase:
    imported = imports.settle(get_object_or_404(Import, pk=pk))
    if request.method == "POST":
        match request.POST.get("action"):
            case "stop":
                imports.stop(imported)
            case "resume":
                imports.resume(imported)
            case "undo":
                undo.start(imported, request.user)
            case "for_real":
                imported = imports.start_for_real(imported, request.user)
        return redirect("admin:import", imported.pk)
    undoing = imported.undo_job if imported.undo_job and not imported.undone_at else None
    context = {
        "imported": imported,
        "progress": imports.progress_of(imported),
        "cause": imports.cause_of_failure(imported),
        "busy": imported.status in UNFINISHED or (undoing and undoing.status in UNFINISHED),
        "can_stop": imported.status in UNFINISHED and not imported.read_at,
        "can_resume": imports.can_resume(imported),
        "can_undo": (imported.created or imported.updated or imported.failed) and not undo.obstacle(imported),
        "undoing": undoing,
        "undone": imported.undo_job.result if imported.undo_job and imported.undone_at else None,
        **_rows(request, imported),
    }
    return show(request, "library/import.html", imported.name, context)


def _rows(request: Request, imported: Import) -> dict[str, Any]:
    remarks = import_report.remarks(imported)
    tabs = {
        "remarks": (_("Need a look"), remarks, remarks.count()),
        "all": (_("All"), imported.rows.all(), imported.rows_read),
        **{
            outcome.value: (outcome.label, imported.rows.filter(outcome=outcome), getattr(imported, counter))
            for outcome, counter in imports.COUNTERS.items()
            if outcome != Outcome.FAILED
        },
    }
    chosen = request.GET.get("rows", "")
    chosen = chosen if chosen in tabs else "remarks" if tabs["remarks"][2] else "all"
    _label, rows, count = tabs[chosen]
    # The counts are known, so paging need not count the rows again.
    shown = inputs.page_of(request, range(count), PAGE_SIZE)
    first = (shown.number - 1) * PAGE_SIZE
    rows, whole = rows.order_by("position"), count == imported.rows_read
    entries = list(rows.filter(position__gt=first)[:PAGE_SIZE] if whole else rows[first : first + PAGE_SIZE])
    ids = [entry.document_id for entry in entries if entry.document_id]
    documents = Document.objects.only("title", "filename", "external_id").in_bulk(ids)
    return {
        "tabs": [(key, label, count) for key, (label, _rows, count) in tabs.items() if count],
        "chosen": chosen,
        "page_obj": shown,
        "rows": [(entry, documents.get(entry.document_id or 0)) for entry in entries],
    }


@page("imports/<int:pk>/report/", "import_report", Role.LIBRARIAN)
def report(request: Request, pk: int) -> HttpResponseBase:
    return import_report.download(imports.settle(get_object_or_404(Import, pk=pk)))


@page("imports/<int:pk>/file/", "import_file", Role.LIBRARIAN)
def uploaded_file(request: Request, pk: int) -> HttpResponseBase:
    return import_report.download_file(get_object_or_404(Import, pk=pk))
