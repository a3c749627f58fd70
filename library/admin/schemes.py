"""Adding, editing and removing schemes."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.shell import inputs
from library.admin.shell.edit_form import EditForm, saved_under
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.admin.trained.promise import kind_field, level_field, target_field
from library.formats.scheme_mapping import MARC_FIELDS
from library.models import Scheme
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.documents.scheme_kind import kind_of
from library.services.promise import scheme_editing
from library.services.topics import schemes

MARC_TITLES = {
    "650": gettext_lazy("650: subject headings"),
    "651": gettext_lazy("651: places"),
    "655": gettext_lazy("655: genres and document types"),
    "690": gettext_lazy("690: local subject headings"),
    "080": gettext_lazy("080: Universal Decimal Classification"),
    "082": gettext_lazy("082: Dewey Decimal Classification"),
    "084": gettext_lazy("084: another classification"),
}
MARC_CHOICES = [(tag, MARC_TITLES[tag]) for tag in MARC_FIELDS]


class SchemeForm(EditForm):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200)
    slug = forms.SlugField(
        label=gettext_lazy("Short name"),
        max_length=40,
        help_text=gettext_lazy("Such as ddc. Files, commands and the API call it this, and it cannot be changed."),
        error_messages={"invalid": gettext_lazy("Use only the letters a to z, digits, hyphens and underscores.")},
    )
    chosen_kind = kind_field()
    target_precision = target_field()
    shallowest_level = level_field()
    controlled = forms.BooleanField(
        label=gettext_lazy("Controlled"),
        required=False,
        help_text=gettext_lazy(
            "An import then adds no topics. A heading that the scheme does not have stays on its record, "
            "and is reported with its nearest match."
        ),
    )
    marc_field = forms.ChoiceField(
        label=gettext_lazy("MARC field"),
        required=False,
        choices=[("", gettext_lazy("Not stated")), *MARC_CHOICES],
        help_text=gettext_lazy(
            "Where its topics stand in MARC records. With no field, the main scheme takes every subject heading "
            "that no other scheme claims, and a further scheme gets a 650 with a code of its own."
        ),
    )
    marc_source = forms.CharField(
        label=gettext_lazy("Vocabulary code ($2)"),
        required=False,
        max_length=40,
        help_text=gettext_lazy(
            "It tells apart the vocabularies that share a field: gnd, lcsh or mesh in 650, rvk in 084. "
            "In 080 and 082 it is the edition, such as 23, and may be left out."
        ),
    )


def _changed(form: SchemeForm) -> dict[str, Any]:
    """A box that was left as it stood is no choice: loading a vocabulary may still make the scheme controlled."""
    return {name: value for name, value in form.cleaned_data.items() if value != form.initial.get(name, False)}


@page("schemes/", "schemes", Role.ADMINISTRATOR, methods=["GET", "POST"])
def list_schemes(request: Request) -> HttpResponse:
    known = schemes.all_schemes()
    form = SchemeForm(inputs.posted(request), initial={"target_precision": known[0].target_precision})
    form.fields["marc_field"].choices = [("", _("Guess from its name")), *MARC_CHOICES]  # type: ignore[attr-defined]
    del form.fields["shown"]  # nobody else can have changed a scheme that is not there yet
    if form.is_valid():
        try:
            scheme = schemes.create_scheme(**_changed(form))
        except LibraryError as refusal:
            form.add_error(None, str(refusal))
        else:
            message = _("The scheme “%(name)s” was added. Give it topics here, or import documents that have them.")
            messages.success(request, message % {"name": scheme})
            return redirect(scheme.address(reverse("admin:topics")))
    context = {"form": form, "rows": [(scheme, kind_of(scheme)) for scheme in known]}
    return show(request, "library/schemes.html", _("Schemes"), context)


@page("schemes/<int:pk>/", "scheme", Role.ADMINISTRATOR, methods=["GET", "POST"])
@saved_under(scheme_editing.lock)
def edit(request: Request, pk: int) -> HttpResponse:
    scheme = get_object_or_404(Scheme, pk=pk)
    form = SchemeForm(inputs.posted(request), initial={**vars(scheme), "name": str(scheme)})
    del form.fields["slug"]
    form.fields["chosen_kind"] = kind_field(scheme)
    if form.is_valid():
        try:
            saved = scheme_editing.change(pk, **_changed(form))
        except LibraryError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The scheme “%(name)s” was saved.") % {"name": saved})
            return redirect("admin:schemes")
    return show(request, "library/scheme.html", str(scheme), {"form": form, "scheme": scheme})


@page("schemes/<int:pk>/control/", "scheme_control", Role.ADMINISTRATOR, methods=["POST"])
def control(request: Request, pk: int) -> HttpResponse:
    scheme = get_object_or_404(Scheme, pk=pk)
    if scheme_editing.change(scheme.pk, controlled=bool(inputs.number(request.POST, "controlled"))).controlled:
        messages.success(request, _("Imports no longer add topics."))
    else:
        messages.success(request, _("Imports may add topics again."))
    return back(request)


@page("schemes/<int:pk>/remove/", "scheme_remove", Role.ADMINISTRATOR, methods=["POST"])
def remove(request: Request, pk: int) -> HttpResponse:
    scheme = get_object_or_404(Scheme, pk=pk)
    scheme_editing.remove(scheme)
    messages.success(request, _("The scheme “%(name)s” was removed.") % {"name": scheme})
    return redirect("admin:schemes")
