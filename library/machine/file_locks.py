"""File locks. The system releases them when their holder dies, so none is ever stale."""

import errno
import fcntl
import math
import os
import time
from pathlib import Path
from typing import BinaryIO

# Enough to create the database, or to stop it.
USUAL_SECONDS = 60


def acquire(path: Path, *, shared: bool = False, seconds: float = USUAL_SECONDS) -> BinaryIO:
    """Lock `path` until the returned file is closed, also by every process that inherited it.

    Raises BlockingIOError if somebody else still holds the lock after `seconds`.
    """
    how = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if seconds == math.inf else fcntl.LOCK_NB)
    give_up = time.monotonic() + seconds
    file = os.fdopen(os.open(path, os.O_RDONLY | os.O_CREAT, 0o600), "rb")
    try:
        while not _try(file, how):
            if time.monotonic() >= give_up:
                cause = "Another Classmark process keeps it locked. If that one was paused, continue it or end it"
                raise BlockingIOError(errno.EAGAIN, cause, str(path))
            time.sleep(0.02)
    except BaseException:
        file.close()
        raise
    return file


def _try(file: BinaryIO, how: int) -> bool:
    try:
        fcntl.flock(file, how)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path, *, exclusively: bool = False) -> bool:
    try:
        acquire(path, shared=exclusively, seconds=0).close()
    except BlockingIOError:
        return True
    return False
