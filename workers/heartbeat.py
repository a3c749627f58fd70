"""The thread by which a worker, or the schedule, shows that it is alive."""

import selectors
import threading
import time
from typing import NoReturn

from django.db import connection

from library.services.base import health

_SECONDS_BETWEEN_TRIES = 1


def start(role: str) -> None:
    def keep_beating() -> NoReturn:
        while True:
            health.beat(role)
            if connection.connection:
                # The socket stirs only if the database has gone. The next beat then finds that out at once.
                with selectors.DefaultSelector() as selector:
                    selector.register(connection.connection, selectors.EVENT_READ)
                    selector.select(health.SECONDS_BETWEEN_BEATS)
            else:
                time.sleep(_SECONDS_BETWEEN_TRIES)

    threading.Thread(target=keep_beating, name="heartbeat", daemon=True).start()
