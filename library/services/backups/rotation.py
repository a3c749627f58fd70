"""The backups that workers make, in the folder of backups, of which the last few are kept."""

import re
from itertools import accumulate
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from library.models import Backup, Preferences
from library.services import jobs
from library.services.backups import making

_NAME = re.compile(r"classmark-\d{8}-\d{6}-\d+\.zip")


def run_backup(run: jobs.Run) -> dict[str, Any]:
    name = f"classmark-{timezone.localtime():%Y%m%d-%H%M%S}-{run.job.pk}.zip"
    made = making.back_up(settings.BACKUP_DIR / name, run.progress, rotated=True)
    remove_old()
    return {"file": name, "size": made.size, "faulty": made.faulty}


def remove_old() -> None:
    """A backup with fewer faulty files than every later one always stays: it holds the only good copies."""
    held = list(Backup.objects.filter(rotated=True, removed=False).order_by("-id"))
    fewest = list(accumulate((backup.faulty for backup in held), min))
    for place in range(Preferences.current().backups_kept, len(held)):
        backup = held[place]
        if backup.faulty < fewest[place - 1]:
            continue
        # A row may have come from another library's backup, so its path alone decides nothing.
        path = Path(backup.path)
        if path.parent == settings.BACKUP_DIR.resolve() and _NAME.fullmatch(path.name):
            path.unlink(missing_ok=True)
            Backup.objects.filter(pk=backup.pk).update(removed=True)
