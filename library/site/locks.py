"""File locks. The system releases them when their holder dies, so none is ever stale."""

import fcntl
import os
from pathlib import Path
from typing import BinaryIO


def acquire(path: Path, *, shared: bool = False, wait: bool = True) -> BinaryIO:
    """Lock `path` until the returned file is closed, also by every process that inherited it.

    Without `wait`, raises BlockingIOError if somebody else holds the lock.
    """
    file = os.fdopen(os.open(path, os.O_RDONLY | os.O_CREAT, 0o600), "rb")
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
    except BaseException:
        file.close()
        raise
    return file


def is_held(path: Path, *, exclusively: bool = False) -> bool:
    try:
        acquire(path, shared=exclusively, wait=False).close()
    except BlockingIOError:
        return True
    return False
