"""The web server's threads. Each kind of request has its own, so that no kind can keep another waiting."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.conf import settings

Result = TypeVar("Result")

_POSTED_TO_READ = re.compile(r"/api/v1/classify/|/annif/v1/projects/[^/]+/suggest|/admin/logout/|/i18n/")
_PUBLIC = re.compile(r"/(catalogue|oai)(/|$)|/sitemap[^/]*\.xml$|/robots\.txt$")


class Crowded(Exception):
    """There is no thread or no room for this request just now."""


class Lane:
    def __init__(self, name: str, threads: int, patience: float | None = None) -> None:
        """`patience` is how many seconds a request may wait for its turn. A thread starts when it is first needed."""
        self._threads = ThreadPoolExecutor(threads, name)
        self._free = asyncio.Semaphore(threads)
        self._patience = patience

    async def run(self, work: Callable[..., Result], *arguments: object) -> Result:
        try:
            async with asyncio.timeout(self._patience if self._free.locked() else None):
                await self._free.acquire()
        except TimeoutError:
            raise Crowded from None
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
        finally:
            self._free.release()

    def run_later(self, work: Callable[[], object]) -> None:
        self._threads.submit(work)


HEALTH = Lane("health", 2, patience=60)
STRANGERS = Lane("strangers", 3, patience=60)  # requests without a login, and logging in
CAMPUS = Lane("campus", 4, patience=30)  # these wait for the campus's provider
# The catalogue and its feeds, whoever asks. Threads share the processor, so these are few.
PUBLIC = Lane("public", 2, patience=30)
READING = Lane("reading", 6, patience=300)
WRITING = Lane("writing", 6, patience=15)  # these may all be waiting for a lock
# A download uses a thread only to read its next piece, not while the client receives it.
FILES = Lane("files", 8)
PUBLIC_FILES = Lane("public files", 4)
EXPORTS = Lane("exports", 2)


def lane_of(environ: dict[str, Any]) -> Lane:
    path = environ["PATH_INFO"]
    if path == "/healthz":
        return HEALTH
    if _PUBLIC.match(path):
        return PUBLIC
    if path.startswith("/admin/campus/"):
        return CAMPUS
    has_session = f"{settings.SESSION_COOKIE_NAME}=" in environ.get("HTTP_COOKIE", "")
    if path == "/admin/login/" or not (has_session or "HTTP_AUTHORIZATION" in environ):
        return STRANGERS
    if environ["REQUEST_METHOD"] in ("GET", "HEAD", "OPTIONS") or _POSTED_TO_READ.match(path):
        return READING
    return WRITING
