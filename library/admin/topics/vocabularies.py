"""Importing a vocabulary as topics, and downloading the topics as one."""

import io
import secrets

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import override

from library.admin.shell.once import key_of
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.formats.records.values.fields import storable
from library.formats.vocabularies import WRITERS
from library.locale.stored import translated
from library.services.accounts.roles import Role
from library.services.base import submissions
from library.services.base.errors import REFUSALS
from library.services.topics.vocabularies import export_topics, import_topics
from library.web import transfers

SHOWN_ERRORS = 100


class VocabularyForm(forms.Form):
    file = forms.FileField(label=_("File"), help_text=_("SKOS as Turtle or RDF/XML, or Annif's TSV or CSV."))
    language = forms.CharField(
        label=_("Language"), required=False, help_text=_("Only for a file whose names state none: tr, vi or en.")
    )
    dry_run = forms.BooleanField(label=_("Only show what would change"), required=False)


@page("topics/vocabulary/", "vocabulary", Role.LIBRARIAN, methods=["GET", "POST"])
def vocabulary(request: Request) -> HttpResponse:
    form = VocabularyForm(request.POST, request.FILES) if request.method == "POST" else VocabularyForm()
    if form.is_valid():
        try:
            return _import(request, **form.cleaned_data)
        except REFUSALS as refusal:
            form.add_error(None, translated(str(refusal)))
    result = None if form.is_bound else submissions.kept(key_of(request, request.GET.get("result")))
    context = {"form": form, "result": result, "writers": WRITERS}
    return show(request, "library/vocabulary.html", _("Import or export topics"), context)


def _import(request: Request, file: UploadedFile, language: str, dry_run: bool) -> HttpResponse:
    """Its result has an address of its own, so that a reload shows it again and imports nothing."""
    with override("en"):  # the result is kept, and may be shown in another language
        summary = import_topics(file, file.name or "", language=language, dry_run=dry_run)
        counts = str(summary)
    result = {
        "dry_run": dry_run,
        "counts": counts,
        "notes": [storable(note) for note in summary.notes],
        "failed": summary.failed,
        "errors": [(storable(str(error.row)), storable(error.cause)) for error in summary.errors[:SHOWN_ERRORS]],
    }
    name = secrets.token_hex(16)
    submissions.keep(key_of(request, name), result)
    return redirect(reverse("admin:vocabulary", query={"result": name}))


@page("topics/vocabulary/<slug:syntax>/", "vocabulary_download", Role.READER)
def download(request: Request, syntax: str) -> FileResponse:
    if (writer := WRITERS.get(syntax)) is None:
        raise Http404
    return transfers.attachment(io.BytesIO(export_topics(syntax)), writer.filename, writer.media_type)
