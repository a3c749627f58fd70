"""Waiting for the workers to finish with the confirmed documents, so that a training may follow an import at once."""

import time

from django.db.models import Max, Q, QuerySet
from django.utils.translation import gettext as _

from library.models import Filing, Processing, Stage, Work
from library.models.placements import placed_in
from library.services.base import jobs
from library.services.documents import near_duplicates

# After so many pauses in which nothing moved, the worker has died or is at a book, and training goes on without it.
_PAUSE, _MOST_PAUSES = 0.1, 300


def await_examples(run: jobs.Run, language: str, scheme_id: int) -> None:
    _await_reading(run, language, scheme_id)
    _await_near_duplicates(run, language, scheme_id)


def _await_reading(run: jobs.Run, language: str, scheme_id: int) -> None:
    """Only for those that have arrived by now, since an import may go on for hours."""
    unread = _of_confirmed(Stage.FILING, [language, ""], scheme_id).filter(document__processing=Processing.PENDING)
    last = unread.aggregate(last=Max("document_id"))["last"] or 0
    oldest_first = unread.filter(document_id__lte=last).order_by("document_id").values_list("document_id", flat=True)
    pauses, before = 0, None
    while pauses < _MOST_PAUSES and (oldest := oldest_first.first()):
        run.progress(0, _("Reading the confirmed documents"))
        pauses, before = pauses + 1 if oldest == before else 0, oldest
        time.sleep(_PAUSE)


def _await_near_duplicates(run: jobs.Run, language: str, scheme_id: int) -> None:
    """Help to flag them. Unflagged, they would straddle the folds and flatter the model."""
    unflagged, pauses = _of_confirmed(Stage.NEAR_DUPLICATES, [language], scheme_id), 0
    while pauses < _MOST_PAUSES and unflagged.exists():
        run.progress(0, _("Reading the confirmed documents"))
        if not near_duplicates.flag_next_batch():
            pauses += 1
            time.sleep(_PAUSE)


def _of_confirmed(stage: Stage, languages: list[str], scheme_id: int) -> QuerySet[Work]:
    waiting = Work.objects.filter(stage=stage, document__language__in=languages)
    return placed_in(waiting, scheme_id, "document__").filter(Q(its_filing=Filing.CONFIRMED))
