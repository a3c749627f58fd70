"""A full disk, or a database that is restarting, is answered with 503 and the cause, not with a server error."""

import errno
import logging

import psycopg.errors
from botocore.exceptions import BotoCoreError, ClientError
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from library.site import logs

logger = logging.getLogger(__name__)

# Django wraps neither the errors of a COPY nor those of S3.
SERVICE_ERRORS = (
    OperationalError,
    InterfaceError,
    psycopg.OperationalError,
    psycopg.InterfaceError,
    BotoCoreError,
    ClientError,
)


def is_disk_full(error: BaseException) -> bool:
    no_space = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return no_space or isinstance(error.__cause__ or error, psycopg.errors.DiskFull)


def is_outage(error: BaseException) -> bool:
    return is_disk_full(error) or isinstance(error, (*SERVICE_ERRORS, ConnectionError))


def explain(outage: BaseException) -> str:
    if is_disk_full(outage):
        return _("The library's disk is full. Try again when the administrator has made room.")
    return _("The library cannot reach its database or its files just now. Try again in a minute.")


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_outage(error):
            return None
        logger.warning("A request could not be served: %s", logs.describe(error))
        headers = {"Retry-After": "30"}
        if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
            return HttpResponse(explain(error), "text/plain; charset=utf-8", status=503, headers=headers)
        return JsonResponse({"detail": explain(error)}, status=503, headers=headers)
