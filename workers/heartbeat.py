"""The thread by which a worker, or the schedule, shows that it is alive."""

import threading
import time
from typing import NoReturn

from library.services.base import health


def start(role: str) -> None:
    def keep_beating() -> NoReturn:
        while True:
            health.beat(role)
            time.sleep(health.SECONDS_BETWEEN_BEATS)

    threading.Thread(target=keep_beating, name="heartbeat", daemon=True).start()
