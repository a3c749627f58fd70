"""Changing the library's settings."""

from django.db import transaction
from django.forms import model_to_dict

from library.models import Action, Preferences
from library.services.base import audit, locks
from library.services.promise import model_versions


@transaction.atomic
def change(*, target_precision: float | None = None, **others: object) -> Preferences:
    locks.take(locks.Lock.MODELS)
    before = model_to_dict(Preferences.current())
    Preferences.objects.update_or_create(pk=1, defaults=others)
    if target_precision is not None:
        model_versions.set_target(target_precision)
    current = Preferences.current()
    if changes := audit.differences(before, model_to_dict(current)):
        audit.record(Action.SETTINGS, **changes)
    return current
