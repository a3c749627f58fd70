"""What pages answer with."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from library.admin.shell import navigation
from library.admin.shell.pages import only_takes_forms
from library.locale.stored import translated
from library.services.accounts.roles import Role, has_role
from library.services.base.errors import ChangedMeanwhile


def frame_context(request: HttpRequest) -> dict[str, Any]:
    """What the frame around every page needs."""
    return {
        "here": page_address(request),
        "menu": navigation.sidebar(request),
        "interface_languages": settings.LANGUAGES,
        "is_librarian": has_role(request.user, Role.LIBRARIAN),
        "is_administrator": has_role(request.user, Role.ADMINISTRATOR),
    }


def show(
    request: HttpRequest, template: str, title: str | Promise, context: dict[str, Any] | None = None, status: int = 200
) -> HttpResponse:
    """A whole page, from a template that extends `library/base.html`."""
    whole = {**frame_context(request), "title": title, **(context or {})}
    return TemplateResponse(request, template, whole, status=status).render()


def back(request: HttpRequest, otherwise: str = "") -> HttpResponseRedirect:
    """To the form's `next`, or else to the page that the form was on."""
    for url in (request.POST.get("next"), request.headers.get("Referer")):
        if url and url_has_allowed_host_and_scheme(url, {request.get_host()}) and not only_takes_forms(url):
            return HttpResponseRedirect(url)
    return HttpResponseRedirect(otherwise or reverse("admin:index"))


def page_address(request: HttpRequest) -> str:
    """Where the page that answers this request can be shown again, or else the page that its form was on."""
    return back(request).url if only_takes_forms(request.path) else request.get_full_path()


def refuse(request: HttpRequest, refusal: Exception) -> HttpResponse:
    cause = translated(str(refusal))
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"detail": cause}, status=409 if isinstance(refusal, ChangedMeanwhile) else 400)
    if request.method == "POST":
        messages.error(request, cause)
        return back(request)
    return show(request, "library/refused.html", _("This page cannot be shown"), {"cause": cause}, status=400)
