"""Replacing the models that learned from a purged document, since a model's file holds its documents' words.

Stored versions are pruned. The active one goes on filing until its successor is trained, whatever the settings say.
"""

from typing import Any

from django.db import transaction

from library.models import MAIN, UNFINISHED, Job, JobStatus, TrainedModel
from library.services.base import jobs, locks
from library.services.base.changes import labels_changed
from library.services.training import training_jobs

KIND = "replace_model"


def request_what_is_due() -> None:
    """A duty. It waits while the bin is being emptied, so that one training serves for all of it."""
    marked = list(TrainedModel.objects.filter(active=True, knows_purged=True).only("scheme", "language"))
    if not marked or Job.objects.filter(kind="empty_bin", status__in=UNFINISHED).exists():
        return
    for trained in marked:
        last = Job.objects.filter(kind=KIND, arguments__model=trained.pk).order_by("-id").first()
        if last is None or last.status == JobStatus.CANCELLED:
            jobs.submit(
                KIND, {"language": trained.language, "model": trained.pk, **jobs.scheme_argument(trained.scheme_id)}
            )
        elif last.status not in UNFINISHED:
            _withdraw(trained)


def run_replacement(run: jobs.Run, language: str, model: int, scheme_id: int = MAIN) -> dict[str, Any]:
    """Train the same method again. If the old model was held, so is the new one."""
    old = TrainedModel.objects.only("active", "held").get(pk=model)
    if not old.active:
        return {}
    return training_jobs.run_training(run, language, scheme_id=scheme_id, held=old.held)


@transaction.atomic
def _withdraw(trained: TrainedModel) -> None:
    """No successor could be trained. New documents go to review until one can."""
    locks.take(locks.Lock.MODELS)
    if TrainedModel.objects.filter(pk=trained.pk, active=True).update(active=False, held=False):
        labels_changed([trained.language], trained.scheme_id)
