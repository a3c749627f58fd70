"""The repositories that are harvested."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.shell import inputs
from library.admin.shell.edit_form import EditForm
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.models import UNFINISHED, Repository
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.harvesting import repositories

IMPORTS_SHOWN = 20


class RepositoryForm(EditForm):
    url = forms.CharField(
        label=gettext_lazy("OAI-PMH address"),
        max_length=1000,
        help_text=gettext_lazy("Such as https://example.org/oai/request."),
    )
    every_days = forms.IntegerField(
        label=gettext_lazy("Days between harvests"),
        min_value=0,
        max_value=repositories.MOST_DAYS,
        initial=1,
        help_text=gettext_lazy("With 0, it is harvested only when you ask."),
    )


class NewRepositoryForm(RepositoryForm):
    shown = None  # type: ignore[assignment]
    set_spec = forms.CharField(
        label=gettext_lazy("Set"),
        max_length=500,
        required=False,
        help_text=gettext_lazy("The code of one of its collections. Leave it empty to take all records."),
    )
    format = forms.ChoiceField(
        label=gettext_lazy("Format"), choices=[("oai_dc", "Dublin Core"), ("marcxml", "MARCXML")]
    )
    field_order = ["url", "set_spec", "format"]


def _standing(repository: Repository) -> dict[str, Any]:
    is_due = repository.due_at is not None and repository.due_at <= timezone.now()
    is_importing = repository.imports.filter(job__status__in=UNFINISHED).exists()
    is_working = is_importing or repositories.is_running(repository)
    return {
        "repository": repository,
        "busy": is_due or is_working,
        "working": is_working,
        "failure": repositories.failure_of(repository),
        "totals": repositories.totals(repository),
    }


@page("imports/repositories/", "repositories", Role.ADMINISTRATOR, methods=["GET", "POST"])
def list_repositories(request: Request) -> HttpResponse:
    form = NewRepositoryForm(inputs.posted(request))
    if form.is_valid():
        try:
            repository = repositories.add(user=request.user, **form.cleaned_data)
        except LibraryError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The harvest of “%(name)s” has begun.") % {"name": repository})
            return redirect("admin:repository", repository.pk)
    rows = [_standing(repository) for repository in Repository.objects.select_related("job").order_by("name", "id")]
    context = {"form": form, "rows": rows, "busy": any(row["busy"] for row in rows)}
    return show(request, "library/harvesting/list.html", _("Harvesting"), context)


@page("imports/repositories/<int:pk>/", "repository", Role.ADMINISTRATOR, methods=["GET", "POST"])
def edit(request: Request, pk: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=pk)
    form = RepositoryForm(inputs.posted(request), initial=vars(repository))
    if form.is_valid():
        # No lock may be held while the new address is asked, so only what this person changed is written.
        changed = {name: value for name, value in form.cleaned_data.items() if value != form.initial[name]}
        try:
            repositories.change(repository, **changed)
        except LibraryError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The repository was saved."))
            return redirect("admin:repository", pk)
    imports = list(repository.imports.select_related("job").order_by("-id")[:IMPORTS_SHOWN])
    row = _standing(repository)
    busy = row["busy"] or any(imported.status in UNFINISHED for imported in imports)
    context = {"form": form, "row": row, "repository": repository, "imports": imports, "busy": busy}
    return show(request, "library/harvesting/repository.html", str(repository), context)


@page("imports/repositories/<int:pk>/harvest/", "repository_harvest", Role.ADMINISTRATOR, methods=["POST"])
def harvest(request: Request, pk: int) -> HttpResponse:
    repositories.request(get_object_or_404(Repository, pk=pk), everything="everything" in request.POST)
    return redirect("admin:repository", pk)


@page("imports/repositories/<int:pk>/remove/", "repository_remove", Role.ADMINISTRATOR, methods=["POST"])
def remove(request: Request, pk: int) -> HttpResponse:
    repositories.remove(repository := get_object_or_404(Repository, pk=pk))
    messages.success(request, _("“%(name)s” is no longer harvested. Its documents stay.") % {"name": repository})
    return redirect("admin:repositories")
