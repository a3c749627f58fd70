"""The bin: restoring, for librarians, and purging, for administrators."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.upkeep.jobs import described
from library.models import UNFINISHED, Document, Job, Status
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.documents import bin
from library.services.search.document_filters import DocumentFilter
from library.services.search.listing import Listing

ROWS = 50


class Seen(forms.Form):
    """When the page was shown."""

    until = forms.DateTimeField()


@page("bin/", "bin", Role.LIBRARIAN)
def show_bin(request: Request) -> HttpResponse:
    context = {
        "now": timezone.now().isoformat(),
        "rows": inputs.page_of(request, _listing(), ROWS),
        "jobs": described(Job.objects.filter(status__in=UNFINISHED, kind__in=("trash", "restore_bin", "empty_bin"))),
    }
    return show(request, "library/bin.html", _("Bin"), context)


@page("bin/restore/", "bin_restore", Role.LIBRARIAN, methods=["POST"])
def restore(request: Request) -> HttpResponse:
    if "all" in request.POST and bin.contents()[bin.AT_ONCE :].exists():
        bin.request_restoring(request.user)
        return redirect("admin:bin")
    count = bin.restore(bin.contents() if "all" in request.POST else bin.contents().filter(pk__in=_ticked(request)))
    message = ngettext("%(count)d document was restored.", "%(count)d documents were restored.", count)
    messages.success(request, message % {"count": count})
    return redirect("admin:bin")


@page("bin/purge/", "bin_purge", Role.ADMINISTRATOR, methods=["POST"])
def purge(request: Request) -> HttpResponse:
    count = bin.purge(bin.contents().filter(pk__in=_ticked(request)))
    message = ngettext("%(count)d document was purged.", "%(count)d documents were purged.", count)
    messages.success(request, message % {"count": count})
    return redirect("admin:bin")


@page("bin/empty/", "bin_empty", Role.ADMINISTRATOR, methods=["POST"])
def empty(request: Request) -> HttpResponse:
    seen = Seen(request.POST)
    if not seen.is_valid():
        raise inputs.incomplete()
    bin.request_emptying(request.user, seen.cleaned_data["until"])
    return redirect("admin:bin")


def _ticked(request: Request) -> list[int]:
    if not (ids := inputs.numbers(request.POST, "documents")):
        raise LibraryError(_("Tick at least one document."))
    return ids


def _listing() -> Listing:
    chosen = DocumentFilter({"status": Status.TRASHED}, Document.objects.named())
    chosen.is_valid()
    return Listing(chosen, order=["-trashed_at", "-id"])
