"""The schedule: housekeeping, and the sweep that finds what a lost message or a dead worker left behind."""

import threading
import time
from collections.abc import Callable
from typing import NoReturn

from library.machine import broker, lock_waits
from library.services.base import health
from library.services.base.waiting_work import Lookout
from workers import heartbeat, tasks

SECONDS_BETWEEN_TICKS = 5
# Every worker is woken this often, with work or without: that for backups then notes which of them are still there.
SECONDS_BETWEEN_CALLS = 600


def run() -> NoReturn:
    from library.services.housekeeping import Housekeeper  # it loads most services, which only this process needs

    lock_waits.limit_to(lock_waits.SCHEDULE_SECONDS)
    heartbeat.start(health.SCHEDULE)
    # In a thread of its own, so that a slow duty never holds it up.
    threading.Thread(target=_repeat, args=[_Sweep()], name="sweep", daemon=True).start()
    _repeat(Housekeeper().look)


class _Sweep:
    def __init__(self) -> None:
        self._lookout, self._call_at = Lookout(), time.monotonic() + SECONDS_BETWEEN_CALLS

    def __call__(self) -> None:
        queues = self._lookout.queues_with_work()
        if time.monotonic() >= self._call_at:
            queues, self._call_at = set(broker.Queue), time.monotonic() + SECONDS_BETWEEN_CALLS
        for queue in queues:
            broker.wake(queue)


def _repeat(step: Callable[[], None]) -> NoReturn:
    while True:
        tasks.attempt(step)
        time.sleep(SECONDS_BETWEEN_TICKS)
