"""The admin site: the registered pages, each behind its role."""

from functools import wraps
from typing import Any

from django.contrib.admin import AdminSite
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from library.admin.accounts import campus_login, login
from library.admin.shell import once
from library.admin.shell.pages import Page, View, all_pages
from library.admin.shell.replies import frame_context, refuse
from library.admin.topics import topic_picker
from library.services.accounts.roles import Role, has_role
from library.services.accounts.user_accounts import is_campus
from library.services.base.errors import REFUSALS, LibraryError

ACCOUNT_PAGES = {"login", "logout"}


class LibrarySite(AdminSite):
    login_form = login.ThrottledForm

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        reply = super().login(request, {"campus": campus_login.button(request), **(extra_context or {})})
        return login.finish(request, reply) if request.method == "POST" else reply

    def logout(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        was_campus = is_campus(request.user)
        reply = super().logout(request, extra_context)
        if was_campus:
            campus_login.ask_again(reply)
        return reply

    def has_permission(self, request: HttpRequest) -> bool:
        return has_role(request.user, Role.READER)

    def get_urls(self) -> list[Any]:
        pages = [path(page.route, self.admin_view(_guarded(page)), name=page.name) for page in all_pages().values()]
        pages += [
            path("campus/login/", campus_login.begin, name="campus_login"),
            path("campus/callback/", campus_login.callback, name="campus_callback"),
        ]
        # Django's pages that list database tables are left out.
        return pages + [url for url in super().get_urls() if getattr(url, "name", "") in ACCOUNT_PAGES]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return frame_context(request)


def _guarded(page: Page) -> View:
    @require_http_methods([*page.methods, "HEAD"] if "GET" in page.methods else list(page.methods))
    @wraps(page.view)
    def view(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not has_role(request.user, page.role):
            raise PermissionDenied
        try:
            _refuse_null_characters(request)
            topic_picker.pick_what_was_typed(request)
            return once.answer(request, lambda: page.view(request, **arguments))
        except REFUSALS as refusal:
            return refuse(request, refusal)

    return view


def _refuse_null_characters(request: HttpRequest) -> None:
    """PostgreSQL cannot store them, or search for them."""
    if any("\0" in value for data in (request.GET, request.POST) for _name, values in data.lists() for value in values):
        raise LibraryError(_("The text holds a null character. Remove it and try again."))


site = LibrarySite()
