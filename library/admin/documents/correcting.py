"""Correcting a document's description in a panel over the review desk."""

from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from library.admin.documents.document_form import CHANGED_MEANWHILE, DeskForm
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.models import Document
from library.services.accounts.roles import Role
from library.services.base.errors import ChangedMeanwhile
from library.services.documents import editing, excerpts


@page("documents/<int:pk>/correct/", "document_correct", Role.LIBRARIAN, methods=["GET", "POST"])
def correct(request: Request, pk: int) -> JsonResponse:
    """Answers with the form to show or, once that is saved, with what the desk must know of the change."""
    document = get_object_or_404(Document, pk=pk)
    form, notice = DeskForm(document, inputs.posted(request)), ""
    if form.is_valid():
        before = form.cleaned_data["revision"]
        try:
            editing.edit(document, form.changes, request.user, before)
        except ChangedMeanwhile:
            document.refresh_from_db()
            form, notice = form.on_top_of(document), str(CHANGED_MEANWHILE)
        else:
            saved = Document.objects.named().get(pk=pk)
            changed = any(value != getattr(document, name) for name, value in form.changes.items())
            return JsonResponse(
                {
                    "id": pk,
                    "before": before,
                    "revision": before + changed,
                    "title": str(saved)[: excerpts.LONGEST_TITLE],
                    "byline": render_to_string("library/review/byline.html", {"document": saved}, request),
                    "abstract": saved.abstract[: excerpts.PAGE],
                }
            )
    context = {"form": form, "notice": notice}
    return JsonResponse({"form": render_to_string("library/document/correcting_fields.html", context, request)})
