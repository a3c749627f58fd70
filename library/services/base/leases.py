"""Leases: short, so that a dead worker's rows are soon free, and renewed for as long as the work takes."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, connection

from library.machine.waits import scaled

LEASE = timedelta(seconds=scaled(30))
logger = logging.getLogger(__name__)


@contextmanager
def renewing(renew: Callable[[], object]) -> Iterator[None]:
    """Call `renew` from another thread, several times a lease, until the block ends."""
    finished = threading.Event()

    def keep() -> None:
        while not finished.wait(LEASE.total_seconds() / 5):
            try:
                renew()
            except Error as error:
                logger.warning("A lease could not be renewed: %s", type(error).__name__)
            finally:
                connection.close()

    threading.Thread(target=keep, name="lease", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
