import os
import time

import pytest

from library.machine import broker
from library.machine.broker import Queue
from library.services.base import health
from workers import processes, tasks, worker

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def batches(monkeypatch):
    """What the filing queue's steps will return or raise. What is left in it was never asked for."""
    remaining = []

    def step():
        if isinstance(result := remaining.pop(0), Exception):
            raise result
        return result

    monkeypatch.setitem(tasks.STEPS, Queue.FILING, step)
    monkeypatch.setattr(tasks, "activity", tasks.Activity())
    monkeypatch.setattr(worker, "activity", tasks.activity)
    return remaining


def test_a_task_works_until_nothing_is_left_and_wakes_one_more_worker(batches, monkeypatch):
    woken = []
    monkeypatch.setattr(broker, "wake", woken.append)
    batches += [500, 500, 3, 0, "later"]
    tasks.drain(Queue.FILING)
    assert (batches, woken) == (["later"], [Queue.FILING])


def test_a_step_that_fails_ends_the_task_but_not_the_worker(batches, caplog):
    batches += [KeyError("x"), "later"]
    tasks.drain(Queue.FILING)
    assert batches == ["later"]
    assert "will be tried again" in caplog.text


def test_nothing_is_claimed_while_the_disk_is_full(batches, monkeypatch):
    monkeypatch.setattr(health, "has_room", lambda: False)
    batches += [500]
    tasks.drain(Queue.FILING)
    assert batches == [500]


def test_a_worker_is_replaced_only_after_it_has_worked_and_never_the_one_for_uploads(batches):
    assert not worker._is_spent(Queue.TRAINING)
    tasks.activity.last_worked_at = time.monotonic() - 45
    assert [queue for queue in Queue if worker._is_spent(queue)] == [Queue.JOBS, Queue.TRAINING]
    with tasks.activity.working:
        assert not worker._is_spent(Queue.TRAINING)


def test_only_old_temporary_files_are_cleared_away(settings, tmp_path):
    settings.SCRATCH_DIR = tmp_path
    for name in ("old", "new"):
        (tmp_path / name).touch()
    os.utime(tmp_path / "old", (0, 0))
    processes.clean_scratch()
    assert [entry.name for entry in tmp_path.iterdir()] == ["new"]
