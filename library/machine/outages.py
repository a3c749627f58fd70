"""A full disk, a database that is restarting or a lock that is not given up is answered with 503 and the cause."""

import errno
import logging

import psycopg.errors
from botocore.exceptions import BotoCoreError, ClientError
from django.contrib.sessions import exceptions, middleware
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from library.machine import logs
from library.machine.storage import StoreError

logger = logging.getLogger(__name__)

# Django wraps neither the errors of a COPY nor those of S3.
SERVICE_ERRORS = (
    OperationalError,
    InterfaceError,
    psycopg.OperationalError,
    psycopg.InterfaceError,
    BotoCoreError,
    ClientError,
    StoreError,
)


def is_disk_full(error: BaseException) -> bool:
    no_space = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return no_space or isinstance(error.__cause__ or error, psycopg.errors.DiskFull)


def is_busy(error: BaseException) -> bool:
    """Somebody else holds a lock, and the transaction that needed it was rolled back."""
    return isinstance(error.__cause__ or error, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected)


def is_outage(error: BaseException) -> bool:
    return is_disk_full(error) or isinstance(error, (*SERVICE_ERRORS, ConnectionError))


def explain(outage: BaseException) -> str:
    if isinstance(outage, StoreError):
        return str(outage)
    if is_busy(outage):
        return _(
            "The library is busy with another change, and could not finish this one. Try again in a minute. If it "
            "stays so, ask the administrator whether a command, such as an import, was left paused."
        )
    if is_disk_full(outage):
        return _("The library's disk is full. Try again when the administrator has made room.")
    return _("The library cannot reach its database or its files just now. Try again in a minute.")


def unavailable(request: HttpRequest, cause: str) -> HttpResponse:
    """The 503 response, which is built without the database."""
    headers = {"Retry-After": "30"}
    if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
        return HttpResponse(render_to_string("503.html", {"cause": cause}), status=503, headers=headers)
    return JsonResponse({"detail": cause}, status=503, headers=headers)


def reply_to(request: HttpRequest, outage: BaseException) -> HttpResponse:
    logger.warning("A request could not be served: %s", logs.describe(outage))
    return unavailable(request, explain(outage))


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return reply_to(request, error) if is_outage(error) else None


class SessionMiddleware(middleware.SessionMiddleware):
    """Django's own mistakes any failure to save a session for a logout, and answers 400."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        try:
            return super().process_response(request, response)
        except exceptions.SessionInterrupted as interrupted:
            cause = interrupted.__context__ and interrupted.__context__.__context__
            if cause and is_outage(cause):
                return reply_to(request, cause)
            raise
