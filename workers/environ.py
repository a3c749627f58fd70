"""A request's line and headers, as WSGI gives them to Django."""

import io
import ipaddress
import os
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import settings
from tornado.httputil import HTTPHeaders, RequestStartLine


def environ_of(line: RequestStartLine, headers: HTTPHeaders, peer: str) -> dict[str, Any]:
    path, _, query = line.path.partition("?")
    if path.startswith(("http://", "https://")):
        path = "/" + path.split("/", 3)[3] if path.count("/") > 2 else "/"
    environ: dict[str, Any] = {
        "REQUEST_METHOD": line.method.upper(),
        "SCRIPT_NAME": "",
        "PATH_INFO": "/" + unquote(path, "latin-1").lstrip("/"),
        "QUERY_STRING": query,
        "SERVER_PROTOCOL": line.version,
        "SERVER_NAME": "localhost",  # for a request without a Host
        "SERVER_PORT": "80",
        "REMOTE_ADDR": peer,
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(),
        "wsgi.errors": sys.stderr,
    }
    for name in headers:
        if "_" not in name:  # or X_Forwarded_For would pass for X-Forwarded-For
            key = name.upper().replace("-", "_")
            value = ("; " if key == "COOKIE" else ",").join(headers.get_list(name))
            environ[key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"] = value
    _believe_the_proxy(environ)
    return environ


def _believe_the_proxy(environ: dict[str, Any]) -> None:
    """Behind a proxy, the caller's address and scheme come from that proxy's headers and nobody else's."""
    # The last value of each is the proxy's own. Those before it are whatever the caller sent.
    address, scheme = (
        environ.pop(f"HTTP_X_FORWARDED_{name}", "").rpartition(",")[2].strip().lower() for name in ("FOR", "PROTO")
    )
    proxy = os.environ.get("CLASSMARK_TRUSTED_PROXY") or ("127.0.0.1" if settings.BEHIND_TLS else None)
    if proxy not in ("*", environ["REMOTE_ADDR"]):
        return
    if scheme == "https":
        environ["wsgi.url_scheme"] = scheme
    with suppress(ValueError):
        if address.startswith("[") or address.count(":") == 1:  # it has a port
            address = urlsplit(f"//{address}").hostname or ""
        environ["REMOTE_ADDR"] = str(ipaddress.ip_address(address))
