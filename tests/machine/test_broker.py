import pytest
from django.db import connection, transaction

from library.machine import broker
from library.machine.broker import Queue

pytestmark = pytest.mark.django_db(transaction=True)


def waiting(queue):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT message->'headers'->>'task' FROM pgmq.q_{queue}")
        return [task for (task,) in cursor.fetchall()]


@pytest.fixture(autouse=True)
def _fresh_broker(transactional_db, monkeypatch):
    monkeypatch.setattr(broker, "_sender", broker._Sender())
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM pgmq.q_filing")
    yield
    broker.disconnect()


def test_the_message_is_sent_only_after_the_commit():
    with transaction.atomic():
        broker.wake(Queue.FILING)
        assert waiting(Queue.FILING) == []
    assert waiting(Queue.FILING) == ["classmark.filing"]


def test_messages_do_not_pile_up_while_no_worker_takes_them():
    for _ in range(3 * broker.MAX_WAITING):
        broker.wake(Queue.FILING)
    assert len(waiting(Queue.FILING)) == broker.MAX_WAITING


def test_a_connection_that_the_server_dropped_is_replaced():
    broker.wake(Queue.FILING)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
            " AND backend_type = 'client backend'"
        )
    broker.wake(Queue.FILING)
    assert len(waiting(Queue.FILING)) == 2


def test_a_broker_that_is_down_is_logged_and_fails_nothing(settings, tmp_path, caplog):
    settings.BROKER_URL = f"redis+socket://{tmp_path}/absent.sock"
    broker.wake(Queue.FILING)
    assert "The broker cannot be reached" in caplog.text
