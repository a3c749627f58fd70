"""Automatic retraining: when it is due, and whether its result may replace the active model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from statistics import fmean

from django.db.models import Max, Min, Q
from django.utils import timezone

from classifier.evaluation.duplicates import duplicate_groups, fingerprint
from classifier.evaluation.figures import HeldOut, clearly_lower, clearly_worse
from classifier.evaluation.ranking import DEPTH, document_figures
from classifier.examples import ClassifierError, Example
from classifier.model.base import Model
from library.models import (
    UNFINISHED,
    Document,
    Filing,
    Job,
    Kind,
    Label,
    LabelChange,
    LabelSource,
    Preferences,
    Priority,
    Stage,
    TrainedModel,
    TrainingInput,
    Work,
)
from library.models.placements import placed_in
from library.services.base import jobs
from library.services.documents import document_counts
from library.services.documents.scheme_kind import kind_of
from library.services.promise import model_versions
from library.services.topics import topic_words
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import current_tree
from library.services.trained import model_files, training_material

# Labels have settled when none has changed for this long.
QUIET = timedelta(seconds=5)
# Up to this many confirmed documents, so many reviews, and such a share of all, are learned without a pause.
_SMALL, _FEWEST_REVIEWS, _REVIEWED_SHARE = 2000, 15, 0.08
# Labels that never settle, on a busy day, are still learned.
LONGEST_WAIT = timedelta(minutes=30)
# A model is kept for this many times as long as its training took, so a large library is not always training.
REST = 4
# With more confirmed documents than this, a training waits until such a share of them has changed, or else for so long
# for each of them. A label then costs the same at any size. The latest corrections count at once all the same.
LARGE, CHANGED_SHARE, WAIT_A_DOCUMENT = 20_000, 0.01, timedelta(seconds=0.5)
# The most new documents that the active model is run on, to compare it with its successor.
COMPARED = 20_000
_EARLIER_DIGEST = 64  # the length of `TrainingInput.seeds` before format 3


def request_what_is_due() -> list[Job]:
    if not Preferences.current().retrain_automatically:
        return []
    for scheme in all_schemes():
        _note_new_input(scheme.pk)
    requested = []
    changes = LabelChange.objects.values_list("scheme", "language").annotate(Min("created_at"), Max("created_at"))
    for scheme_id, language, first, last in changes:
        if not _is_due(language, first, last, scheme_id):
            continue
        if training_material.material(language, scheme_id).missing:
            # The dashboard says what is missing. Whatever supplies it is a change of its own.
            LabelChange.objects.filter(scheme=scheme_id, language=language, created_at__lte=last).delete()
        else:
            arguments = {"language": language, "automatic": True, **jobs.scheme_argument(scheme_id)}
            requested.append(jobs.submit("train", arguments))
    return requested


def _note_new_input(scheme_id: int) -> None:
    """What else counts as a change of labels: seed words, an encoder's material, twice as many unlabelled."""
    tree, counts = current_tree(scheme_id), training_material.unlabelled_counts(scheme_id)
    known = {row.language: row for row in TrainingInput.objects.filter(scheme=scheme_id)}
    arriving = Work.objects.filter(stage=Stage.FILING, priority__in=[Priority.SOON, Priority.BULK])
    for language in {*counts, *known}:
        before, now = known.get(language) or TrainingInput(), counts[language]
        if len(before.seeds) == _EARLIER_DIGEST:  # it cannot be compared, and an upgrade is no reason to train
            before.seeds = topic_words.digest(tree, language)
            before.save(update_fields=["seeds"])
        # The digest loses its end when the encoder goes, as in a restore. That is no reason to replace a taught model.
        reworded = not before.seeds.startswith(training_material.input_digest(language, scheme_id))
        grown = 2 * before.unlabelled < min(now, training_material.MOST_UNLABELLED)
        if not (reworded or grown) or arriving.exists():
            continue
        has_model = model_versions.versions(language, scheme_id).filter(active=True).exists()
        if reworded or not has_model or training_material.material(language, scheme_id).wants_unlabelled:
            LabelChange.objects.create(scheme_id=scheme_id, language=language)
        training_material.remember(language, scheme_id)


