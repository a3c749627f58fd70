"""Changing the library's settings."""

from django.db import transaction

from library.models import Preferences
from library.services import locks, model_versions


@transaction.atomic
def change(*, target_precision: float | None = None, **others: object) -> Preferences:
    locks.take(locks.Lock.MODELS)
    Preferences.objects.update_or_create(pk=1, defaults=others)
    if target_precision is not None:
        model_versions.set_target(target_precision)
    return Preferences.current()
