"""Importing a vocabulary as topics, and downloading the topics as one."""

import io
import secrets

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _
from django.utils.translation import override

from classifier.languages import fold, normal_form
from library.admin.shell import inputs
from library.admin.shell.once import key_of
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.formats.records.values.fields import storable
from library.formats.vocabularies import WRITERS
from library.locale.stored import translated
from library.models import Scheme
from library.services.accounts.roles import Role, has_role
from library.services.base import submissions
from library.services.base.errors import REFUSALS, LibraryError
from library.services.documents.vocabulary_loading import load_vocabulary
from library.services.topics.vocabularies import export_topics, makes_scheme
from library.web import transfers

SHOWN_ERRORS = 100


class VocabularyForm(forms.Form):
    file = forms.FileField(label=_("File"), help_text=_("SKOS as Turtle or RDF/XML, or Annif's TSV or CSV."))
    language = forms.CharField(
        label=_("Language"), required=False, help_text=_("Only for a file whose names state none: tr, vi or en.")
    )
    new_scheme = forms.CharField(
        label=_("Name of a new scheme"),
        max_length=200,
        required=False,
        help_text=_("Only for a vocabulary to use beside these topics, such as Dewey. Otherwise leave it empty."),
    )
    dry_run = forms.BooleanField(label=_("Only show what would change"), required=False)


@page("topics/vocabulary/", "vocabulary", Role.LIBRARIAN, methods=["GET", "POST"])
def vocabulary(request: Request) -> HttpResponse:
    scheme = inputs.scheme(request)
    if request.method == "POST":
        form, result = VocabularyForm(request.POST, request.FILES), None
    else:
        result = submissions.kept(key_of(request, request.GET.get("result")))
        form = VocabularyForm(initial=result.get("again") if result else None)
    if not (has_role(request.user, Role.ADMINISTRATOR) or request.POST.get("new_scheme")):
        del form.fields["new_scheme"]
    if form.is_valid():
        try:
            return _import(request, scheme, **form.cleaned_data)
        except REFUSALS as refusal:
            form.add_error(None, translated(str(refusal)))
    context = {"form": form, "scheme": scheme, "result": result, "writers": WRITERS}
    return show(request, "library/vocabulary.html", _("Import or export topics"), context)


def _import(
    request: Request, scheme: Scheme, file: UploadedFile, language: str, dry_run: bool, new_scheme: str = ""
) -> HttpResponse:
    """Its result has an address of its own, so that a reload shows it again and imports nothing."""
    slug = _slug_for(new_scheme, request) if new_scheme else scheme.slug
    with override("en"):  # the result is kept, and may be shown in another language
        summary = load_vocabulary(
            file, file.name or "", request.user, language=language, dry_run=dry_run, scheme=slug, scheme_name=new_scheme
        )
        counts = str(summary)
    made = Scheme.objects.filter(slug=slug).first()
    result = {
        # After a dry run, the file that is sent next must go where this one would have.
        "again": {"language": language, "new_scheme": "" if made else new_scheme},
        "dry_run": dry_run,
        "counts": counts,
        "notes": [storable(note) for note in (*summary.scheme_notes, *summary.notes)],
        "failed": summary.failed,
        "errors": [(storable(str(error.row)), storable(error.cause)) for error in summary.errors[:SHOWN_ERRORS]],
    }
    name = secrets.token_hex(16)
    submissions.keep(key_of(request, name), result)
    return redirect((made or scheme).address(reverse("admin:vocabulary", query={"result": name})))


def _slug_for(name: str, request: Request) -> str:
    if not has_role(request.user, Role.ADMINISTRATOR):
        raise LibraryError(_("Only an administrator can add a scheme."))
    slug = slugify(fold(normal_form(name)))[:40].strip("-")
    if not slug:
        raise LibraryError(_("Give the new scheme a name that has a Latin letter or a digit."))
    if not makes_scheme(slug):
        message = _("There is already a scheme “%(slug)s”. Choose it at the top of this page, or give another name.")
        raise LibraryError(message % {"slug": slug})
    return slug


@page("topics/vocabulary/<slug:syntax>/", "vocabulary_download", Role.READER)
def download(request: Request, syntax: str) -> FileResponse:
    if (writer := WRITERS.get(syntax)) is None:
        raise Http404
    scheme = inputs.scheme(request)
    skos = io.BytesIO(export_topics(syntax, scheme.pk))
    return transfers.attachment(skos, writer.filename("" if scheme.is_main else scheme.slug), writer.media_type)
