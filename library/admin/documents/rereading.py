"""Reading the listed documents again, and what came of it."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.upkeep.jobs import described
from library.models import Document, Job
from library.services.accounts.roles import Role
from library.services.documents import rereading
from library.services.search import export


@page("documents/rereadings/", "rereadings", Role.LIBRARIAN, methods=["POST"])
def start(request: Request) -> HttpResponse:
    return redirect("admin:rereading", rereading.request(export.chosen(request.GET), request.user).pk)


@page("documents/rereadings/<int:pk>/", "rereading", Role.LIBRARIAN)
def result(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind=rereading.KIND)
    causes = {failure["document"]: failure["cause"] for failure in job.result.get("failures", [])}
    failures = [(document, causes[document.pk]) for document in Document.objects.filter(pk__in=causes).order_by("id")]
    context = {"job": job, "row": described([job])[0], "failures": failures}
    return show(request, "library/rereading.html", _("Reading documents again"), context)
