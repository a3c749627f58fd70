"""PostgreSQL advisory locks, held to the end of the transaction. Take them in the order listed here."""

from enum import IntEnum

from django.db import connection

# Sets Classmark's locks apart from those of other programs in the same database.
_NAMESPACE = 0x436C6D6B


class Lock(IntEnum):
    # Shared by whoever adds a reference to a stored file or copies them all; exclusive to remove one.
    FILES = 1
    # Shared by whoever gives a document topics; exclusive to merge or retire a topic.
    TOPICS_IN_USE = 2
    # Exclusive to create, rename or move a topic.
    TOPIC_NAMES = 3
    # Exclusive to add, activate or prune a model; shared by workers while they write its decisions.
    MODELS = 4
    # Exclusive to rebuild keyword profiles.
    PROFILES = 5


def share(lock: Lock) -> None:
    _call("pg_advisory_xact_lock_shared", lock)


def take(lock: Lock) -> None:
    _call("pg_advisory_xact_lock", lock)


def try_to_take(lock: Lock) -> bool:
    """For work that can wait: queueing for the lock would hold up everyone who comes after."""
    return bool(_call("pg_try_advisory_xact_lock", lock))


def claim_import(imported: int) -> bool:
    """Held until this process's connection ends, so it tells a command that is running from one that was killed."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s, %s)", [_NAMESPACE + 1, imported % 2**31])
        return bool(cursor.fetchone()[0])


def _call(function: str, lock: Lock) -> object:
    if not connection.in_atomic_block:
        raise RuntimeError("A lock outside a transaction would be released at once.")
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", [_NAMESPACE, int(lock)])
        return cursor.fetchone()[0]
