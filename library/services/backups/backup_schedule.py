"""When backups and verifications are due, and whether the last ones succeeded."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from django.db.models import Count, Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from library.machine.broker import Queue
from library.models import UNFINISHED, Backup, Document, FaultyFile, Job, JobStatus, Preferences, Verification, Work
from library.services.backups import archive, room
from library.services.base import health, jobs

RETRY_AFTER = timedelta(hours=1)
# The first backup waits for the first filing and training to end, but no longer than this.
FIRST_BACKUP_AFTER = timedelta(minutes=1)
FIRST_BACKUP_BY = timedelta(hours=1)


@dataclass(frozen=True)
class Standing:
    backup: Backup | None  # the last one that is still there
    backups_are_gone: bool  # some were made, and none is left
    backup_days: int
    backup_failure: str  # why the last attempt failed, if none has succeeded since
    verification: Verification | None
    verification_failure: str
    faults: dict[str, int]

    @property
    def backup_is_late(self) -> bool:
        """With a day's grace. Without a schedule, a week is long enough to be worth a word."""
        return not self.backup or _is_older(self.backup.created_at, (self.backup_days or 6) + 1)

    @property
    def lost(self) -> int:
        return self.faults.get("missing", 0) + self.faults.get("damaged", 0)


def standing() -> Standing:
    backup, verification = next(present_backups(), None), Verification.objects.order_by("id").last()
    return Standing(
        backup,
        backup is None and Backup.objects.exists(),
        Preferences.current().backup_days,
        _backup_failure(),
        verification,
        _failure("verify", verification),
        dict(FaultyFile.objects.values_list("fault").annotate(Count("name"))),
    )


def warnings() -> list[str]:
    """What is wrong with the scheduled backups, in sentences that anybody may read."""
    if not (failure := Preferences.current().backup_days and _backup_failure()):
        return []
    return [
        _(failure) if failure == room.TOO_LITTLE else _("The last backup failed. The Backups page gives the cause.")
    ]


def present_backups(**conditions: bool) -> Iterator[Backup]:
    """Newest first. A machine that may lack their folder relies on what the backup worker last saw."""
    has_folder = cache(lambda: not health.runs_only_elsewhere(Queue.TRAINING))
    for backup in _held().filter(**conditions):
        if archive.is_there(Path(backup.path)) or not (backup.gone or has_folder()):
            yield backup


def look_for_backups() -> None:
    """For the worker that makes backups: note which of them have gone."""
    for backup in _held():
        if (gone := not archive.is_there(Path(backup.path))) != backup.gone:
            Backup.objects.filter(pk=backup.pk).update(gone=gone)


def _held() -> QuerySet[Backup]:
    """Of the backups that were written to one name, only the last can still be there."""
    last_of_each_name = Backup.objects.values("path").annotate(last=Max("id")).values("last")
    return Backup.objects.filter(removed=False, pk__in=last_of_each_name).order_by("-id")


def _backup_failure() -> str:
    """Why the last scheduled backup failed. A later backup by the command, perhaps to another disk, does not count."""
    return _failure("backup", Backup.objects.filter(rotated=True).order_by("id").last())


def _failure(kind: str, success: Backup | Verification | None) -> str:
    job = Job.objects.filter(status=JobStatus.FAILED, kind=kind).order_by("id").last()
    return job.error if job and not (success and success.created_at > job.created_at) else ""


def request_what_is_due() -> None:
    """Run by the schedule. An empty library gets no backup, which could displace those of a full one."""
    first = Document.objects.order_by("id").values_list("created_at", flat=True).first()
    if first is None:
        return
    chosen = Preferences.current()
    backed_up = next((backup.created_at for backup in present_backups(rotated=True)), None)
    verified = Verification.objects.order_by("id").values_list("created_at", flat=True).last()
    for kind, days, last in (
        ("backup", 0 if _is_settling_in(first) else chosen.backup_days, backed_up),
        ("verify", chosen.verify_days, verified or first),
    ):
        if days and (last is None or _is_older(last, days)) and not _was_just_tried(kind):
            jobs.submit(kind, {})


def _is_settling_in(first_document: datetime) -> bool:
    age = timezone.now() - first_document
    if age >= FIRST_BACKUP_BY or Backup.objects.filter(rotated=True).exists():
        return False
    return age < FIRST_BACKUP_AFTER or Work.objects.exists() or Job.objects.filter(status__in=UNFINISHED).exists()


def _is_older(moment: datetime, days: int) -> bool:
    return moment <= timezone.now() - timedelta(days=days)


def _was_just_tried(kind: str) -> bool:
    tried = Job.objects.filter(kind=kind)
    given_up = tried.filter(status__in=(JobStatus.FAILED, JobStatus.CANCELLED))
    return (
        tried.filter(status__in=UNFINISHED) | given_up.filter(finished_at__gt=timezone.now() - RETRY_AFTER)
    ).exists()
