from datetime import timedelta

import pytest
from django.utils import timezone

from library.machine.broker import Queue
from library.models import Job
from library.services.base import jobs
from library.services.base.errors import LibraryError

pytestmark = pytest.mark.django_db


@pytest.fixture
def job_doing(monkeypatch):
    def submit(function):
        monkeypatch.setitem(jobs.KINDS, "trial", jobs.Kind("Trial", "trial"))
        monkeypatch.setattr(jobs, "import_string", lambda name: function)
        return jobs.submit("trial", {"number": 2})

    return submit


def finish(job):
    Job.objects.exclude(lease=None).update(lease_until=timezone.now() - timedelta(seconds=1))
    jobs.run_next_job(Queue.JOBS)
    job.refresh_from_db()
    return job


def raising(error):
    def function(run, number):
        raise error

    return function


def test_a_job_runs_once_and_keeps_its_result(job_doing):
    job = finish(job_doing(lambda run, number: {"double": 2 * number}))
    assert (job.status, job.result, job.progress) == ("done", {"double": 4}, 1)
    assert not jobs.run_next_job(Queue.JOBS)


def test_a_refusal_is_shown_but_a_faults_details_are_not(job_doing):
    assert finish(job_doing(raising(LibraryError("Add topics first.")))).error == "Add topics first."
    failed = finish(job_doing(raising(KeyError("secret"))))
    assert (failed.status, "secret" in failed.error, "KeyError" in failed.error) == ("failed", False, True)


def test_a_running_job_stops_at_its_next_report(job_doing):
    def function(run, number):
        jobs.cancel(Job.objects.get())
        run.progress(0.5)
        return {}

    assert finish(job_doing(function)).status == "cancelled"


def test_a_job_whose_worker_keeps_dying_is_tried_again_and_then_fails(job_doing):
    job = job_doing(raising(KeyboardInterrupt))
    for _ in range(jobs.MAX_ATTEMPTS):
        with pytest.raises(KeyboardInterrupt):
            finish(job)
        assert not jobs.run_next_job(Queue.JOBS)  # its lease still runs
    assert finish(job).status == "failed"


def test_a_worker_whose_job_was_taken_over_commits_nothing(job_doing):
    def function(run, number):
        if run.job.attempts == 1:
            finish(Job.objects.get())
            run.checkpoint()
        return {"attempt": run.job.attempts}

    assert finish(job_doing(function)).result == {"attempt": 2}
