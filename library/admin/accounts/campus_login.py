"""The way to the campus's provider and back.

Both steps are plain links, since the content security policy lets no form lead to another site. Each attempt has a
signed cookie of its own: tabs do not disturb each other, and a stranger's attempt stores nothing in the library.
"""

import logging
from dataclasses import asdict
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import auth
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from library.admin.accounts import login
from library.admin.shell.replies import show
from library.machine.campus_settings import CampusSettings
from library.services.accounts.campus import identities
from library.services.base.errors import LibraryError
from library.web.addresses import absolute

if TYPE_CHECKING:  # Authlib loads with the first campus login
    from library.services.accounts.campus.provider import Attempt

logger = logging.getLogger(__name__)

ATTEMPT_LIFE = timedelta(minutes=30)
ATTEMPT_COOKIE = "campus_attempt_"
ASK_AGAIN_COOKIE = "campus_ask_again"
_COOKIE_PATH = "/admin/campus/"
# Together these keep the cookies within the 8 kB that nginx allows a header.
_MOST_ATTEMPTS = 4
_LONGEST_NEXT = 900


def button(request: HttpRequest) -> dict[str, str] | None:
    """For the login page. The link names the public host, where the provider sends the browser back with its cookie."""
    if settings.CAMPUS is None:
        return None
    return {"name": settings.CAMPUS.name, "url": absolute(request, reverse("admin:campus_login"))}


def ask_again(reply: HttpResponse) -> HttpResponse:
    """The provider's own session goes on, and would let the next person at this computer in as the last one."""
    _set_cookie(reply, ASK_AGAIN_COOKIE, "1", timedelta(days=365))
    return reply


@never_cache
@require_safe
def begin(request: HttpRequest) -> HttpResponse:
    campus, onward = _campus(), _onward(request)
    from library.services.accounts.campus import provider

    back = absolute(request, reverse("admin:campus_callback"))
    try:
        url, attempt = provider.begin(campus, back, ask_again=ASK_AGAIN_COOKIE in request.COOKIES)
    except LibraryError as failure:
        return _refuse(request, failure, onward, 503)
    reply = HttpResponseRedirect(url)
    earlier = [name for name in request.COOKIES if name.startswith(ATTEMPT_COOKIE) and _is_plain(name)]
    for name in earlier[: 1 - _MOST_ATTEMPTS]:  # browsers send the oldest first
        reply.delete_cookie(name, _COOKIE_PATH)
    kept = signing.dumps([asdict(attempt), onward], salt=ATTEMPT_COOKIE + attempt.state)
    _set_cookie(reply, ATTEMPT_COOKIE + attempt.state, kept, ATTEMPT_LIFE)
    return reply


@never_cache
@require_safe
def callback(request: HttpRequest) -> HttpResponse:
    campus, name = _campus(), ATTEMPT_COOKIE + request.GET.get("state", "")
    from library.services.accounts.campus import provider

    try:
        attempt, onward = signing.loads(request.COOKIES.get(name, ""), salt=name, max_age=ATTEMPT_LIFE)
    except signing.BadSignature:
        return _without_attempt(request)
    reply = _answer(request, campus, provider.Attempt(**attempt), onward)
    reply.delete_cookie(name, _COOKIE_PATH)
    return reply


def _answer(request: HttpRequest, campus: CampusSettings, attempt: "Attempt", onward: str) -> HttpResponse:
    from library.services.accounts.campus import provider

    if "error" in request.GET or not request.GET.get("code"):
        logger.warning("The campus login's provider refused a login: %r", request.GET.get("error", "")[:50])
        return _refused_there(request, onward)
    try:
        person = provider.finish(campus, attempt, request.GET["code"])
    except LibraryError as failure:
        return _refuse(request, failure, onward, 503)
    auth.logout(request)  # whoever was here before has no part in what follows
    try:
        user = identities.admit(campus.issuer, person)
    except LibraryError as refusal:
        return ask_again(_refuse(request, refusal, onward, 403))
    auth.login(request, user, identities.BACKEND)
    request.session.set_expiry(timezone.now() + identities.SESSION_LIFE)
    reply = HttpResponseRedirect(onward or reverse("admin:index"))
    reply.delete_cookie(ASK_AGAIN_COOKIE, _COOKIE_PATH)
    login.welcome(request, reply)
    return reply


def _without_attempt(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:  # as after Back, or a reload
        return HttpResponseRedirect(reverse("admin:index"))
    if "error" in request.GET:  # some providers leave the state out of a refusal
        return _refused_there(request, "")
    cause = _("This login is too old, was already used, or began in another browser. Log in again.")
    return _refuse(request, cause, "", 400)


def _refused_there(request: HttpRequest, onward: str) -> HttpResponse:
    return _refuse(request, _("The campus login was cancelled or refused."), onward, 403)


def _refuse(request: HttpRequest, cause: object, onward: str, status: int) -> HttpResponse:
    """The login page, with the cause."""
    page = reverse("admin:login")
    context = {
        "form": login.ThrottledForm(request),
        "app_path": page,
        "here": f"{page}?{urlencode({'next': onward})}",
        "next": onward,
        "campus": button(request),
        "cause": str(cause),
    }
    return show(request, "admin/login.html", _("Log in"), context, status)


def _campus() -> CampusSettings:
    if settings.CAMPUS is None:
        raise Http404
    return settings.CAMPUS


def _onward(request: HttpRequest) -> str:
    asked = request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(asked, {request.get_host()}, require_https=request.is_secure())
    return url if is_ours and len(url := iri_to_uri(asked)) <= _LONGEST_NEXT else ""


def _is_plain(cookie_name: str) -> bool:
    return cookie_name.isascii() and cookie_name.isidentifier()


def _set_cookie(reply: HttpResponse, name: str, value: str, life: timedelta) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    reply.set_cookie(name, value, max_age=life, path=_COOKIE_PATH, secure=secure, httponly=True, samesite="Lax")
