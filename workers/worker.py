"""One Celery worker: one process, for one queue."""

import logging
import os
import signal
import socket
import threading
import time
from typing import NoReturn

from celery.worker import WorkController

from library.machine.broker import Queue
from workers import heartbeat, tasks
from workers.tasks import activity

logger = logging.getLogger(__name__)

# Whoever waits for a page or for one upload comes first.
NICENESS = {Queue.UPLOADS: 0, Queue.FILING: 2, Queue.JOBS: 2, Queue.TRAINING: 5, Queue.KEYWORDS: 12}

# Only the end of a process returns all its memory. A worker that has worked, and then been idle for this many
# seconds, ends and is replaced. The one for uploads stays, with its models loaded.
RETIRE_AFTER = {Queue.TRAINING: 0, Queue.JOBS: 30, Queue.FILING: 60, Queue.KEYWORDS: 60}


def run(queue: Queue) -> None:
    def on_ready(_consumer: object) -> None:
        if queue == Queue.UPLOADS:
            tasks.attempt(tasks.warm_up)
        heartbeat.start(queue)
        os.nice(NICENESS[queue])
        tasks.drain(queue)  # its predecessor may have been killed at work that has no rows, such as a merge

    signal.signal(signal.SIGTERM, lambda *_: activity.stopping.set())
    threading.Thread(target=_end_between_steps, args=[queue], name="ending", daemon=True).start()
    WorkController(
        app=tasks.make_app(),
        hostname=f"{queue}-{os.getpid()}@{socket.gethostname()}",
        queues=[queue.value],
        pool_cls="solo",
        concurrency=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        ready_callback=on_ready,
    ).start()
    logger.warning("The broker cannot be reached; trying again.")
    os._exit(1)


def _end_between_steps(queue: Queue) -> NoReturn:
    while not activity.stopping.wait(1):
        if _is_spent(queue):
            break
    with activity.working:
        os._exit(0)


def _is_spent(queue: Queue) -> bool:
    if queue not in RETIRE_AFTER or activity.last_worked_at is None or activity.working.locked():
        return False
    return time.monotonic() - activity.last_worked_at >= RETIRE_AFTER[queue]
