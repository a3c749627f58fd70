from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from library.machine.broker import Queue
from library.models import Job, Priority, Work
from library.services import housekeeping
from library.services.base import jobs
from library.services.base.waiting_work import Lookout
from library.services.filing import after_filing
from tests.samples import file_everything, record, take

pytestmark = pytest.mark.django_db(transaction=True)


def test_only_the_queues_with_work_that_nobody_holds_are_woken():
    look = Lookout().queues_with_work
    assert (look(), look()) == ({Queue.KEYWORDS, Queue.UPLOADS}, set())
    take(record("A text."))
    assert look() == {Queue.FILING}
    Work.objects.update(priority=Priority.EXPRESS)
    jobs.submit("verify", {})
    for seconds, woken in ((30, set()), (-1, {Queue.UPLOADS, Queue.FILING, Queue.TRAINING})):
        for model in (Work, Job):
            model.objects.update(lease_until=timezone.now() + timedelta(seconds=seconds))
        assert look() == woken
    Job.objects.all().delete()
    file_everything()
    assert (look(), look()) == ({Queue.KEYWORDS}, {Queue.KEYWORDS})
    take(record("Another text."))
    file_everything()
    while after_filing.do_next_batch():
        pass
    assert (look(), look()) == ({Queue.KEYWORDS}, set())  # for the new segment, once


def test_duties_grow_rare_in_a_library_that_stands_still_and_follow_a_change_at_once(monkeypatch):
    clock, ticks, looks = SimpleNamespace(now=0), [], []
    monkeypatch.setattr(housekeeping, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(housekeeping, "_transactions", lambda: str(Job.objects.count()))
    monkeypatch.setattr(housekeeping, "tick", lambda: ticks.append(clock.now))
    monkeypatch.setattr(housekeeping.watch, "look", lambda: looks.append(clock.now))
    housekeeper = housekeeping.Housekeeper()
    for clock.now in range(0, 400, 5):
        if clock.now == 390:
            jobs.submit("verify", {})
        housekeeper.look()
    assert ticks == [0, 5, 10, 15, 25, 40, 60, 90, 135, 195, 255, 315, 375, 390, 395]
    assert sorted(ticks + looks) == list(range(0, 400, 5))


def test_any_write_shows_as_a_change():
    before = housekeeping._transactions()
    Job.objects.create(kind="verify")
    assert housekeeping._transactions() != before
