"""The web server, on a socket that outlives it, so that callers wait while it is replaced."""

import asyncio
import errno
import gc
import ipaddress
import socket
import threading
import time
from typing import NoReturn

from django.conf import settings
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.template.loader import get_template
from django.urls import reverse

from library.machine import lock_waits
from workers import tasks

WARM_EVERY_SECONDS = 30
LONG_WARMING_SECONDS = 1


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OverflowError:
        raise CommandError(f"There is no port {port}. Give --port a number up to 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is already in use. Stop the program that uses it, or choose another with --port."
            ) from None
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def address(listener: socket.socket) -> str:
    """Where a browser finds the library."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "127.0.0.1" if listener.family == socket.AF_INET else "::1"
    return f"{settings.PUBLIC_URL}/" if settings.PUBLIC_URL else f"http://{_in_url(host)}:{port}/"


def run(listener: socket.socket) -> None:
    from workers.server import serve  # it loads the API, which only this process needs

    lock_waits.limit_to(lock_waits.WEB_SECONDS)
    host = listener.getsockname()[0]
    if not settings.PUBLIC_URL:
        # Whoever opens the port to the network may be reached by any name. On loopback only its own names
        # pass, so that a web page cannot reach the library by pointing a name of its own at this machine.
        settings.ALLOWED_HOSTS.append(_in_url(host) if ipaddress.ip_address(host).is_loopback else "*")
    application = get_wsgi_application()
    # Load now what the first visitor would otherwise wait for.
    reverse("admin:index")
    get_template("admin/login.html")
    threading.Thread(target=_keep_warm, name="warming", daemon=True).start()
    asyncio.run(serve(application, listener))


def _keep_warm() -> NoReturn:
    from library.web.warming import warm_up  # only this process needs it

    while True:
        start = time.monotonic()
        tasks.attempt(warm_up)
        if time.monotonic() - start > LONG_WARMING_SECONDS:
            connection.close()  # both its ends keep the memory of the largest reply: 200 MB at a million records
            gc.collect()  # so many new objects would soon set it off anyway, while a visitor waits
        time.sleep(WARM_EVERY_SECONDS)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
