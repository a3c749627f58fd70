"""How long the records of past work are kept."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

DAYS = 90  # for finished jobs, and for undoing an import or a bulk edit
BATCH = 5000  # rows that one step of pruning removes at most


def cutoff() -> datetime:
    return timezone.now() - timedelta(days=DAYS)


@transaction.atomic
def expire(idle: QuerySet[Any]) -> int:
    """Mark some imports or edits. They are asked for again under their locks, as an undoing may just have begun."""
    held = idle.select_for_update(no_key=True, skip_locked=True, of=["self"]).values_list("pk", flat=True)
    return idle.filter(pk__in_array=list(held[:BATCH])).update(expired=True)


def delete_some(rows: QuerySet[Any]) -> int:
    ids = list(rows.values_list("pk", flat=True)[:BATCH])
    return rows.model.objects.filter(pk__in_array=ids).only("id").delete()[0] if ids else 0
