"""Opening the catalogue to the public, under the library's own name and logo."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.shell import inputs
from library.admin.shell.edit_form import EditForm, saved_under
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.models import Masthead, Preferences
from library.services.accounts.roles import Role
from library.services.base import locks, masthead
from library.services.base.errors import LibraryError
from library.services.documents import document_counts
from library.services.documents.visibility import STRANGER
from library.services.promise import preferences
from library.web import addresses, transfers


class MastheadForm(EditForm):
    public_catalogue = forms.BooleanField(
        label=gettext_lazy("Open the catalogue to the public"),
        required=False,
        help_text=gettext_lazy("Anybody can then find and read the archived documents whose access is “The public”."),
    )
    name = forms.CharField(label=gettext_lazy("The library's name"), max_length=200, required=False)
    welcome = forms.CharField(
        label=gettext_lazy("Welcome"),
        max_length=1000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=gettext_lazy("A sentence or two for the catalogue's first page."),
    )
    email = forms.EmailField(
        label=gettext_lazy("Contact address"),
        max_length=254,
        required=False,
        help_text=gettext_lazy("Readers and harvesters see this e-mail address."),
    )


@page("public-catalogue/", "public_catalogue", Role.ADMINISTRATOR, methods=["GET", "POST"])
@saved_under(lambda: locks.take(locks.Lock.MODELS))
def edit(request: Request) -> HttpResponse:
    current, is_open = Masthead.current(), Preferences.current().public_catalogue
    form = MastheadForm(inputs.posted(request), initial={**vars(current), "public_catalogue": is_open})
    logo, refusal = b"" if "remove_logo" in request.POST else None, ""
    if upload := request.FILES.get("logo"):
        try:
            logo = masthead.read_logo(upload)
        except LibraryError as error:
            refusal = str(error)
    if form.is_valid() and not refusal:
        preferences.change(public_catalogue=form.cleaned_data.pop("public_catalogue"))
        masthead.change(logo=logo, **form.cleaned_data)
        messages.success(request, _("The settings were saved."))
        return redirect("admin:public_catalogue")
    context = {
        "form": form,
        "refusal": refusal,
        "masthead": current,
        "is_open": is_open,
        "address": addresses.absolute(request, "/catalogue/"),
        "is_local": not settings.PUBLIC_URL,
        "public": document_counts.count(**STRANGER.values),
    }
    return show(request, "library/public_catalogue.html", _("Public catalogue"), context)


@page("public-catalogue/logo/", "public_catalogue_logo", Role.ADMINISTRATOR)
def show_logo(request: Request) -> HttpResponseBase:
    """Also while the catalogue is closed."""
    return transfers.logo()
