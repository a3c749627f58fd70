"""Pruning what would undo an old bulk edit. The rows of topics that still stand stay, since exports read them."""

from library.models import UNFINISHED, BulkEdit, BulkOutcome, Job
from library.services.base import retention
from library.services.bulk_edits import running
from library.services.bulk_edits.field_change import SET_FIELD


def expire() -> int:
    """End the time for undoing and going on."""
    old = BulkEdit.objects.filter(expired=False, started_at__lt=retention.cutoff())
    return retention.expire(old.exclude(job__status__in=UNFINISHED))


def prune_next() -> int:
    """Some rows of one edit. Call it once `expire` has nothing left: undoing an edit reads later ones' rows too."""
    due = BulkEdit.objects.filter(expired=True).exclude(documents="").exclude(job__finished_at__gte=retention.cutoff())
    edit = due.only("change").order_by("id").first()
    if edit is None or Job.objects.filter(kind=running.UNDO, status__in=UNFINISHED).exists():
        return 0
    outcomes = set(BulkOutcome).difference(() if edit.change["action"] == SET_FIELD else running.STANDING)
    if not retention.delete_some(edit.rows.filter(outcome__in=outcomes)):
        BulkEdit.objects.filter(pk=edit.pk).update(documents="")
    return 1
