"""Tells the audit trail whose request is being answered."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from library.models import Channel
from library.services.base.audit import acting


def middleware(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    def attributed(request: HttpRequest) -> HttpResponseBase:
        channel = Channel.ADMIN if request.path.startswith("/admin/") else Channel.API
        with acting(channel, lambda: request.user.pk, request.META.get("REMOTE_ADDR", "")):
            return respond(request)

    return attributed
