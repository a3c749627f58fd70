"""Kombu's transport for PostgreSQL, without its changes to the schema. `broker.install` makes the queues, once.

Kombu creates a queue whenever it is named, and drops and makes a trigger whenever a worker starts. Both wait for
`pg_dump`, and every message then waits behind them.
"""

import selectors
from typing import Any

import orjson
from django.db import connection
from kombu.transport import pgmq
from pgmq.base import PGMQConfig

# pgmq takes the address apart and puts it together again, without `sslmode` and without quoting.
PGMQConfig.dsn = property(lambda config: config.conn_string)  # type: ignore[assignment,method-assign]


class Channel(pgmq.Channel):
    """It sends on Django's connection: there a statement commits at once, so a paused sender holds no lock."""

    def _new_queue(self, queue: str, **options: Any) -> None:
        pass

    def _maybe_enable_notify(self, queue: str, queue_name: str | None = None) -> None:
        self.connection._register_notify_queue(queue)

    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pgmq.send(%s::text, %s::jsonb), pg_notify(%s, '')",
                [queue, orjson.dumps(message).decode(), f"pgmq.q_{queue}.INSERT"],
            )

    def _size(self, queue: str) -> int:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT count(*) FROM pgmq.{connection.ops.quote_name(f'q_{queue}')}")
            return int(cursor.fetchone()[0])


class _Waiter(pgmq._NotifyWaiter):
    """It sleeps on the socket. psycopg wakes ten times a second, and an idle library would never rest."""

    def wait(self, timeout: float | None) -> bool:
        if super().wait(0):
            return True
        if self._conn:
            with selectors.DefaultSelector() as selector:
                selector.register(self._conn, selectors.EVENT_READ)
                selector.select(timeout)
        return bool(super().wait(0))


class Transport(pgmq.Transport):
    Channel = Channel

    def _get_notify_waiter(self) -> _Waiter:
        self._notify_waiter: _Waiter = self._notify_waiter or _Waiter(self._get_pgmq_client().config.dsn)
        return self._notify_waiter

    def drain_events(self, connection: Any, timeout: float | None = None, **options: Any) -> None:
        """Celery would have it back every two seconds, and read the queue each time, for chores that ours have not."""
        super().drain_events(connection, timeout=None)
