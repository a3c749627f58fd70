"""A few faults on small imports. `python -m benchmarks.faults` runs fifty kills, of every kind of job too."""

import pytest

from library.services.base import jobs
from tests import faults, killed_jobs
from tests.service import SHORT_WAITS, Service

pytestmark = pytest.mark.slow
DOCUMENTS = 3000


@pytest.fixture(scope="module")
def library():
    with Service(env=SHORT_WAITS) as service:
        faults.teach(service)
        yield service


@pytest.mark.parametrize("victim", ["filing worker", "PostgreSQL", "every process", "training"])
def test_a_kill_during_an_import_loses_and_doubles_nothing(library, victim):
    assert faults.Trial(library, victim, DOCUMENTS).run(faults.KILLS[victim], at=0.3).problems == []


def test_a_killed_harvest_ends_rightly_and_every_kind_of_job_has_such_a_trial():
    assert killed_jobs.TRIALS.keys() == {*jobs.KINDS, "merge"}
    with killed_jobs.library(SHORT_WAITS) as own:
        assert own.run("harvest").problems == []


def test_wiped_messages_lose_nothing(library):
    assert faults.Trial(library, "wiped", DOCUMENTS).run(faults.wipe_messages, at=0.1).problems == []


def test_a_full_disk_loses_nothing_and_work_goes_on_when_there_is_room(folder):
    with faults.small_disk(folder) as mounted:
        if not mounted:
            pytest.skip("a small filesystem cannot be mounted here")
        with Service(home=folder / "home", env=SHORT_WAITS) as service:
            faults.teach(service)
            assert faults.Trial(service, "full", 10_000).run(faults.fill_disk, at=0.05).problems == []
