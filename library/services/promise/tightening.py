"""What follows when spot checks show filing to be under the target: a limit, a recall, and the way back."""

import logging
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from library.models import (
    Action,
    CheckRound,
    Document,
    Filing,
    Job,
    Label,
    LabelSource,
    Reason,
    Tightening,
    bulk,
    locked,
)
from library.models.placements import LABEL_FIELDS
from library.services.base import audit, jobs, locks
from library.services.base.errors import LibraryError
from library.services.documents.editing import withdraw_guess
from library.services.promise import model_versions, spot_checks
from library.services.promise.spot_checks import Measure

logger = logging.getLogger(__name__)
BATCH = 1000


def in_force() -> QuerySet[Tightening]:
    return Tightening.objects.filter(lifted_at=None)


def watch() -> None:
    """Act on the answers so far. It may wait for the filing in hand, so call it outside any transaction."""
    for of_round in CheckRound.objects.filter(settled=False).order_by("-id"):
        measure = spot_checks.measure(of_round)
        if measure.right < of_round.target * measure.checked and measure.verdict == "under":
            _tighten(measure)
        elif of_round != spot_checks.current_round(of_round.language):
            if not spot_checks.open_checks().filter(round=of_round).exists():
                CheckRound.objects.filter(pk=of_round.pk).update(settled=True)
        elif measure.checked >= spot_checks.ROUND_SIZE:
            spot_checks.start_round(of_round.language, dense=False)


@transaction.atomic
def _tighten(measure: Measure) -> None:
    from classifier.model.promise import Policy, tighten

    locks.take(locks.Lock.MODELS)
    failed, language = measure.round, measure.round.language
    if not CheckRound.objects.filter(pk=failed.pk, settled=False).exists():
        return
    # The round's filings came from several models, each with its own threshold, and all of them count.
    stricter = tighten(Policy(failed.target, threshold=0.0, coverage=1.0), measure.answers)
    earlier = in_force().filter(language=language).first()
    limit = earlier or Tightening(language=language, floor=0.0, kept=1.0)
    limit.floor = None if stricter.threshold is None or limit.floor is None else max(stricter.threshold, limit.floor)
    limit.kept *= stricter.coverage
    limit.since = min(limit.since, failed.started_at) if earlier else failed.started_at
    limit.target, limit.checked, limit.right = failed.target, measure.checked, measure.right
    limit.affected, limit.created_at = affected(limit).count(), timezone.now()
    limit.save()
    _start_afresh(language)
    logger.warning("Filing in %s was tightened: %d of %d spot checks were right.", language, limit.right, limit.checked)


def _start_afresh(language: str) -> None:
    """Filing has changed, so the checks so far say nothing of what it does next."""
    CheckRound.objects.filter(language=language).update(settled=True)
    spot_checks.start_round(language)
    if trained := model_versions.active_model(language):
        model_versions.apply_tightening(trained)


def affected(limit: Tightening) -> QuerySet[Document]:
    """The filings of the failed round, and since, that the limit would not have let through."""
    filed = Label.objects.filter(document=OuterRef("pk"), source=LabelSource.MODEL, created_at__gte=limit.since)
    documents = Document.objects.live().filter(
        Exists(filed), language=limit.language, filing=Filing.AUTOMATIC, model__isnull=False
    )
    return documents if limit.floor is None else documents.filter(confidence__lt=limit.floor)


def request_recall(language: str, user: User | None) -> Job:
    """Send the affected filings to review."""
    return jobs.submit("recall", {"tightening": _of(language).pk}, user)


def run_recall(run: jobs.Run, tightening: int) -> dict[str, Any]:
    limit = Tightening.objects.get(pk=tightening)
    ids = list(affected(limit).order_by("id").values_list("id", flat=True))
    recalled = 0
    for first in range(0, len(ids), BATCH):
        run.progress(first / len(ids))
        with transaction.atomic():
            documents = locked(affected(limit).filter(pk__in=ids[first : first + BATCH]))
            history = [label for document in documents for label in withdraw_guess(document)]
            for document, label in zip(documents, history, strict=True):
                document.filing, document.reason, label.user = Filing.REVIEW, Reason.TIGHTENED, run.job.user
                document.revision += 1
            bulk.update(documents, [*LABEL_FIELDS, "revision"])
            bulk.insert(history)
            audit.record(Action.FILE_AGAIN, limit.language, [document.pk for document in documents], to="review")
            run.checkpoint()
        recalled += len(documents)
    limit.refresh_from_db()
    Tightening.objects.filter(pk=limit.pk).update(affected=affected(limit).count())
    return {"recalled": recalled}


@transaction.atomic
def lift(language: str, user: User | None) -> None:
    """Go back to the model's own threshold. A new round begins, and tightens again if nothing was mended."""
    locks.take(locks.Lock.MODELS)
    limit = _of(language)
    limit.lifted_at, limit.lifted_by = timezone.now(), user
    limit.save(update_fields=["lifted_at", "lifted_by"])
    audit.record(Action.LIFT, language)
    _start_afresh(language)
    model_versions.decide_again(language)


def _of(language: str) -> Tightening:
    if limit := in_force().filter(language=language).first():
        return limit
    raise LibraryError(_("Filing in this language is not tightened."))
