"""What follows when spot checks show filing to be under the target: a limit, a recall, and the way back."""

import logging
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from library.models import (
    MAIN,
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
from library.models.trained import project_name
from library.services.base import audit, deciding_again, jobs, locks
from library.services.base.errors import LibraryError
from library.services.documents import placements
from library.services.documents.labels import withdraw_guess
from library.services.promise import model_versions, spot_checks
from library.services.promise.spot_checks import Measure

logger = logging.getLogger(__name__)
BATCH = 1000


def in_force(scheme_id: int = MAIN) -> QuerySet[Tightening]:
    return Tightening.objects.filter(scheme=scheme_id, lifted_at=None)


def watch() -> None:
    """Act on the answers so far. It may wait for the filing in hand, so call it outside any transaction."""
    for of_round in CheckRound.objects.filter(settled=False).order_by("-id"):
        measure = spot_checks.measure(of_round)
        if measure.right < of_round.target * measure.checked and measure.verdict == "under":
            _tighten(measure)
        elif of_round != spot_checks.current_round(of_round.language, of_round.scheme_id):
            if not spot_checks.open_checks(of_round.scheme_id).filter(round=of_round).exists():
                CheckRound.objects.filter(pk=of_round.pk).update(settled=True)
        elif measure.documents >= spot_checks.ROUND_SIZE:
            spot_checks.start_round(of_round.language, of_round.scheme_id, dense=False)


@transaction.atomic
def _tighten(measure: Measure) -> None:
    from classifier.model.policy import Policy
    from classifier.model.promise import tighten

    locks.take(locks.Lock.MODELS)
    failed, language, scheme_id = measure.round, measure.round.language, measure.round.scheme_id
    if not CheckRound.objects.filter(pk=failed.pk, settled=False).exists():
        return
    # The round's filings came from several models, each with its own threshold, and all of them count.
    stricter = tighten(Policy(failed.target, threshold=0.0, coverage=1.0), measure.answers)
    earlier = in_force(scheme_id).filter(language=language).first()
    limit = earlier or Tightening(scheme_id=scheme_id, language=language, floor=0.0, kept=1.0)
    limit.floor = None if stricter.threshold is None or limit.floor is None else max(stricter.threshold, limit.floor)
    limit.kept *= stricter.coverage
    limit.since = min(limit.since, failed.started_at) if earlier else failed.started_at
    limit.target, limit.checked, limit.right = failed.target, measure.checked, measure.right
    limit.affected, limit.created_at = affected(limit).count(), timezone.now()
    limit.save()
    _start_afresh(language, scheme_id)
    logger.warning(
        "Filing in %s was tightened: %d of %d spot checks were right.", _name(limit), limit.right, limit.checked
    )


def _start_afresh(language: str, scheme_id: int) -> None:
    """Filing has changed, so the checks so far say nothing of what it does next."""
    spot_checks.rounds(language, scheme_id).update(settled=True)
    spot_checks.start_round(language, scheme_id)
    if trained := model_versions.active_model(language, scheme_id):
        model_versions.apply_tightening(trained)


def affected(limit: Tightening) -> QuerySet[Document]:
    """The filings of the failed round, and since, that the limit would not have let through."""
    filed = Label.objects.filter(
        document=OuterRef("pk"), scheme=limit.scheme_id, source=LabelSource.MODEL, created_at__gte=limit.since
    )
    documents = (
        Document.objects.live()
        .in_scheme(limit.scheme_id)
        .filter(Exists(filed), Q(its_filing=Filing.AUTOMATIC, its_model__isnull=False), language=limit.language)
    )
    return documents if limit.floor is None else documents.filter(Q(its_confidence__lt=limit.floor))


def request_recall(language: str, user: User | None, scheme_id: int = MAIN) -> Job:
    """Send the affected filings to review."""
    return jobs.submit("recall", {"tightening": _of(language, scheme_id).pk, **jobs.scheme_argument(scheme_id)}, user)


def run_recall(run: jobs.Run, tightening: int, scheme_id: int = MAIN) -> dict[str, Any]:
    limit = Tightening.objects.get(pk=tightening, scheme=scheme_id)
    ids = list(affected(limit).order_by("id").values_list("id", flat=True))
    recalled = run.job.result.get("recalled", 0)
    for first in range(0, len(ids), BATCH):
        run.progress(first / len(ids))
        with transaction.atomic():
            documents = locked(affected(limit).filter(pk__in=ids[first : first + BATCH]))
            # A person may have filed one while this waited for its lock.
            filed = [own for own in placements.in_scheme(documents, limit.scheme_id) if own.filing == Filing.AUTOMATIC]
            documents = [placed.document for placed in filed]
            history = [label for placed in filed for label in withdraw_guess(placed)]
            for placed, label in zip(filed, history, strict=True):
                placed.filing, placed.reason, label.user = Filing.REVIEW, Reason.TIGHTENED, run.job.user
                placed.document.revision += 1
            placements.save(filed, LABEL_FIELDS)
            bulk.update(documents, ["revision"])
            bulk.insert(history)
            audit.record(Action.FILE_AGAIN, _name(limit), [document.pk for document in documents], to="review")
            recalled += len(documents)
            run.checkpoint(result={"recalled": recalled})
    limit.refresh_from_db()
    Tightening.objects.filter(pk=limit.pk).update(affected=affected(limit).count())
    return {"recalled": recalled}


@transaction.atomic
def lift(language: str, user: User | None, scheme_id: int = MAIN) -> None:
    """Go back to the model's own threshold. A new round begins, and tightens again if nothing was mended."""
    locks.take(locks.Lock.MODELS)
    limit = _of(language, scheme_id)
    limit.lifted_at, limit.lifted_by = timezone.now(), user
    limit.save(update_fields=["lifted_at", "lifted_by"])
    audit.record(Action.LIFT, _name(limit))
    _start_afresh(language, scheme_id)
    deciding_again.in_review(language, scheme_id)


def _name(limit: Tightening) -> str:
    return project_name(limit.language, limit.scheme)


def _of(language: str, scheme_id: int) -> Tightening:
    if limit := in_force(scheme_id).filter(language=language).first():
        return limit
    raise LibraryError(_("Filing in this language is not tightened."))
