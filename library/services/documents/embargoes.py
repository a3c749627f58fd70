"""Noting that embargoes have lifted."""

from datetime import date
from functools import cache

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from library.models import Document, locked

_AT_ONCE = 1000


def note_lifted() -> None:
    """An embargo lifts by its date alone. This marks the document as changed, so that harvesters fetch it again."""
    _note_lifted_by(timezone.localdate())


@cache  # once a day in a process
def _note_lifted_by(today: date) -> None:
    lifted = Document.objects.filter(embargo_until__lte=today, changed_at__date__lt=F("embargo_until"))
    ids = list(lifted.values_list("pk", flat=True))
    for start in range(0, len(ids), _AT_ONCE):
        with transaction.atomic():
            held = locked(
                Document.objects.filter(pk__in_array=ids[start : start + _AT_ONCE]).values_list("pk", flat=True)
            )
            Document.objects.filter(pk__in_array=held).update(changed_at=Now())
