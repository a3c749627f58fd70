"""Long work, with progress and cancelling. A job whose worker dies is run again, so each must be safe to repeat."""

import logging
import time
import uuid
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import Error, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.utils.functional import Promise
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.machine import outages
from library.machine.broker import Queue, wake
from library.models import MAIN, UNFINISHED, Action, Channel, Job, JobStatus
from library.services.base import audit, locks
from library.services.base.errors import OUTAGES, REFUSALS
from library.services.base.leases import LEASE, renewing

logger = logging.getLogger(__name__)
MAX_ATTEMPTS = 5
SECONDS_BETWEEN_REPORTS = 0.5
TRAININGS = ("train", "replace_model")  # the kinds that give a language its next model


@dataclass(frozen=True)
class Kind:
    label: str | Promise
    # A function of a `Run` and the job's arguments, by keyword. It returns the job's result, as JSON.
    function: str
    queue: Queue = Queue.JOBS


KINDS = {
    "compare": Kind(gettext_lazy("Comparison"), "library.services.training.comparisons.run_comparison", Queue.TRAINING),
    "train": Kind(gettext_lazy("Training"), "library.services.training.training_jobs.run_training", Queue.TRAINING),
    "replace_model": Kind(
        gettext_lazy("Training after a purge"),
        "library.services.training.model_replacement.run_replacement",
        Queue.TRAINING,
    ),
    "propose": Kind(
        gettext_lazy("Proposing topics"), "library.services.proposals.grouping.run_proposing", Queue.TRAINING
    ),
    "split_proposal": Kind(gettext_lazy("Splitting a proposal"), "library.services.proposals.deciding.run_splitting"),
    "install_encoder": Kind(
        gettext_lazy("Installing the encoder"), "library.services.trained.encoders.run_installation", Queue.TRAINING
    ),
    "decide_again": Kind(gettext_lazy("Queueing documents to be filed"), "library.services.base.deciding_again.run"),
    "keywords": Kind(gettext_lazy("Updating keywords"), "library.services.documents.keyword_sweeps.run"),
    "recall": Kind(gettext_lazy("Sending filings to review"), "library.services.promise.tightening.run_recall"),
    "import": Kind(gettext_lazy("Import"), "library.services.intake.import_reading.run_import"),
    "harvest": Kind(gettext_lazy("Harvest"), "library.services.harvesting.portions.run_harvest"),
    "undo_import": Kind(gettext_lazy("Undoing an import"), "library.services.intake.undo.run_undo"),
    "read_again": Kind(gettext_lazy("Reading documents again"), "library.services.documents.rereading.run_rereading"),
    "preview_edit": Kind(gettext_lazy("Previewing a bulk edit"), "library.services.bulk_edits.running.run_preview"),
    "bulk_edit": Kind(gettext_lazy("Bulk edit"), "library.services.bulk_edits.running.run_edit"),
    "undo_edit": Kind(gettext_lazy("Undoing a bulk edit"), "library.services.bulk_edits.running.run_undo"),
    "trash": Kind(gettext_lazy("Moving documents to the bin"), "library.services.documents.bin.run_trashing"),
    "restore_bin": Kind(gettext_lazy("Restoring from the bin"), "library.services.documents.bin.run_restoring"),
    "empty_bin": Kind(gettext_lazy("Emptying the bin"), "library.services.documents.bin.run_emptying"),
    # These read the whole library, and imports should not wait for that.
    "backup": Kind(gettext_lazy("Backup"), "library.services.backups.rotation.run_backup", Queue.TRAINING),
    "verify": Kind(
        gettext_lazy("Checking the files"), "library.services.files.verification.run_verification", Queue.TRAINING
    ),
    "watch": Kind(gettext_lazy("Watched folder"), "library.services.intake.watch.run_watch"),
}

Watcher = Callable[[float, str], None]


class Cancelled(Exception):
    """Somebody asked for the job to stop."""


class LeaseLost(Exception):
    """Another worker has taken the job over."""


class Run:
    """One attempt at a job."""

    def __init__(self, job: Job, watcher: Watcher | None = None) -> None:
        self.job = job
        self._watcher = watcher
        self._reported_at = 0.0

    def progress(self, share: float, step: str = "") -> None:
        """Report progress, as often as convenient. Raises if the job was cancelled."""
        if self._watcher:
            self._watcher(share, step)
        if time.monotonic() - self._reported_at < SECONDS_BETWEEN_REPORTS:
            return
        self._reported_at = time.monotonic()
        if not self._row().filter(cancel_requested=False).update(progress=share, step=step):
            raise Cancelled if self._row().exists() else LeaseLost

    def checkpoint(self, **fields: Any) -> None:
        """Call last in a transaction that commits part of the job: it commits only while the job is ours.

        It also resets the count of attempts, so a long job survives any number of restarts.
        """
        if not self._row().update(attempts=1, **fields):
            raise LeaseLost

    def finish(self, result: dict[str, Any]) -> dict[str, Any]:
        """In place of the last checkpoint, if doing the job again would double its work: it ends with that commit."""
        if not self._end(JobStatus.DONE, progress=1, result=result, error=""):
            raise LeaseLost
        return result

    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease)

    def _end(self, status: JobStatus, **fields: Any) -> int:
        return self._row().update(status=status, finished_at=Now(), lease=None, lease_until=None, step="", **fields)


