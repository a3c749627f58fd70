"""The backups that workers make, in the folder of backups, of which the last few are kept.

A snapshot is written after its shared copies, and removed before them. So a kill at any point leaves every
snapshot whole, and at worst some copies that none needs, which the next backup uses or frees.
"""

import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from library.machine import durable
from library.machine.storage import StoreError
from library.models import Backup, Preferences
from library.services.backups import archive, making, snapshots
from library.services.backups.shared import SharedCopies
from library.services.base import jobs
from library.services.base.errors import LibraryError

logger = logging.getLogger(__name__)
_NAME = re.compile(r"classmark-\d{8}-\d{6}-\d+\.(snapshot|zip)")  # releases up to 0.2.0 wrote whole ZIP files


def run_backup(run: jobs.Run) -> dict[str, Any]:
    folder = settings.BACKUP_DIR.resolve()
    # Every attempt at a job has the same name, so one that was killed leaves no snapshot that nobody knows of.
    path = folder / f"classmark-{timezone.localtime(run.job.created_at):%Y%m%d-%H%M%S}-{run.job.pk}{archive.SNAPSHOT}"
    with making.explaining_failure(path), SharedCopies(folder).locked():
        if _remove_old(folder):  # fewer are to be kept than before, perhaps to make room for this one
            _free_unneeded_copies(folder)
        try:
            snapshot, size = snapshots.write(path, _last_snapshot(folder), run.progress)
        except StoreError:
            raise  # what was copied so far serves the next attempt
        except (OSError, LibraryError, jobs.Cancelled):
            _free_unneeded_copies(folder)
            raise
        Backup.objects.filter(path=str(path)).delete()
        made = making.record(path, snapshot, size, rotated=True)
        _remove_old(folder)
        _free_unneeded_copies(folder)
    return {"file": path.name, "size": made.size, "faulty": made.faulty}


def _ours(folder: Path) -> list[Backup]:
    """The scheduled backups in this folder, newest first. Restored rows may name paths that are not ours to remove."""
    rows = Backup.objects.filter(rotated=True, removed=False).order_by("-id")
    return [row for row in rows if (path := Path(row.path)).parent == folder and _NAME.fullmatch(path.name)]


def _manifest(backup: Backup) -> archive.Manifest | None:
    with suppress(LibraryError):
        return archive.manifest_of(Path(backup.path))
    return None


def _last_snapshot(folder: Path) -> archive.Snapshot | None:
    return next((found for found in map(_manifest, _ours(folder)) if isinstance(found, archive.Snapshot)), None)


def _remove_old(folder: Path) -> int:
    """Remove the backups beyond the number kept, counting only whole ones. The only good copy of a file stays."""
    places, removed = Preferences.current().backups_kept, 0
    lacking: set[str] | None = None  # the files that no later backup has a good copy of
    for backup in _ours(folder):
        if archive.is_there(Path(backup.path)):
            manifest = _manifest(backup) if lacking or (lacking is None and backup.faulty) else None
            supplied = set(filter(manifest.has_good_copy, lacking or ())) if manifest else set()
            lacking = set(manifest.faulty if manifest else ()) if lacking is None else lacking - supplied
            places -= 1
            if places >= 0 or supplied:
                continue
        elif places > 0:
            continue  # its disk may only be unmounted
        Path(backup.path).unlink(missing_ok=True)
        removed += Backup.objects.filter(pk=backup.pk).update(removed=True)
    return removed


def _free_unneeded_copies(folder: Path) -> None:
    """Every snapshot in the folder counts, also one that this library does not know of.

    On the way, a snapshot that has lost copies is marked, so that it is not listed as a good one.
    """
    durable.sync_folder(folder)  # a removed snapshot must not come back after a power cut, without its copies
    shared = SharedCopies(folder)
    present = shared.listed()
    unneeded = set(present)
    for path in folder.glob(f"*{archive.SNAPSHOT}"):
        try:
            manifest = archive.manifest_of(path)
        except LibraryError as error:
            logger.warning("No copies are freed until this snapshot is mended or deleted: %s", error)
            return
        if isinstance(manifest, archive.Snapshot):
            unneeded -= (needed := manifest.copies) | manifest.lists_of_contents
            Backup.objects.filter(path=str(path)).update(faulty=len(manifest.faulty) + len(needed - present))
    for sha256 in unneeded:
        shared.path(sha256).unlink(missing_ok=True)
