import threading

import psycopg
import pytest
from django.db import connection

from library.machine import broker, pgmq_transport

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def waiter():
    made = pgmq_transport._Waiter(broker._database_address())
    made.register("uploads")
    yield made
    made.close()


def notify():
    with psycopg.connect(broker._database_address(), autocommit=True) as other:
        other.execute("SELECT pg_notify('pgmq.q_uploads.INSERT', '')")


def test_a_sleeping_worker_is_woken_once_by_a_message(waiter):
    later = threading.Timer(0.2, notify)
    later.start()
    assert waiter.wait(60)
    later.join()
    assert not waiter.wait(0.05)


def test_a_worker_whose_connection_was_cut_listens_again(waiter):
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 10000)", [waiter._conn.info.backend_pid])
    assert not waiter.wait(0.05)
    assert not waiter.wait(0.05)
    notify()
    assert waiter.wait(60)
