"""Whose request it is, as far as the web server must know. Anybody can make up a cookie or a token."""

import hashlib
from collections import OrderedDict
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from django.http import parse_cookie
from rest_framework.exceptions import APIException

from library.api.authentication import TokenAsPassword, TokenAuthentication
from library.machine import outages
from library.services.accounts.roles import Role, has_role
from workers import lanes, strangers

_REMEMBERED = 50_000
_genuine: OrderedDict[bytes, None] = OrderedDict()  # as digests, the one used longest ago first


async def lane_for(environ: dict[str, Any]) -> lanes.Lane:
    """The accounts' threads are only for what has once been found genuine. Django still checks every request."""
    lane = lanes.lane_of(environ)
    try:
        return lanes.STRANGERS if lane in (lanes.READING, lanes.WRITING) and not await _is_genuine(environ) else lane
    except Exception as error:
        if outages.is_outage(error):
            return lanes.STRANGERS  # a page's styles need no database
        raise


async def is_librarian(environ: dict[str, Any]) -> bool:
    return await _is_genuine(environ) and await lanes.READING.run(_has_role, environ, Role.LIBRARIAN)


async def _is_genuine(environ: dict[str, Any]) -> bool:
    session = parse_cookie(environ.get("HTTP_COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    digest = hashlib.sha256(ascii((session, environ.get("HTTP_AUTHORIZATION"))).encode()).digest()
    if digest not in _genuine:
        async with strangers.turn_in(lanes.STRANGERS, environ["REMOTE_ADDR"]):
            if not await lanes.STRANGERS.run(_has_role, environ, Role.READER):
                return False
    _genuine[digest] = _genuine.pop(digest, None)
    if len(_genuine) > _REMEMBERED:
        _genuine.popitem(last=False)
    return True


def _has_role(environ: dict[str, Any], role: Role) -> bool:
    close_old_connections()
    request = WSGIRequest(dict(environ))
    session_key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    for way in (TokenAuthentication, TokenAsPassword):
        with suppress(APIException):  # the header may be meant for a proxy, and pages go by the session
            if found := way().authenticate(request):  # type: ignore[arg-type]
                return has_role(found[0], role)
    return has_role(auth.get_user(request), role)
