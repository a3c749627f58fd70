"""When backups and verifications are due, and how they stand."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count
from django.utils import timezone

from library.models import UNFINISHED, Backup, Document, FaultyFile, Job, JobStatus, Preferences, Verification
from library.services import jobs

RETRY_AFTER = timedelta(hours=1)


@dataclass(frozen=True)
class Standing:
    backup: Backup | None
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
    backup, verification = Backup.objects.order_by("id").last(), Verification.objects.order_by("id").last()
    return Standing(
        backup,
        Preferences.current().backup_days,
        _failure("backup", backup),
        verification,
        _failure("verify", verification),
        dict(FaultyFile.objects.values_list("fault").annotate(Count("name"))),
    )


def _failure(kind: str, success: Backup | Verification | None) -> str:
    job = Job.objects.filter(status=JobStatus.FAILED, kind=kind).order_by("id").last()
    return job.error if job and not (success and success.created_at > job.created_at) else ""


def request_what_is_due() -> None:
    """A duty. An empty library is left alone, so that it can never push a full one's backups out."""
    first = Document.objects.order_by("id").values_list("created_at", flat=True).first()
    if first is None:
        return
    chosen = Preferences.current()
    backed_up = Backup.objects.filter(rotated=True).order_by("id").values_list("created_at", flat=True).last()
    verified = Verification.objects.order_by("id").values_list("created_at", flat=True).last()
    for kind, days, last in (
        ("backup", chosen.backup_days, backed_up),
        ("verify", chosen.verify_days, verified or first),
    ):
        if days and (last is None or _is_older(last, days)) and not _was_just_tried(kind):
            jobs.submit(kind, {})


def _is_older(moment: datetime, days: int) -> bool:
    return moment <= timezone.now() - timedelta(days=days)


def _was_just_tried(kind: str) -> bool:
    tried = Job.objects.filter(kind=kind)
    given_up = tried.filter(status__in=(JobStatus.FAILED, JobStatus.CANCELLED))
    return (
        tried.filter(status__in=UNFINISHED) | given_up.filter(finished_at__gt=timezone.now() - RETRY_AFTER)
    ).exists()
