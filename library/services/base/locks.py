"""PostgreSQL advisory locks, held to the end of the transaction. Take them in the order listed here.

No wait is endless: see `machine/lock_waits.py`. One that runs out raises an error that `outages.is_busy` knows.
"""

from enum import IntEnum
from typing import Any

import psycopg
from django.db import connection

from library.machine import lock_waits

# Sets Classmark's locks apart from those of other programs in the same database.
_NAMESPACE = 0x436C6D6B
_IMPORTS = _NAMESPACE + 1
_JOBS = _NAMESPACE + 2
BACKUP_APPLICATION = "classmark backup"  # how the connection of a backup names itself


class Lock(IntEnum):
    # Shared by whoever adds a reference to a stored file or copies them all; exclusive to remove one.
    FILES = 1
    # Shared by whoever gives a document topics; exclusive to merge or retire a topic.
    TOPICS_IN_USE = 2
    # Exclusive to create, rename or move a topic.
    TOPIC_NAMES = 3
    # Exclusive to add, activate or prune a model; shared by workers while they write its decisions.
    MODELS = 4
    # Exclusive to change the stored counts. The trigger that counts a moved topic's documents takes it by this number.
    COUNTS = 6
    # Exclusive to bar a word or allow it again; shared by whoever writes keywords that were found.
    BARRED_WORDS = 17
    # Exclusive to merge segments of the search index. Nobody waits for it.
    SEARCH_MERGE = 18
    # Shared by whoever changes a public document; exclusive to turn the catalogue on. Triggers take it by this number.
    PUBLISHING = 19


def share(lock: Lock) -> None:
    _call("pg_advisory_xact_lock_shared", lock)


def take(lock: Lock) -> None:
    """Wait for the lock. An exclusive one shortens the transaction's later waits too, as others queue behind it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT set_config('lock_timeout', %s, true)", [lock_waits.for_exclusive_lock()])
    _call("pg_advisory_xact_lock", lock)


def try_to_take(lock: Lock) -> bool:
    """Take the lock only if it is free. Waiting for it would block everyone who asks after us."""
    return bool(_call("pg_try_advisory_xact_lock", lock))


def share_until_closed(lock: Lock, own: psycopg.Connection[Any]) -> None:
    """Hold a shared lock until the given connection closes, for work that outlasts a transaction."""
    own.execute(lock_waits.statement())
    own.execute("SELECT pg_advisory_lock_shared(%s, %s)", [_NAMESPACE, int(lock)])


def holders(lock: Lock, *, ignoring: str) -> set[str]:
    """The transactions that hold it now, apart from those of the application named in `ignoring`."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT virtualtransaction FROM pg_locks JOIN pg_stat_activity USING (pid) "
            "WHERE locktype = 'advisory' AND (classid, objid) = (%s, %s) AND datname = current_database() "
            "AND application_name <> %s AND pid <> pg_backend_pid()",
            [_NAMESPACE, int(lock), ignoring],
        )
        return {row[0] for row in cursor.fetchall()}


def claim_import(imported: int) -> bool:
    """Held until this process's connection ends, so it tells a command that is running from one that was killed."""
    return _claim(_IMPORTS, imported)


def claim_job(job: int) -> None:
    """Mark a job as a running command's, so that no worker takes it while the command is paused."""
    _claim(_JOBS, job)


def jobs_claimed_by_others() -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT objid::bigint FROM pg_locks JOIN pg_database ON pg_database.oid = database "
            "WHERE locktype = 'advisory' AND classid = %s AND datname = current_database() AND pid <> pg_backend_pid()",
            [_JOBS],
        )
        return [job for (job,) in cursor.fetchall()]


def _claim(namespace: int, number: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s, %s)", [namespace, number % 2**31])
        return bool(cursor.fetchone()[0])


def _call(function: str, lock: Lock) -> object:
    if not connection.in_atomic_block:
        raise RuntimeError("A lock outside a transaction would be released at once.")
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", [_NAMESPACE, int(lock)])
        return cursor.fetchone()[0]
