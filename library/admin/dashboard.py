"""The first page."""

from django.http import HttpResponse
from django.utils.translation import gettext as _

from library.admin.pages import Request, page
from library.admin.replies import show
from library.admin.roles import Role


@page("", "index", Role.READER)
def dashboard(request: Request) -> HttpResponse:
    return show(request, "library/base.html", _("Dashboard"))
