"""What all the catalogue's pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from library.locale.stored import translated
from library.models import Masthead
from library.services.accounts.roles import visible_to
from library.services.base.errors import REFUSALS
from library.services.documents.visibility import Visibility
from library.web import transfers

View = Callable[..., HttpResponseBase]
A_YEAR = 365 * 24 * 3600


def public(view: View) -> View:
    """The view is given what a stranger may see. While the catalogue is off, its address does not exist."""

    @require_safe
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        visible = visible_to(None)
        if not visible.levels:
            raise Http404
        try:
            reply = view(request, visible, **arguments)
        except Http404:
            return notice(request, 404, _("Not found"), _("The catalogue has nothing at this address."))
        except REFUSALS as refusal:
            return notice(request, 400, _("This page cannot be shown"), translated(str(refusal)))
        reply.setdefault("Cache-Control", "no-cache")  # or a proxy might go on showing what was withdrawn
        return reply

    return guarded


def show(request: HttpRequest, template: str, title: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    masthead = Masthead.current()
    frame = {"masthead": masthead, "library_name": masthead.name or _("Library catalogue"), "title": title}
    return render(request, f"catalogue/{template}", frame | context, status=status)


def notice(request: HttpRequest, status: int, title: str, cause: str) -> HttpResponse:
    reply = show(request, "notice.html", title, {"cause": cause, "unlisted": True}, status)
    reply["Cache-Control"] = "no-cache"  # what is gone may come back
    return reply


def front_door(request: HttpRequest) -> HttpResponse:
    is_stranger = not request.user.is_authenticated and visible_to(None).levels
    return redirect("catalogue:home" if is_stranger else "admin:index")


@public
def nothing(request: HttpRequest, visible: Visibility) -> HttpResponse:
    raise Http404


@public
def logo(request: HttpRequest, visible: Visibility) -> HttpResponseBase:
    reply = transfers.logo()
    reply["Cache-Control"] = f"max-age={A_YEAR}"  # pages put its digest in its address
    return reply


@public
def choose_language(request: HttpRequest, visible: Visibility, code: str) -> HttpResponse:
    """By a link, where Django's own view needs a form, and so a cookie for every visitor."""
    if code not in dict(settings.LANGUAGES):
        raise Http404
    home, then = reverse("catalogue:home"), request.GET.get("next", "")
    is_ours = then.startswith(home) and url_has_allowed_host_and_scheme(then, None)
    reply = HttpResponseRedirect(then if is_ours else home)
    reply.set_cookie(settings.LANGUAGE_COOKIE_NAME, code, A_YEAR, secure=settings.BEHIND_TLS, samesite="Lax")
    return reply
