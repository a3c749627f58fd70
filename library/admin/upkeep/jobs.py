"""Long work: its progress, its end, and cancelling it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _

from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.models import MAIN, UNFINISHED, BulkEdit, Import, Job, JobStatus
from library.services.accounts.roles import Role
from library.services.base import jobs, retention
from library.services.bulk_edits.running import change_of
from library.services.documents import rereading
from library.services.topics.schemes import all_schemes
from library.templatetags.classmark import language_title

ROWS = 30


@dataclass(frozen=True)
class Described:
    job: Job
    kind: str
    subject: str
    url: str

    @property
    def can_be_cancelled(self) -> bool:
        return self.job.status in UNFINISHED and not self.job.cancel_requested

    @property
    def duration(self) -> str:
        if not (self.job.started_at and self.job.finished_at):
            return ""
        return str(timedelta(seconds=round((self.job.finished_at - self.job.started_at).total_seconds())))


def described(listed: Iterable[Job]) -> list[Described]:
    listed = list(listed)
    imports = Import.objects.only("name").in_bulk([job.arguments.get("imported") for job in listed])
    edits = BulkEdit.objects.only("change").in_bulk([job.arguments.get("edit") for job in listed])
    schemes = {scheme.pk: str(scheme) for scheme in all_schemes()}
    rows = []
    for job in listed:
        subject = url = ""
        if imported := imports.get(job.arguments.get("imported")):
            subject, url = imported.name, reverse("admin:import", args=[imported.pk])
        elif edit := edits.get(job.arguments.get("edit")):
            subject, url = change_of(edit).describe(), reverse("admin:bulk_edit", args=[edit.pk])
        elif job.kind == rereading.KIND:
            url = reverse("admin:rereading", args=[job.pk])
        else:
            language = job.arguments.get("language")
            scheme_id = job.arguments.get("scheme_id", MAIN if language and len(schemes) > 1 else None)
            subject = ", ".join(filter(None, [schemes.get(scheme_id), language and language_title(language)]))
        kind = jobs.KINDS[job.kind].label if job.kind in jobs.KINDS else job.kind
        rows.append(Described(job, str(kind), subject, url))
    return rows


@page("jobs/", "jobs", Role.LIBRARIAN)
def list_jobs(request: Request) -> HttpResponse:
    tabs = {"": _("All"), "unfinished": _("Unfinished"), "failed": _("Failed")}
    tab = request.GET.get("status", "")
    chosen = Job.objects.select_related("user").defer("result").order_by("-id")
    if statuses := {"unfinished": UNFINISHED, "failed": (JobStatus.FAILED,)}.get(tab):
        chosen = chosen.filter(status__in=statuses)
    rows = inputs.page_of(request, chosen, ROWS)
    context = {"rows": rows, "jobs": described(rows.object_list), "tabs": tabs, "tab": tab, "days_kept": retention.DAYS}
    return show(request, "library/jobs.html", _("Jobs"), context)


@page("jobs/<int:pk>/cancel/", "job_cancel", Role.LIBRARIAN, methods=["POST"])
def cancel_job(request: Request, pk: int) -> HttpResponse:
    jobs.cancel(get_object_or_404(Job, pk=pk))
    return back(request, reverse("admin:jobs"))