def _is_due(language: str, first_change: datetime, last_change: datetime, scheme_id: int) -> bool:
    now = timezone.now()
    unfinished = jobs.in_scheme(scheme_id).filter(status__in=UNFINISHED)
    versions = model_versions.versions(language, scheme_id)
    if versions.filter(held=True).exists() or unfinished.filter(kind="train", arguments__language=language):
        return False
    last = versions.filter(comparison_result=None).order_by("-version").only("created_at", "seconds", "read_at").first()
    if last and now - last.created_at < timedelta(seconds=REST * last.seconds):
        return False
    confirmed = document_counts.count(scheme_id, filing=Filing.CONFIRMED, language=language)
    if last and last.read_at and confirmed > LARGE and now - first_change < confirmed * WAIT_A_DOCUMENT:
        enough = math.ceil(CHANGED_SHARE * confirmed)
        if not _have_changed(enough, last.read_at, last_change, language, scheme_id):
            return False
    if now - first_change > LONGEST_WAIT:
        return True
    # Labelled documents that are still being read would be missed.
    unread = Work.objects.filter(stage=Stage.FILING, priority__lt=Priority.AGAIN)
    arriving = placed_in(unread, scheme_id, "document__").filter(Q(its_filing=Filing.CONFIRMED))
    settled = now - last_change > QUIET or _desk_has_taught_enough(confirmed, first_change, language, scheme_id)
    return settled and not arriving.exists()


@lru_cache(maxsize=100)
def _have_changed(count: int, since: datetime, _last_change: datetime, language: str, scheme_id: int) -> bool:
    """Whether so many confirmed documents have, also by going to the bin. It is looked up once after each change."""
    changed = Document.objects.in_scheme(scheme_id).filter(Q(its_filing=Filing.CONFIRMED), changed_at__gt=since)
    return changed.filter(language=language)[count - 1 :].exists()


def _desk_has_taught_enough(confirmed: int, since: datetime, language: str, scheme_id: int) -> bool:
    """A small library trains in a moment, and a librarian who never pauses should not go without what she taught it."""
    if confirmed > _SMALL:
        return False
    latest = Label.objects.order_by("-id").values("id")[:_SMALL]
    reviewed = Label.objects.filter(id__in=latest, scheme=scheme_id, source=LabelSource.REVIEW, created_at__gte=since)
    return reviewed.filter(document__language=language).count() >= max(_FEWEST_REVIEWS, _REVIEWED_SHARE * confirmed)


@dataclass(frozen=True)
class Contest:
    """How the active model and its successor did on the same documents."""

    documents: int = 0
    right_before: int = 0
    right: int = 0
    lost: bool = False  # the successor is clearly worse
    # Subjects are hardly ever all right, so for them a mean score decides: "ndcg_at_10", or "f1" of the likely ones.
    measure: str = "accuracy"
    score_before: float = 0.0
    score: float = 0.0


def contest(active: TrainedModel, successor: Model, examples: Sequence[Example]) -> Contest:
    """Compare the two on each document, by predictions that were made without having trained on it."""
    try:
        old = model_files.read(active)
    except ClassifierError:
        return Contest()
    new, of_subjects = successor.held_out, kind_of(active.scheme) == Kind.SUBJECTS
    ranked = of_subjects and old.held_out.ranked is not None and new.ranked is not None

    def answers(held_out: HeldOut) -> dict[int, Sequence[int]]:
        return dict(zip(held_out.keys.tolist(), (ranked and held_out.rankings) or held_out.predicted, strict=True))

    before, now, true = (
        answers(old.held_out),
        answers(new),
        dict(new.counted(list(zip(new.keys.tolist(), new.true, strict=True)))),
    )
    unseen = [example for example in _new_to(old, examples) if example.key in true][-COMPARED:]
    for example, prediction in zip(unseen, old.predict([example.text for example in unseen], DEPTH), strict=True):
        before[example.key] = [topic for topic, _chance in prediction.ranking] if ranked else prediction.topics
    tree, keys = current_tree(active.scheme_id), [key for key in true if key in before]
    truths, earlier, later = ([tree.live_ids(topics[key]) for key in keys] for topics in (true, before, now))
    if not keys:
        return Contest()
    measure = "ndcg_at_10" if ranked else "f1" if of_subjects else "accuracy"
    was, scores = _scores(measure, truths, earlier), _scores(measure, truths, later)
    lost = clearly_lower(scores, was) if of_subjects else clearly_worse(scores, was)
    return Contest(len(keys), was.count(1), scores.count(1), lost, measure, fmean(was), fmean(scores))


def _scores(measure: str, truths: list[list[int]], answers: list[list[int]]) -> list[float]:
    if measure == "ndcg_at_10":
        return document_figures(truths, answers).ndcg_at_10.tolist()
    pairs = [(set(true), set(answer)) for true, answer in zip(truths, answers, strict=True)]
    if measure == "f1":
        return [2 * len(true & answer) / max(len(true) + len(answer), 1) for true, answer in pairs]
    return [float(true == answer) for true, answer in pairs]


def _new_to(model: Model, examples: Sequence[Example]) -> list[Example]:
    """Those that it did not train on, nor on a copy of. Some methods hold out only a part of what they learn."""
    learned = set(model.learned_keys.tolist())
    groups = duplicate_groups(examples, [fingerprint(example.text) for example in examples]).tolist()
    known = {group for group, example in zip(groups, examples, strict=True) if example.key in learned}
    return [example for group, example in zip(groups, examples, strict=True) if group not in known]
