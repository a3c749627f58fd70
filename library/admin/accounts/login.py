"""Logging in, for every role, and changing one's own password."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from library.admin.shell import inputs
from library.admin.shell.pages import Request, only_takes_forms, page
from library.admin.shell.replies import show
from library.models import Action, LoginAttempt
from library.services.accounts import logins, user_accounts
from library.services.accounts.roles import Role
from library.services.base import audit

PASS_COOKIE = "known_browser"


class ThrottledForm(AuthenticationForm):
    request: HttpRequest
    throttled = False

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        attempt = _begin(self.request, self.cleaned_data["username"])
        self.throttled = attempt is None
        if attempt is None:
            raise _too_many()
        cleaned = super().clean()
        logins.succeeded(attempt)
        return cleaned

    def confirm_login_allowed(self, user: User) -> None:  # type: ignore[override]
        if user_accounts.is_campus(user):  # Django's own `changepassword` can give it a password
            raise self.get_invalid_login_error()
        super().confirm_login_allowed(user)


class OwnPasswordForm(PasswordChangeForm):
    """Whoever finds a browser logged in may guess no faster than anybody else."""

    request: HttpRequest

    def clean_old_password(self) -> str:
        if (attempt := _begin(self.request, self.user.get_username())) is None:
            raise _too_many()
        password = super().clean_old_password()
        logins.succeeded(attempt)
        return password


def _begin(request: HttpRequest, username: str) -> LoginAttempt | None:
    # Behind the trusted proxy, the web server has already put the caller's own address here.
    shown = request.GET.get("pass") or request.COOKIES.get(PASS_COOKIE, "")
    return logins.begin(username, request.META.get("REMOTE_ADDR", ""), shown)


def _too_many() -> ValidationError:
    message = _(
        "There were too many failed logins. Wait %(minutes)d minutes, or ask an administrator for a new password."
    )
    return ValidationError(message % {"minutes": logins.WINDOW.seconds // 60})


def finish(request: HttpRequest, reply: HttpResponse) -> HttpResponse:
    """What Django's login page leaves undone, once a form was sent to it."""
    if not isinstance(reply, TemplateResponse):
        if request.user.is_authenticated:
            welcome(request, reply)
            reply.set_cookie(
                PASS_COOKIE,
                logins.new_pass(request.user.get_username()),
                max_age=logins.PASS_LIFE,
                path="/admin/",
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Strict",
            )
    elif (reply.context_data or {})["form"].throttled:
        reply.status_code, reply["Retry-After"] = 429, logins.WINDOW.seconds
    return reply


def welcome(request: HttpRequest, reply: HttpResponse) -> None:
    """After a login of either kind."""
    audit.record(Action.LOGIN, request.user.get_username())
    if only_takes_forms(reply.get("Location", "")):  # a form was sent after the session had ended
        messages.warning(request, _("You had been logged out, so your last step was not saved. Take it again."))
        reply["Location"] = reverse("admin:index")


@page("password_change/", "password_change", Role.READER, methods=["GET", "POST"])
def change_password(request: Request) -> HttpResponse:
    user_accounts.check_may_have_password(request.user)
    form = OwnPasswordForm(request.user, inputs.posted(request))
    form.request = request
    if form.is_valid():
        user_accounts.set_password(request.user, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, request.user)
        messages.success(request, _("Your password was changed. Your other browsers were logged out."))
        return redirect("admin:index")
    return show(request, "library/accounts/password.html", _("Change password"), {"form": form})
