"""Automatic retraining: when it is due, and whether its result may replace the active model."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Max, Min
from django.utils import timezone

from classifier.evaluation import clearly_worse
from classifier.examples import ClassifierError, Example
from classifier.model import Model
from library.models import UNFINISHED, Job, LabelChange, Preferences, TrainedModel, Work
from library.services import jobs, model_files
from library.services.topic_tree import current_tree

# Labels have settled when none has changed for this long.
QUIET = timedelta(seconds=5)
# Labels that never settle, on a busy day, are still learned.
LONGEST_WAIT = timedelta(minutes=30)
# A language rests for this many times its last training, so a large library is not always training.
REST = 4
# The most new documents that the active model is run on, to compare it with its successor.
COMPARED = 20_000


def request_what_is_due() -> list[Job]:
    changes = LabelChange.objects.values_list("language").annotate(Min("created_at"), Max("created_at"))
    if not (changes and Preferences.current().retrain_automatically):
        return []
    return [
        jobs.submit("train", {"language": language, "automatic": True})
        for language, first, last in changes
        if _is_due(language, first, last)
    ]


def _is_due(language: str, first_change: datetime, last_change: datetime) -> bool:
    now = timezone.now()
    unfinished = Job.objects.filter(status__in=UNFINISHED)
    versions = TrainedModel.objects.filter(language=language)
    if versions.filter(held=True).exists() or unfinished.filter(kind="train", arguments__language=language):
        return False
    last = versions.filter(comparison_result=None).order_by("-version").values_list("created_at", "seconds").first()
    if last and now - last[0] < timedelta(seconds=REST * last[1]):
        return False
    if now - first_change > LONGEST_WAIT:
        return True
    # Labelled documents that are still being read would be missed.
    arriving = Work.objects.filter(stage="filing", document__filing="confirmed")
    return now - last_change > QUIET and not arriving.exists()


def may_replace(active: TrainedModel, successor: Model, examples: Sequence[Example]) -> bool:
    """Compare the two on each document, by predictions that were made without having trained on it."""
    try:
        old = model_files.read(active)
    except ClassifierError:
        return True
    before = dict(zip(old.held_out.keys.tolist(), old.held_out.predicted, strict=True))
    new = successor.held_out
    cases = {
        key: (set(true), set(predicted))
        for key, true, predicted, counts in zip(new.keys.tolist(), new.true, new.predicted, new.evidence, strict=True)
        if counts
    }
    unseen = [example for example in examples if example.key in cases and example.key not in before][-COMPARED:]
    predictions = old.predict([example.text for example in unseen])
    before |= {example.key: prediction.topics for example, prediction in zip(unseen, predictions, strict=True)}
    tree = current_tree()
    compared = [(true, now, set(tree.live_ids(before[key]))) for key, (true, now) in cases.items() if key in before]
    return not clearly_worse([now == true for true, now, _ in compared], [then == true for true, _, then in compared])
