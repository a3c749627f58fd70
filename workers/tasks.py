"""The Celery app and its tasks: one for each queue, which works until that queue has nothing left."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from celery import Celery
from django.db import close_old_connections, connection
from django.utils.module_loading import import_string

from library.machine import broker, logs
from library.machine.broker import Queue
from library.services.base import health
from library.services.base.errors import OUTAGES

logger = logging.getLogger(__name__)


def service(name: str, *arguments: object) -> Callable[[], Any]:
    """A call of a service that imports it only when made, so that each process loads only what it uses."""
    return lambda: import_string(f"library.services.{name}")(*arguments)


# Each step claims its own rows and returns how many it did.
STEPS = {
    Queue.UPLOADS: service("filing.filing_batches.file_next_batch", True),
    Queue.FILING: service("filing.filing_batches.file_next_batch", False),
    Queue.KEYWORDS: service("filing.after_filing.do_next_batch"),
    Queue.JOBS: service("base.jobs.run_next_job", Queue.JOBS),
    Queue.TRAINING: service("base.jobs.run_next_job", Queue.TRAINING),
}
warm_up = service("filing.warming.warm_up")


class Activity:
    """What this process is doing, so that it can be ended between two steps and never within one."""

    def __init__(self) -> None:
        self.working = threading.Lock()
        self.stopping = threading.Event()
        self.last_worked_at: float | None = None


activity = Activity()


def attempt(step: Callable[[], int | None]) -> int:
    """Take one step. A failure is only logged: the work is still in the database."""
    try:
        close_old_connections()
        return step() or 0
    except OUTAGES as outage:
        logger.warning("Work has to wait: %s", logs.describe(outage))
    except Exception:
        logger.exception("A step failed, and will be tried again.")
    connection.close()
    return 0


def drain(queue: Queue) -> None:
    started, total = time.monotonic(), 0
    with activity.working:
        while _may_work(queue) and (done := attempt(STEPS[queue])):
            if not total:
                broker.wake(queue)  # there may be work for another worker, which wakes the next in turn
            total += done
            activity.last_worked_at = time.monotonic()
        if total:
            noun = "job" if queue in (Queue.JOBS, Queue.TRAINING) else "document"
            logger.info("%d %s%s in %.1f s.", total, noun, "s" * (total != 1), time.monotonic() - started)
        elif queue == Queue.UPLOADS:
            attempt(warm_up)
        elif queue == Queue.TRAINING:
            attempt(
                service("backups.backup_schedule.look_for_backups")
            )  # no other process is sure to have their folder


def _may_work(queue: Queue) -> bool:
    # On a full disk every attempt would fail, and might count against its documents. A job may make room.
    if queue != Queue.JOBS and not health.has_room():
        logger.warning("Work has to wait: the disk is full.")
        return False
    return not activity.stopping.is_set()


def make_app() -> Celery:
    app = broker.celery_app(listening=True)
    app.conf.update(
        worker_enable_remote_control=False,  # PostgreSQL's transport does not support it
        worker_prefetch_multiplier=1,
        # A worker that loses the broker ends and is replaced, so one that has a heartbeat can be woken.
        broker_connection_retry=False,
        broker_connection_retry_on_startup=False,
    )
    for queue in Queue:
        _add_task(app, queue)
    return app


def _add_task(app: Celery, queue: Queue) -> None:
    @app.task(name=queue.task_name, shared=False)
    def task() -> None:
        drain(queue)
