"""Changing the library's settings."""

from typing import Any

from django.db import transaction
from django.forms import model_to_dict

from library.models import MAIN, Action, Preferences, Scheme
from library.services.base import audit, locks
from library.services.promise import model_versions


@transaction.atomic
def change(*, target_precision: float | None = None, scheme_id: int = MAIN, **others: object) -> Preferences:
    """The target is that of one scheme. The other settings hold for all."""
    locks.take(locks.Lock.MODELS)
    scheme, before = Scheme.objects.get(pk=scheme_id), _values(scheme_id)
    Preferences.objects.update_or_create(pk=1, defaults=others)
    if target_precision is not None:
        model_versions.set_target(target_precision, scheme_id)
    if changes := audit.differences(before, _values(scheme_id)):
        audit.record(Action.SETTINGS, "" if scheme.is_main else scheme.name, **changes)
    return Preferences.current()


def _values(scheme_id: int) -> dict[str, Any]:
    target = Scheme.objects.get(pk=scheme_id).target_precision
    return {"target_precision": target, **model_to_dict(Preferences.current())}
