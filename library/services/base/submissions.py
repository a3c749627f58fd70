"""Carrying out a request once, however often it is sent, and keeping its outcome for a short while."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db.models.functions import Now
from django.utils.translation import gettext as _

from library.models import Submission
from library.services.base.errors import LibraryError

REMEMBERED = timedelta(hours=1)
WAIT_SECONDS = 5  # for the first sending to end


def once(key: str, carry_out: Callable[[], Any]) -> Any:
    """The outcome of the first call with this key, as JSON data. One that raises, or gives None, does not count."""
    give_up = time.monotonic() + WAIT_SECONDS
    while True:
        submission, is_first = Submission.objects.get_or_create(key=key, defaults={"until": Now() + REMEMBERED})
        if is_first:
            break
        if submission.outcome is not None:
            return submission.outcome
        if time.monotonic() > give_up:
            raise LibraryError(_("This was already sent, and has not ended yet. Reload the page in a moment."))
        time.sleep(0.1)
    outcome = None
    try:
        outcome = carry_out()
    finally:
        if outcome is None:
            forget(key)
        else:
            keep(key, outcome)
    return outcome


def keep(key: str, outcome: Any, life: timedelta = REMEMBERED) -> None:
    Submission.objects.update_or_create(key=key, defaults={"outcome": outcome, "until": Now() + life})


def kept(key: str) -> Any:
    return Submission.objects.filter(key=key, until__gt=Now()).values_list("outcome", flat=True).first()


def forget(key: str) -> None:
    Submission.objects.filter(key=key).delete()


def drop_old_submissions() -> None:
    Submission.objects.filter(until__lte=Now()).delete()
