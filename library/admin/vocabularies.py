"""Importing a vocabulary as topics, and downloading the topics as one."""

import io

from django import forms
from django.http import FileResponse, Http404, HttpResponse
from django.utils.translation import gettext_lazy as _

from library.admin.pages import Request, page
from library.admin.replies import show
from library.formats.vocabularies import WRITERS
from library.services import transfers
from library.services.errors import REFUSALS
from library.services.roles import Role
from library.services.vocabularies import export_topics, import_topics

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
    summary = None
    if form.is_valid():
        options = dict(form.cleaned_data)
        file = options.pop("file")
        try:
            summary = import_topics(file, file.name, **options)
        except REFUSALS as refusal:
            form.add_error(None, str(refusal))
    errors = summary.errors[:SHOWN_ERRORS] if summary else []
    context = {"form": form, "summary": summary, "errors": errors, "writers": WRITERS}
    return show(request, "library/vocabulary.html", _("Import or export topics"), context)


@page("topics/vocabulary/<slug:syntax>/", "vocabulary_download", Role.READER)
def download(request: Request, syntax: str) -> FileResponse:
    if (writer := WRITERS.get(syntax)) is None:
        raise Http404
    return transfers.attachment(io.BytesIO(export_topics(syntax)), writer.filename, writer.media_type)
