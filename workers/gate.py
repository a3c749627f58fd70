"""A request's body is stored whole before Django sees it, so that no thread waits for a slow sender.

This decides how much is stored, and for whom.
"""

import shutil
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy

from library.formats.limits import MB, limits
from workers import credentials, lanes
from workers.clients import Client, Room

# A body this small is always accepted: the limit on connections bounds their total.
SMALL_BYTES = 2**16
# Up to this size a request is stored without asking who sends it. Beyond it, strangers could fill the disk.
ANONYMOUS_BYTES = 8 * MB
_FORM_OVERHEAD = 1 * MB

_anybody = Room(lambda: min(256 * MB, _half_the_free_disk()))
_librarians = Room(lambda: _half_the_free_disk())


class Refused(Exception):
    def __init__(self, status: int, cause: object) -> None:
        self.status, self.cause = status, cause


class Gate:
    """Decides whether one request's body may be stored."""

    def __init__(self, client: Client, environ: dict[str, Any]) -> None:
        self._client, self._environ = client, environ
        self._is_librarian = False
        self._admitted = SMALL_BYTES

    async def admit(self, size: int) -> None:
        """Make room for a body of `size` bytes, or raise."""
        if size <= self._admitted:
            return
        if self._is_librarian or size > ANONYMOUS_BYTES or not _anybody.take(self._client, size):
            await self._admit_librarian(size)
        self._admitted = size

    def leave(self) -> None:
        _anybody.leave(self._client)
        _librarians.leave(self._client)

    async def _admit_librarian(self, size: int) -> None:
        self._is_librarian = self._is_librarian or await credentials.is_librarian(self._environ)
        if not self._is_librarian:
            if size <= ANONYMOUS_BYTES:
                raise lanes.Crowded
            raise Refused(401, "Sign in as a librarian, or send one's token, to upload this much.")
        allowed = limits()
        limit = max("max_unpacked_size", "max_file_size", key=lambda name: getattr(allowed, name))
        if size > getattr(allowed, limit) + _FORM_OVERHEAD:
            raise Refused(413, allowed.exceeded(limit, "The upload"))
        _anybody.leave(self._client)
        if not _librarians.take(self._client, size):
            cause = gettext_lazy(
                "The library's disk is too full for this upload. Try again when other uploads have ended, or when "
                "the administrator has made room."
            )
            raise Refused(503, cause)


def _half_the_free_disk() -> int:
    """The other half is for the copy that is kept."""
    return shutil.disk_usage(settings.SCRATCH_DIR).free // 2
