"""The backups that workers make, in the folder of backups, of which the last few are kept."""

import re
import time
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from library.models import Backup, Preferences
from library.services import jobs
from library.services.backups import making

_NAME = re.compile(r"classmark-\d{8}-\d{6}-\d+\.zip")
_ABANDONED_SECONDS = 600


def run_backup(run: jobs.Run) -> dict[str, Any]:
    folder: Path = settings.BACKUP_DIR
    for unfinished in folder.glob(f"{making.UNFINISHED_PREFIX}*"):
        if unfinished.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
            unfinished.unlink()
    name = f"classmark-{timezone.localtime():%Y%m%d-%H%M%S}-{run.job.pk}.zip"
    made = making.back_up(folder / name, run.progress, rotated=True)
    remove_old()
    return {"file": name, "size": made.size, "faulty": made.faulty}


def remove_old() -> None:
    """The last backup without a faulty file always stays: it may hold the only good copy."""
    held = list(Backup.objects.filter(rotated=True, removed=False).order_by("-id"))
    last_whole = next((backup for backup in held if not backup.faulty), None)
    for backup in held[Preferences.current().backups_kept :]:
        # A row may have come from another library's backup, so its path alone decides nothing.
        path = Path(backup.path)
        if backup != last_whole and path.parent == settings.BACKUP_DIR.resolve() and _NAME.fullmatch(path.name):
            path.unlink(missing_ok=True)
            Backup.objects.filter(pk=backup.pk).update(removed=True)
