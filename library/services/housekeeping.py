"""The small duties of the schedule. Each is quick, or only queues a job, and reads nothing that grows with the library.

They are done every few seconds while the library changes, and ever more seldom once it stands still.
"""

import logging
import math
import time
from collections.abc import Callable

from django.db import connection

from library.machine import logs
from library.services import pruning
from library.services.accounts import logins
from library.services.backups import backup_schedule
from library.services.base import submissions
from library.services.base.errors import OUTAGES
from library.services.documents import census_changes, document_counts, embargoes, unknown_headings
from library.services.files import originals
from library.services.harvesting import repositories
from library.services.intake import imports, watch
from library.services.promise import model_versions, tightening
from library.services.proposals import grouping
from library.services.review import review_desk
from library.services.topics import decimal_classes
from library.services.training import model_replacement, retraining

logger = logging.getLogger(__name__)
LONGEST_REST = 60  # seconds. Whatever falls due by the clock alone is at most this late

DUTIES: list[Callable[[], object]] = [
    imports.finish_imports,
    unknown_headings.settle_what_is_due,
    decimal_classes.arrange_what_is_due,
    watch.look,
    repositories.request_what_is_due,
    tightening.watch,
    model_versions.follow_hierarchies,
    model_replacement.request_what_is_due,
    retraining.request_what_is_due,
    grouping.drop_what_is_outdated,
    grouping.request_what_is_due,
    model_versions.prune,
    originals.discard_unused,
    embargoes.note_lifted,
    document_counts.fold,
    census_changes.prune,
    review_desk.drop_old_holds,
    logins.drop_what_has_expired,
    submissions.drop_old_submissions,
    backup_schedule.request_what_is_due,
    pruning.prune_what_is_due,
]


class Housekeeper:
    def __init__(self) -> None:
        self._seen = ""
        self._changed_at = self._ticked_at = -math.inf

    def look(self) -> None:
        """Call it every few seconds."""
        transactions, now = _transactions(), time.monotonic()
        if transactions != self._seen:
            self._seen, self._changed_at = transactions, now
        if now - self._ticked_at >= min((now - self._changed_at) / 3, LONGEST_REST):
            self._ticked_at = now
            tick()
        else:
            _do(watch.look)  # a folder changes unknown to the database


def _transactions() -> str:
    """It differs once anybody has written anything."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_current_snapshot()::text")
        return str(cursor.fetchone()[0])


def tick() -> None:
    for duty in DUTIES:
        _do(duty)


def _do(duty: Callable[[], object]) -> None:
    try:
        duty()
    except OUTAGES as outage:
        logger.warning("The duty %s has to wait: %s", duty.__name__, logs.describe(outage))
    except Exception:
        logger.exception("The duty %s failed.", duty.__name__)