def scheme_argument(scheme_id: int) -> dict[str, int]:
    """What a job's arguments say of its scheme. The main scheme goes unnamed, as in jobs from earlier releases."""
    return {} if scheme_id == MAIN else {"scheme_id": scheme_id}


def in_scheme(scheme_id: int) -> QuerySet[Job]:
    if scheme_id == MAIN:
        return Job.objects.exclude(arguments__has_key="scheme_id")
    return Job.objects.filter(arguments__scheme_id=scheme_id)


def submit(kind: str, arguments: dict[str, Any], user: User | None = None) -> Job:
    """Queue a job for the workers. If an identical job is still waiting, return that one instead."""
    queue = KINDS[kind].queue
    waiting = Job.objects.filter(status=JobStatus.PENDING, kind=kind, arguments=arguments).first()
    job = waiting or Job.objects.create(kind=kind, arguments=arguments, queue=queue, user=user)
    wake(queue)
    return job


def create_here(kind: str, arguments: dict[str, Any], user: User | None = None) -> Job:
    """A job that this process is about to `run`, and that no worker takes unless this process dies."""
    job = Job.objects.create(kind=kind, arguments=arguments, queue=KINDS[kind].queue, user=user, **_leased(0))
    locks.claim_job(job.pk)
    return job


def run_next_job(queue: Queue, only: Collection[int] | None = None) -> bool:
    free = Q(lease_until=None) | Q(lease_until__lt=Now())
    with transaction.atomic():
        waiting = Job.objects.filter(free, status__in=UNFINISHED, queue=queue).order_by("id")
        # A command that is paused renews no lease, but will go on with its job itself.
        waiting = waiting.exclude(pk__in=locks.jobs_claimed_by_others(), cancel_requested=False)
        if only is not None:
            waiting = waiting.filter(pk__in=only)
        job = waiting.select_for_update(skip_locked=True, no_key=True).first()
        if job is None:
            return False
        Job.objects.filter(pk=job.pk).update(**_leased(job.attempts))
        job.refresh_from_db()
    run(job)
    return True


def make_way(*, but: Collection[str]) -> None:
    """For a long job, between two of its transactions: run the jobs that wait behind it, `but` those of some kinds."""
    waiting = Job.objects.filter(status=JobStatus.PENDING, queue=Queue.JOBS).exclude(kind__in=but)
    if ids := list(waiting.values_list("pk", flat=True)):
        with audit.acting_for_nobody():
            while run_next_job(Queue.JOBS, ids):
                pass


def run(job: Job, watcher: Watcher | None = None) -> Job:
    """Run a job that this process holds the lease of, and return it as it ended."""
    attempt = Run(job, watcher)
    try:
        if job.cancel_requested:
            raise Cancelled
        if job.attempts > MAX_ATTEMPTS:
            cause = job.error or _("Its worker was stopped every time. The machine may be short of memory.")
            attempt._end(JobStatus.FAILED, error=cause)
        else:
            with (
                renewing(lambda: attempt._row().update(lease_until=Now() + LEASE)),
                audit.acting(Channel.WORKER, lambda: job.user_id),
            ):
                result = import_string(KINDS[job.kind].function)(attempt, **job.arguments)
            attempt._end(JobStatus.DONE, progress=1, result=result, error="")
    except LeaseLost:
        logger.warning("Job %s was taken over by another worker.", job)
    except Cancelled:
        attempt._end(JobStatus.CANCELLED)
    except REFUSALS as refusal:
        attempt._end(JobStatus.FAILED, error=str(refusal))
    except OUTAGES as outage:
        # The lease runs out, and the job is tried again. A full disk may take hours to mend, so the attempt
        # does not count; a missing or forbidden file will not mend itself.
        lasting = isinstance(outage, FileNotFoundError | PermissionError | IsADirectoryError)
        cause = outages.explain(outage) if outages.is_busy(outage) else str(outage)
        with suppress(Error):
            attempt._row().update(error=cause, attempts=F("attempts") - (0 if lasting else 1))
        raise
    except Exception as fault:
        logger.exception("Job %s failed.", job)
        cause = _("An unexpected error (%(name)s) stopped it. The server's log has the details.")
        attempt._end(JobStatus.FAILED, error=cause % {"name": type(fault).__name__})
    job.refresh_from_db()
    return job


def cancel(job: Job) -> None:
    """A waiting job ends now; a running one at its next report of progress."""
    jobs = Job.objects.filter(pk=job.pk)
    if jobs.filter(status__in=UNFINISHED, cancel_requested=False).exists():
        audit.record(Action.CANCEL, job)
    jobs.filter(status=JobStatus.PENDING).update(status=JobStatus.CANCELLED, finished_at=Now())
    jobs.filter(status=JobStatus.RUNNING).update(cancel_requested=True)
    job.refresh_from_db()


def _leased(attempts: int) -> dict[str, Any]:
    return {
        "status": JobStatus.RUNNING,
        "attempts": attempts + 1,
        "lease": uuid.uuid4(),
        "lease_until": Now() + LEASE,
        "started_at": Now(),
    }
