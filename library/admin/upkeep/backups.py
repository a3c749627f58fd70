"""Backups and the checking of files: how they stand, their schedule, and asking for one now."""

from itertools import islice

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.shell import inputs
from library.admin.shell.edit_form import EditForm, saved_under
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.upkeep.jobs import described
from library.models import UNFINISHED, FaultyFile, Job, Preferences
from library.services.accounts.roles import Role
from library.services.backups import backup_schedule
from library.services.base import jobs, locks
from library.services.files import verification
from library.services.promise import preferences

KINDS = ("backup", "verify")
BACKUPS_SHOWN = 10
FINDINGS_SHOWN = 20


class ScheduleForm(EditForm):
    backup_days = forms.IntegerField(
        label=gettext_lazy("Days between backups"), min_value=0, max_value=365, help_text=gettext_lazy("0 is never.")
    )
    backups_kept = forms.IntegerField(
        label=gettext_lazy("Backups to keep"),
        min_value=1,
        max_value=1000,
        help_text=gettext_lazy("They share whatever has not changed, so each further one takes little room."),
    )
    verify_days = forms.IntegerField(
        label=gettext_lazy("Days between checks of the files"),
        min_value=0,
        max_value=365,
        help_text=gettext_lazy("0 is never."),
    )


@page("backups/", "backups", Role.ADMINISTRATOR, methods=["GET", "POST"])
@saved_under(lambda: locks.take(locks.Lock.MODELS))
def show_backups(request: Request) -> HttpResponse:
    form = ScheduleForm(inputs.posted(request), initial=vars(Preferences.current()))
    if form.is_valid():
        preferences.change(**form.cleaned_data)
        messages.success(request, _("The settings were saved."))
        return redirect("admin:backups")
    rows = inputs.page_of(request, FaultyFile.objects.order_by("fault", "name"), FINDINGS_SHOWN)
    context = {
        "form": form,
        "standing": backup_schedule.standing(),
        "backups": list(islice(backup_schedule.present_backups(), BACKUPS_SHOWN)),
        "folder": settings.BACKUP_DIR,
        "beside_the_library": settings.BACKUP_DIR.is_relative_to(settings.DATA_DIR),
        "jobs": described(Job.objects.filter(status__in=UNFINISHED, kind__in=KINDS)),
        "rows": rows,
        "findings": [(found, verification.documents_of(found), verification.remedy_for(found)) for found in rows],
    }
    return show(request, "library/backups.html", _("Backups"), context)


@page("backups/start/", "backups_start", Role.ADMINISTRATOR, methods=["POST"])
def start(request: Request) -> HttpResponse:
    if (kind := request.POST.get("kind", "")) not in KINDS:
        raise inputs.incomplete()
    jobs.submit(kind, {}, request.user)
    return redirect("admin:backups")
