"""The schedule: housekeeping, and the sweep that finds what a lost message or a dead worker left behind."""

import threading
import time
from collections.abc import Callable
from typing import NoReturn

from library.machine import broker, lock_waits
from library.services.base import health
from workers import heartbeat, tasks

SECONDS_BETWEEN_TICKS = 5


def run() -> NoReturn:
    lock_waits.limit_to(lock_waits.SCHEDULE_SECONDS)
    heartbeat.start(health.SCHEDULE)
    # In a thread of its own, so that a slow duty never holds it up.
    threading.Thread(target=_repeat, args=[_sweep], name="sweep", daemon=True).start()
    _repeat(tasks.service("housekeeping.tick"))


def _sweep() -> None:
    for queue in broker.Queue:
        broker.wake(queue)


def _repeat(step: Callable[[], None]) -> NoReturn:
    while True:
        tasks.attempt(step)
        time.sleep(SECONDS_BETWEEN_TICKS)
