import shutil
from types import SimpleNamespace

import pytest
from django.db import connections

from library.services.base import health
from tests.service import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def alive(monkeypatch):
    """A connection that has beaten, for each role."""
    beating = {role: connections.create_connection("default") for role in health.ROLES}
    for role, connection in beating.items():
        with monkeypatch.context() as patch:
            patch.setattr(health, "connection", connection)
            health.beat(role)
    yield beating
    for connection in beating.values():
        connection.close()


def test_with_every_role_alive_healthz_is_ok_without_a_login(alive, client):
    reply = client.get("/healthz")
    assert (reply.status_code, reply.json()["status"]) == (200, "ok")
    assert health.check().problems == []


def test_a_worker_that_is_gone_is_named(alive, client):
    alive["training"].close()
    wait_for(lambda: not health.check().ok, "the server to notice")
    reply = client.get("/healthz")
    assert (reply.status_code, reply.json()["workers"]["training"]) == (503, 0)
    assert health.check().problems == ["No worker is running for: training."]


def test_a_worker_that_is_connected_but_silent_does_not_count(alive, monkeypatch):
    monkeypatch.setattr(health, "SILENT_SECONDS", 0)
    assert not any(health.check().workers.values())


def test_a_full_disk_is_a_problem(alive, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert not health.check().ok
    assert "disk is full" in health.check().problems[0]
