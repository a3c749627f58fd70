"""Waking the workers. A message only says that there is work; PostgreSQL's rows say which."""

import contextlib
import logging
import threading
import time
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import connection, transaction
from psycopg.conninfo import make_conninfo

if TYPE_CHECKING:
    from celery import Celery

logger = logging.getLogger(__name__)

# One message makes a worker do all the waiting work, so more messages in a queue would add nothing.
MAX_WAITING = 8
_PAUSE_AFTER_FAILURE_SECONDS = 2


class Queue(StrEnum):
    UPLOADS = "uploads"
    FILING = "filing"
    KEYWORDS = "keywords"
    JOBS = "jobs"
    TRAINING = "training"

    @property
    def task_name(self) -> str:
        return f"classmark.{self.value}"


def wake(queue: Queue) -> None:
    """Tell a queue's workers to look for work, once the current transaction has committed.

    Never fails: the work is in the database, where the periodic sweep finds it.
    """
    transaction.on_commit(lambda: _sender.send(queue))


def celery_app(*, listening: bool) -> "Celery":
    from celery import Celery

    # Celery's support for Django would put the working directory first on the import path, for good.
    Celery.builtin_fixups = set()
    return Celery("classmark", set_as_current=listening, changes=_celery_settings(listening))


def _celery_settings(listening: bool) -> dict[str, Any]:
    # A message that is delivered twice does no harm, so one that a dead worker took comes back soon.
    options: dict[str, Any] = {"visibility_timeout": 10}
    if _in_postgres():
        options |= {
            "conn_string": _database_address(),
            "init_extension": False,
            "pool_size": 2,
            "pool_timeout": 2,
            # Long polling would hold a message back; NOTIFY delivers it at once.
            "use_notify": listening,
            "wait_time_seconds": 0,
            "polling_interval": 30,  # only for a message that a dead worker had taken
        }
    else:
        options |= {"global_keyprefix": "classmark:", "socket_connect_timeout": 2, "socket_timeout": 5}
    if not listening:
        options["max_retries"] = 0
    return {
        # Not `broker_url`: Celery would override that with the raw address in the environment.
        "broker_read_url": settings.BROKER_URL,
        "broker_write_url": settings.BROKER_URL,
        "broker_transport": "library.machine.pgmq_transport:Transport" if _in_postgres() else None,
        "broker_transport_options": options,
        "task_ignore_result": True,
    }


def is_installed() -> bool:
    if not _in_postgres():
        return True
    with connection.cursor() as cursor:
        tables = [f"pgmq.q_{queue}" for queue in Queue]
        cursor.execute("SELECT bool_and(to_regclass(name) IS NOT NULL) FROM unnest(%s::text[]) name", [tables])
        if not cursor.fetchone()[0]:
            return False
        cursor.execute("SELECT 1 FROM pgmq.notify_insert_throttle")
        return cursor.fetchone() is None


def install() -> None:
    """Create the message queues, if PostgreSQL carries them. Plain SQL: no extension, no superuser."""
    if not _in_postgres():
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('pgmq.meta')")
        if cursor.fetchone()[0] is None:
            from pgmq import install_pgmq_from_sql

            install_pgmq_from_sql(conn=connection.connection)
        cursor.execute(
            "SELECT pgmq.create(name) FROM unnest(%s::text[]) name"
            " WHERE name NOT IN (SELECT queue_name FROM pgmq.meta)",
            [[queue.value for queue in Queue]],
        )
        # Release 0.2.0 left a trigger on each queue. Without these rows it does nothing, and dropping it would wait.
        cursor.execute("DELETE FROM pgmq.notify_insert_throttle")


def disconnect() -> None:
    """Close this process's connection to the broker. Call it before forking."""
    _sender.close()


def _in_postgres() -> bool:
    return bool(settings.BROKER_URL == "pgmq://")


def _database_address() -> str:
    database = connection.settings_dict
    names = {"host": "HOST", "port": "PORT", "dbname": "NAME", "user": "USER", "password": "PASSWORD"}
    given = {keyword: database[name] for keyword, name in names.items() if database[name]}
    return make_conninfo(**given | database["OPTIONS"])


class _Sender:
    """One connection a process, shared by its threads."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._app: Celery | None = None
        self._connection: Any = None
        self._paused_until = 0.0

    def send(self, queue: Queue) -> None:
        with self._lock:
            # While the broker is down, uploads must not each wait for it to time out.
            if time.monotonic() < self._paused_until:
                return
            was_connected = self._connection is not None
            try:
                self._publish(queue)
            except Exception as error:
                self.close()
                if was_connected:  # perhaps only the connection was old
                    self.send(queue)
                    return
                self._paused_until = time.monotonic() + _PAUSE_AFTER_FAILURE_SECONDS
                cause = str(error).partition("\n")[0]  # safe to log: messages hold no document's text
                logger.warning("The broker cannot be reached (%s); work will wait.", cause)

    def close(self) -> None:
        with self._lock, contextlib.suppress(Exception):
            closing, self._connection = self._connection, None
            if closing is not None:
                closing.release()

    def _publish(self, queue: Queue) -> None:
        if self._app is None:
            self._app = celery_app(listening=False)
        if self._connection is None:
            self._connection = self._app.connection_for_write()
        # Not `passive`: that asks Redis for the queue without our prefix, and never finds it.
        if self._connection.default_channel.queue_declare(queue.value).message_count >= MAX_WAITING:
            return
        self._app.send_task(
            queue.task_name,
            queue=queue.value,
            connection=self._connection,
            declare=[],
            retry=False,
            ignore_result=True,
        )


_sender = _Sender()
