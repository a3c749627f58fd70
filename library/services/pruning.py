"""Removing what would otherwise grow for ever, a bounded step at a time. Documents, labels and their history stay."""

import time
from collections.abc import Callable
from datetime import timedelta

from django.db.models import Max, Min, Q
from django.utils import timezone

from library.models import Backup, BulkEdit, Comparison, Import, Job, LabelChange, Repository, Scheme, Verification
from library.models.topics import TopicChange
from library.services.base import retention
from library.services.bulk_edits import old_edits
from library.services.intake import old_imports
from library.services.topics.tree_changes import latest_version

SECONDS_BETWEEN_ROUNDS = 3600
SECONDS_AT_ONCE = 1  # the schedule's other duties wait meanwhile
TOPIC_CHANGES_KEPT = 1000  # of each scheme. A process that is further behind reads the whole tree again
_due_at = 0.0


def prune_what_is_due() -> None:
    """A duty."""
    global _due_at
    give_way = time.monotonic() + SECONDS_AT_ONCE
    while _due_at <= time.monotonic() < give_way:
        if not prune_next():
            _due_at = time.monotonic() + SECONDS_BETWEEN_ROUNDS


def prune_next() -> bool:
    """False if nothing is left."""
    return any(step() for step in _STEPS)


def _jobs() -> int:
    """The last of each kind stays, since pages and duties go by how it ended; so do those that other records show."""
    last = Job.objects.values("kind", "arguments__scheme_id", "arguments__language").annotate(last=Max("id"))
    old = Job.objects.filter(finished_at__lt=retention.cutoff()).exclude(pk__in=last.values("last"))
    for holders, field in (
        (Import.objects.filter(finished_at=None), "job"),
        (Import.objects.all(), "undo_job"),
        *((model.objects.all(), "job") for model in (BulkEdit, Comparison, Repository)),
    ):
        old = old.exclude(pk__in=holders.filter(**{f"{field}__isnull": False}).values(field))
    return retention.delete_some(old)


def _records_of_backups() -> int:
    """Only of files that rotation removed, or that a later backup replaced."""
    last_of_each_name = Backup.objects.values("path").annotate(last=Max("id")).values("last")
    gone = Backup.objects.filter(Q(removed=True) | ~Q(pk__in=last_of_each_name), created_at__lt=retention.cutoff())
    return retention.delete_some(gone)


def _verifications() -> int:
    last = Verification.objects.order_by("-id").values("id")[:1]
    return retention.delete_some(Verification.objects.filter(created_at__lt=retention.cutoff()).exclude(pk__in=last))


def _label_changes() -> int:
    """They pile up while retraining is off or a model is held. Only the first and the last say when it is due."""
    own = LabelChange.objects.values("scheme", "language")
    old = LabelChange.objects.filter(created_at__lt=timezone.now() - timedelta(days=1))
    for end in (Min, Max):
        old = old.exclude(created_at__in=own.annotate(end=end("created_at")).values("end"))
    return retention.delete_some(old)


def _topic_changes() -> int:
    for scheme_id in Scheme.objects.values_list("pk", flat=True):
        old = TopicChange.objects.filter(
            scheme=scheme_id, number__lte=latest_version(scheme_id)[0] - TOPIC_CHANGES_KEPT
        )
        if deleted := retention.delete_some(old.order_by("number")):  # a gap in the log would go unnoticed
            return deleted
    return 0


_STEPS: list[Callable[[], int]] = [
    old_imports.expire,
    old_imports.prune_next,
    old_edits.expire,
    old_edits.prune_next,
    _jobs,
    _records_of_backups,
    _verifications,
    _label_changes,
    _topic_changes,
]
