"""Adding, replacing and removing a document's files, and choosing the main one."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.locale.stored import translated
from library.models import Document
from library.services.accounts.roles import Role
from library.services.base.errors import REFUSALS, LibraryError
from library.services.documents import file_editing
from library.web import transfers


@page("documents/<int:pk>/files/", "document_files", Role.LIBRARIAN, methods=["POST"])
def change_files(request: Request, pk: int) -> HttpResponse:
    document = get_object_or_404(Document, pk=pk)
    try:
        messages.success(request, _carry_out(request, document))
    except REFUSALS as refusal:
        messages.error(request, translated(str(refusal)))
    return redirect(reverse("admin:document", args=[pk]))


def _carry_out(request: Request, document: Document) -> str:
    action, sha256 = request.POST.get("action"), request.POST.get("sha256", "")
    uploads = [transfers.attachment_of(upload) for upload in request.FILES.getlist("file")]
    if action in ("add", "replace") and not uploads:
        raise LibraryError(_("Choose a file first."))
    if action == "add":
        if count := len(file_editing.add(document, uploads, request.user)):
            return ngettext("%(count)d file was added.", "%(count)d files were added.", count) % {"count": count}
        return _("The document has this file already.")
    if sha256 and action == "replace":
        file_editing.replace(document, sha256, uploads[0], request.user)
        return _("The file was replaced. The earlier one is in the history.")
    if sha256 and action == "remove":
        file_editing.remove(document, sha256, request.user)
        return _("The file was removed. It can still be downloaded from the history.")
    if sha256 and action == "main":
        file_editing.make_main(document, sha256, request.user)
        return _("It is now the main file.")
    raise inputs.incomplete()
