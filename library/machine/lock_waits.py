"""How long a process waits for a lock of the database, of any kind. Its holder may be paused, and never let go."""

from typing import Any

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper

from library.machine.waits import scaled

USUAL_SECONDS = 30
WEB_SECONDS = 10
# Others queue behind whoever waits for an exclusive lock, so that one gives up before a request does.
EXCLUSIVE_SECONDS = 8
SCHEDULE_SECONDS = 2  # its other duties wait meanwhile
# The locks of a machine that lost its power or network go after two minutes, and not after the system's two hours.
_NOTICE_LOST_MACHINES = "SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6"
_NO_COMPILING = "SET jit = off"  # in a large library it begins, and takes longer than any of our queries

_seconds = USUAL_SECONDS


def limit_to(seconds: int) -> None:
    """For the whole process. Call it before starting threads."""
    global _seconds
    _seconds = seconds
    connection.close()


def statement() -> str:
    """Makes a connection keep to this process's limit. A pooler would refuse the same as an option at connecting."""
    return f"SET lock_timeout = '{scaled(_seconds)}s'"


def on_connecting(connection: BaseDatabaseWrapper, **_signal: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"{statement()}; {_NOTICE_LOST_MACHINES}; {_NO_COMPILING}")


def for_exclusive_lock() -> str:
    return f"{scaled(min(_seconds, EXCLUSIVE_SECONDS))}s"
