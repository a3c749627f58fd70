"""One document: what it is, where it is filed and why, and changing either."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from library.admin.documents.catalogue_words import entry_of
from library.admin.documents.document_filing import filings
from library.admin.documents.document_form import CHANGED_MEANWHILE, WholeForm
from library.admin.documents.originals import preview_of
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.formats.internal_fields import is_internal
from library.formats.public_fields import is_kept_from_public
from library.models import Access, Document, Processing
from library.services.accounts.roles import Role, visible_to
from library.services.base.errors import ChangedMeanwhile
from library.services.documents import bin, editing, excerpts, file_lists, near_duplicates, unknown_headings
from library.services.documents.history import history_of
from library.services.documents.keywords import keywords_of
from library.services.documents.reading import text_of
from library.services.topics.schemes import all_schemes
from library.services.trained import explanations

LONGEST_HEADING = 200
OTHER_FIELDS = 100


@page("documents/<int:pk>/", "document", Role.READER)
def show_document(request: Request, pk: int) -> HttpResponse:
    visible = visible_to(request.user)
    documents = visible.documents().named().select_related("similar_to", "created_by", "keywords")
    document = get_object_or_404(documents, pk=pk)
    schemes, is_librarian = all_schemes(), visible.is_staff
    opening = "" if document.withheld else excerpts.first_characters([pk], explanations.LONGEST)[pk]
    text = text_of(document.title, document.abstract, opening, document.author_keywords)
    filed = filings(document, schemes, text, visible)
    words = [word for word, _weight in filed[0].why.words] if filed else []
    pages = inputs.page_of(request, range(0 if document.withheld else excerpts.count_pages(pk)), 1)
    context: dict[str, Any] = {
        "document": document,
        "filings": filed,
        "several": len(schemes) > 1,
        "keywords": keywords_of(document),
        "abstract": excerpts.marked(document.abstract[: excerpts.PAGE], words),
        "text": None if document.withheld else excerpts.marked(excerpts.read_page(pk, pages.number).strip(), words),
        "pages": pages,
        "other_fields": [
            (name, _as_text(value), _circle_of(name, document))
            for name, value in list(document.metadata.items())[:OTHER_FIELDS]
        ],
        "entry": entry_of(document, with_origins=is_librarian),
        "preview": preview_of(document),
        "files": _files(document),
        "changes_files": is_librarian and not document.trashed_at,
    }
    if is_librarian:
        context["headings"] = unknown_headings.of([pk])[pk]
        hidden = [own.scheme for own in filed if own.placed is None]
        context["history"] = [event for event in history_of(document) if event.scheme not in hidden]
    return show(request, "library/document/page.html", Truncator(str(document)).chars(LONGEST_HEADING), context)


def _files(document: Document) -> list[dict[str, Any]]:
    files = file_lists.files_of(document)
    failures = dict(document.held_files.exclude(failure="").values_list("original", "failure")) if files[1:] else {}
    return [
        {**file, "main": not place, "failure": place and failures.get(file["sha256"])}
        for place, file in enumerate(files)
    ]


def _circle_of(field: str, document: Document) -> str:
    """Who may see one of its other fields, if that is fewer than may see the document."""
    if is_internal(field):
        return _("Staff only")
    return _("Not public") if document.access == Access.PUBLIC and is_kept_from_public(field) else ""


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_as_text(inner)}" for name, inner in value.items())
    return "; ".join(map(_as_text, value)) if isinstance(value, list) else "" if value is None else str(value)


@page("documents/<int:pk>/edit/", "document_edit", Role.LIBRARIAN, methods=["GET", "POST"])
def edit(request: Request, pk: int) -> HttpResponse:
    document = get_object_or_404(Document.objects.named(), pk=pk)
    form = WholeForm(document, inputs.posted(request))
    if form.is_valid():
        try:
            saved = editing.edit(document, form.changes, request.user, form.cleaned_data["revision"])
        except ChangedMeanwhile:
            document.refresh_from_db()
            form = form.on_top_of(document)
            messages.warning(request, CHANGED_MEANWHILE)
        else:
            messages.success(request, _("The changes were saved."))
            if document.topics and not saved.topics:
                messages.info(request, _("Its language has changed, so it is being classified again."))
            return redirect("admin:document", pk)
    return show(request, "library/document/edit.html", _("Edit the document"), {"document": document, "form": form})


@page("documents/<int:pk>/act/", "document_act", Role.LIBRARIAN, methods=["POST"])
def act(request: Request, pk: int) -> HttpResponse:
    actions = {
        "retry": (editing.retry, _("The file is being read again.")),
        "trash": (bin.trash, _("The document was moved to the bin.")),
        "restore": (bin.restore, _("The document was restored.")),
        "dismiss": (near_duplicates.dismiss, _("The document is no longer flagged as a near-duplicate.")),
    }
    if request.POST.get("action") not in actions:
        raise inputs.incomplete()
    action, done = actions[request.POST.get("action", "")]
    if action(Document.objects.filter(pk=get_object_or_404(Document, pk=pk).pk)):
        messages.success(request, done)
    return redirect("admin:document", pk)


@page("documents/retry/", "documents_retry", Role.LIBRARIAN, methods=["POST"])
def retry_all(request: Request) -> HttpResponse:
    count = editing.retry(Document.objects.filter(processing=Processing.FAILED))
    again = ngettext("%(count)d file is being read again.", "%(count)d files are being read again.", count)
    messages.success(request, again % {"count": count})
    return back(request)
