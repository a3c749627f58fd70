"""The small duties that the schedule asks for every few seconds. Each is quick, or only queues a job."""

import logging
from collections.abc import Callable

from library.services import (
    custody,
    imports,
    logins,
    model_replacement,
    model_versions,
    originals,
    profiles,
    retraining,
    review,
    submissions,
    tallies,
    tightening,
    watch,
)
from library.services.errors import OUTAGES
from library.site import logs

logger = logging.getLogger(__name__)

DUTIES: list[Callable[[], object]] = [
    imports.finish_imports,
    watch.look,
    tightening.watch,
    model_replacement.request_what_is_due,
    retraining.request_what_is_due,
    profiles.request_what_is_due,
    model_versions.prune,
    originals.discard_unused,
    tallies.fold,
    review.drop_old_holds,
    logins.drop_what_has_expired,
    submissions.drop_old_submissions,
    custody.request_what_is_due,
]


def tick() -> None:
    for duty in DUTIES:
        try:
            duty()
        except OUTAGES as outage:
            logger.warning("The duty %s has to wait: %s", duty.__name__, logs.describe(outage))
        except Exception:
            logger.exception("The duty %s failed.", duty.__name__)
