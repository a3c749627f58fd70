"""The page that shows a new password or token. It can be reloaded for a few minutes, in that browser alone."""

import secrets
from datetime import timedelta

from django.http import HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.shell.once import key_of
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.services.accounts.roles import Role
from library.services.base import submissions

MINUTES = 10
# The page's title, and the page that it leads back to.
KINDS = {
    "password": (gettext_lazy("The password of %(name)s"), "admin:users"),
    "token": (gettext_lazy("A new token for %(name)s"), "admin:tokens"),
}


def reveal(request: Request, kind: str, username: str, secret: str) -> HttpResponse:
    name = secrets.token_hex(16)
    kept = {"kind": kind, "name": username, "masked": _mask(request, name, secret.encode()).hex()}
    submissions.keep(_key(request, name), kept, timedelta(minutes=MINUTES))
    return redirect("admin:new_secret", name)


@page("new-secret/<slug:name>/", "new_secret", Role.READER, methods=["GET", "POST"])
def show_secret(request: Request, name: str) -> HttpResponse:
    """POST says that it was copied."""
    kept = submissions.kept(key := _key(request, name))
    title, origin = KINDS[kept["kind"]] if kept else ("", "admin:index")
    if request.method == "POST":
        submissions.forget(key)
        return redirect(origin)
    if not kept:
        cause = _("This password or token is no longer shown. If it was not copied, make a new one.")
        return show(request, "library/refused.html", _("This page cannot be shown"), {"cause": cause})
    context = {"secret": _mask(request, name, bytes.fromhex(kept["masked"])).decode(), "minutes": MINUTES}
    return show(request, "library/accounts/secret.html", title % kept, context)


def _key(request: Request, name: str) -> str:
    return key_of(request, name, _browser_secret(request))


def _mask(request: Request, name: str, text: bytes) -> bytes:
    """Masks up to 64 bytes, or unmasks them, with a pad that is used once and that the server alone cannot make."""
    pad = salted_hmac(__name__, name + _browser_secret(request), algorithm="sha512").digest()
    return bytes(one ^ other for one, other in zip(text, pad[: len(text)], strict=True))


def _browser_secret(request: Request) -> str:
    """The CSRF cookie, which only the browser keeps, and which the next login replaces."""
    get_token(request)
    return request.META["CSRF_COOKIE"]
