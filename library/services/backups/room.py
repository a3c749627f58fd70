"""A backup leaves room on its disk, which is often the one that the library and its database write to."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.db import connection
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from library.services.base.errors import LibraryError

# Without a path or a number, so that it can be translated later, and shown to anybody.
TOO_LITTLE = gettext_noop(
    "There is too little room on the disk for a backup. Make room, keep fewer backups, or use another disk."
)
_MARGIN_SHARE = 0.05
_SMALLEST_MARGIN = 64 * 2**20
_LARGEST_MARGIN = 2 * 2**30


def require(folder: Path, size: int) -> None:
    """Raise unless the margin is still free after `size` more bytes."""
    disk = shutil.disk_usage(folder)
    if disk.free - size < min(max(disk.total * _MARGIN_SHARE, _SMALLEST_MARGIN), _LARGEST_MARGIN):
        raise LibraryError(_(TOO_LITTLE))


def require_for_originals(folder: Path, checksums: list[str]) -> None:
    """Before any is copied, so that a backup that cannot fit does not write for hours first."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sum(size) FROM library_original JOIN unnest(%s::text[]) sha256 USING (sha256)", [checksums]
        )
        require(folder, int(cursor.fetchone()[0] or 0))


def while_it_lasts(folder: Path, chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        require(folder, len(chunk))
        yield chunk
