"""The small duties that the schedule asks for every few seconds. Each is quick, or only queues a job."""

import logging
from collections.abc import Callable

from library.machine import logs
from library.services.accounts import logins
from library.services.backups import backup_schedule
from library.services.base import submissions
from library.services.base.errors import OUTAGES
from library.services.documents import document_counts, embargoes, unknown_headings
from library.services.files import originals
from library.services.harvesting import repositories
from library.services.intake import imports, watch
from library.services.promise import model_versions, tightening
from library.services.proposals import grouping
from library.services.review import review_desk
from library.services.topics import decimal_classes
from library.services.training import model_replacement, retraining

logger = logging.getLogger(__name__)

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
    review_desk.drop_old_holds,
    logins.drop_what_has_expired,
    submissions.drop_old_submissions,
    backup_schedule.request_what_is_due,
]


def tick() -> None:
    for duty in DUTIES:
        try:
            duty()
        except OUTAGES as outage:
            logger.warning("The duty %s has to wait: %s", duty.__name__, logs.describe(outage))
        except Exception:
            logger.exception("The duty %s failed.", duty.__name__)
