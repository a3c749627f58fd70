"""The schedule: housekeeping, and the sweep that finds what a lost message or a dead worker left behind."""

import time
from functools import partial
from typing import NoReturn

from library.services import health
from library.site import broker
from workers import heartbeat, tasks

SECONDS_BETWEEN_TICKS = 5


def run() -> NoReturn:
    heartbeat.start(health.SCHEDULE)
    while True:
        for queue in broker.Queue:
            tasks.attempt(partial(broker.wake, queue))
        tasks.attempt(tasks.service("housekeeping.tick"))
        time.sleep(SECONDS_BETWEEN_TICKS)
