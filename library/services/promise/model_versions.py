"""The line of models of each scheme and language: adding a version, activating one, rolling back, and pruning."""

from collections import Counter
from typing import Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.evaluation.figures import HeldOut
from classifier.model.base import Model
from classifier.model.policy import Policy
from classifier.model.promise import Terms, trade_off
from library.models import (
    MAIN,
    Action,
    ComparisonResult,
    Fault,
    FaultyFile,
    JobStatus,
    LabelChange,
    Scheme,
    Tightening,
    TrainedModel,
)
from library.services.base import audit, deciding_again, jobs, locks
from library.services.base.changes import labels_changed
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.promise import spot_checks
from library.services.promise.terms import terms_of
from library.services.topics.schemes import scheme_with_id
from library.services.trained import confusion, doubtful_labels, figures, model_basis, model_files, training_material
from library.services.trained.coverage import measure_curve

# Besides the active one: the last that were active, to roll back to, and the newest that never were.
KEPT_EARLIER = 3
KEPT_UNUSED = 2
# By scheme: the stamp of its terms when the duty last looked.
_last_seen: dict[int, str] = {}


@transaction.atomic
def add_version(
    model: Model,
    *,
    documents: int,
    seconds: float,
    basis: model_basis.Basis,
    user: User | None = None,
    automatic: bool = False,
    scheme_id: int = MAIN,
) -> TrainedModel:
    """Store a model as its language's next version, without activating it."""
    file, sha256 = model_files.store(model)
    trained = TrainedModel(
        scheme_id=scheme_id,
        language=model.language,
        method=model.method,
        options=dict(model.options),
        file=file,
        sha256=sha256,
        documents=documents,
        seconds=seconds,
        read_at=basis.read_at,
        digest=basis.digest,
        **figures.to_store(model.held_out, scheme_id),
        curve=[list(point) for point in measure_curve(model.held_out)],
        details=model.details,
        automatic=automatic,
        user=user,
    )
    scheme = scheme_with_id(scheme_id)
    _plan(trained, model.held_out, scheme.target_precision, terms_of(scheme))
    trained.policy = trained.planned
    locks.take(locks.Lock.MODELS)
    scheme_with_id(scheme_id)  # refuses a scheme that was removed while the model was being saved
    last = versions(model.language, scheme_id).aggregate(last=Max("version"))["last"]
    trained.version = (last or 0) + 1
    trained.knows_purged = basis.lost_a_document()
    trained.save()
    audit.record(Action.TRAIN, trained)
    return trained


def _plan(trained: TrainedModel, held_out: HeldOut, target: float, terms: Terms) -> None:
    planned, *others = trade_off(held_out, [target, *terms.targets], terms)
    trained.planned, trained.trade_off = planned.as_json(), list(map(traded, others))


def traded(policy: Policy) -> dict[str, Any]:
    """What a target would file, as the settings page and the API show it."""
    figures = {name: getattr(policy, name) for name in ("target", "coverage", "precision", "needed", "subjects_each")}
    return {**figures, "at_broader_class": policy.broader.coverage if policy.broader else 0.0}


def whole_evaluation(trained: TrainedModel) -> dict[str, Any]:
    """A version from before format 3 has the cells of its rarer topics only in its file."""
    stored = trained.evaluation
    if "cells" in stored or len(stored["confusion"]["labels"]) == len(stored["topics"]):
        return stored
    return stored | {"cells": confusion.stored_cells(model_files.read(trained).held_out.evaluation())}


def versions(language: str, scheme_id: int = MAIN) -> QuerySet[TrainedModel]:
    return TrainedModel.objects.filter(scheme=scheme_id, language=language)


def active_model(language: str, scheme_id: int = MAIN) -> TrainedModel | None:
    return versions(language, scheme_id).filter(active=True).first()


def usable() -> QuerySet[TrainedModel]:
    """The versions that a person may activate."""
    return TrainedModel.objects.exclude(file="").filter(knows_purged=False)


@transaction.atomic
def activate(trained: TrainedModel, held_out: HeldOut, *, held: bool = False) -> TrainedModel:
    """Make a version the active one. One that is `held` is not replaced by automatic retraining."""
    locks.take(locks.Lock.MODELS)
    trained.refresh_from_db()
    replaced = versions(trained.language, trained.scheme_id).filter(active=True).update(active=False, held=False)
    trained.active, trained.held, trained.rolled_back, trained.activated_at = True, held, False, timezone.now()
    trained.save(update_fields=["active", "held", "rolled_back", "activated_at"])
    audit.record(Action.ACTIVATE, trained, held=held)
    scheme = scheme_with_id(trained.scheme_id)
    if not _is_planned_for(trained, scheme.target_precision, terms := terms_of(scheme)):
        _plan(trained, held_out, scheme.target_precision, terms)
    _put_in_force(trained, scheme)
    doubtful_labels.renew(trained.language, held_out, trained.scheme_id)
    if not replaced and trained.scheme_id != MAIN:
        deciding_again.place_all(trained.scheme_id)  # in case the job that the new scheme began was cancelled
    return trained


@transaction.atomic
def choose(trained: TrainedModel, *, held: bool | None = None) -> TrainedModel:
    """A person activates a stored version. Unless `held` says otherwise, going back to an earlier one holds it."""
    present = model_basis.present(trained.language, trained.scheme_id)  # before the lock, for which filing waits
    locks.take(locks.Lock.MODELS)
    trained.refresh_from_db()
    if trained.active:
        return trained
    if not usable().filter(pk=trained.pk).exists():
        raise LibraryError(_("This version was pruned. Choose a newer one, or train again."))
    held_out = model_files.read(trained).held_out  # so a lost or damaged version is refused
    activate(trained, held_out, held=_goes_back(trained) if held is None else held)
    if trained.digest == present.digest:
        _call_off_retraining(trained.language, present, trained.scheme_id)
    elif trained.digest and not trained.held:
        labels_changed([trained.language], trained.scheme_id)  # a later training has removed the notes of them
    return trained


def _goes_back(trained: TrainedModel) -> bool:
    """Whether it was in use, and a later one has been too. The results of one comparison are of one age."""
    later = versions(trained.language, trained.scheme_id).filter(version__gt=trained.version)
    later = later.exclude(activated_at=None).exclude(comparison_result__comparison__results__model=trained)
    return trained.activated_at is not None and later.exists()


def _call_off_retraining(language: str, learned: model_basis.Basis, scheme_id: int) -> None:
    LabelChange.objects.filter(scheme=scheme_id, language=language, created_at__lte=learned.read_at).delete()
    training_material.remember(language, scheme_id)
    waiting = jobs.in_scheme(scheme_id).filter(kind="train", status=JobStatus.PENDING, created_at__lte=learned.read_at)
    waiting.filter(arguments__language=language, arguments__automatic=True).update(
        status=JobStatus.CANCELLED, finished_at=timezone.now()
    )


@transaction.atomic
def roll_back(language: str, seen: int | None = None, scheme_id: int = MAIN) -> TrainedModel:
    """Go back to the model that was active before this one, and hold it. `seen` is the id of the one to leave."""
    locks.take(locks.Lock.MODELS)
    current, previous = active_model(language, scheme_id), before(language, scheme_id)
    if seen and current and current.pk != seen:
        message = _("Nothing was rolled back, because version %(version)d has become the active model meanwhile.")
        raise ChangedMeanwhile(message % {"version": current.version})
    if previous is None:
        raise LibraryError(_("There is no earlier model to go back to."))
    versions(language, scheme_id).filter(active=True).update(rolled_back=True)
    return choose(previous, held=True)


def before(language: str, scheme_id: int = MAIN) -> TrainedModel | None:
    """What a rollback would go to: the last to be active, whatever its number, unless it was rolled back itself."""
    earlier = usable().filter(scheme=scheme_id, language=language, active=False, rolled_back=False)
    return earlier.exclude(activated_at=None).defer("evaluation", "details").order_by("-activated_at").first()


@transaction.atomic
def release(trained: TrainedModel) -> TrainedModel:
    """Let automatic retraining replace a model that was rolled back to."""
    if TrainedModel.objects.filter(pk=trained.pk, held=True).update(held=False):
        audit.record(Action.RELEASE, trained)
        labels_changed([trained.language], trained.scheme_id)
    trained.refresh_from_db()
    return trained


@transaction.atomic
def set_target(precision: float, scheme_id: int = MAIN) -> None:
    """Change a scheme's target precision, and with it what each of its active models may archive."""
    locks.take(locks.Lock.MODELS)
    Scheme.objects.filter(pk=scheme_id).update(target_precision=precision)
    follow_scheme(scheme_id)


@transaction.atomic
def follow_scheme(scheme_id: int = MAIN) -> None:
    """Work out anew what its active models may archive, if its target, kind, level or hierarchy has changed."""
    locks.take(locks.Lock.MODELS)
    scheme = scheme_with_id(scheme_id)
    terms = terms_of(scheme)
    for trained in TrainedModel.objects.filter(scheme=scheme_id, active=True):
        if not _is_planned_for(trained, scheme.target_precision, terms):
            before = {**trained.planned, "terms": terms.stamp}
            _plan(trained, model_files.read(trained).held_out, scheme.target_precision, terms)
            _put_in_force(trained, scheme, decide_again=trained.planned != before)


def follow_hierarchies() -> None:
    """A duty: a threshold for broader classes holds only for the hierarchy that it was shown on.

    It waits until that has stood still from one look to the next, since an import may be adding classes.
    """
    for scheme in Scheme.objects.exclude(shallowest_level=None):
        stamp, earlier = terms_of(scheme).stamp, _last_seen.get(scheme.pk)
        _last_seen[scheme.pk] = stamp
        behind = TrainedModel.objects.filter(scheme=scheme, active=True).exclude(planned__terms=stamp)
        if stamp == earlier and behind.exists():
            follow_scheme(scheme.pk)


def _is_planned_for(trained: TrainedModel, target: float, terms: Terms) -> bool:
    return (trained.planned["target"], trained.planned.get("terms", "")) == (target, terms.stamp)


def _put_in_force(trained: TrainedModel, scheme: Scheme, *, decide_again: bool = True) -> None:
    apply_tightening(trained)
    spot_checks.follow_promise(trained.language, scheme.pk)
    if decide_again:
        deciding_again.in_review(trained.language, scheme.pk)


def apply_tightening(trained: TrainedModel) -> None:
    """The one place that says what an active model may archive, so that nothing gets round a tightening."""
    policy = Policy.from_json(trained.planned)
    limit = Tightening.objects.filter(scheme=trained.scheme_id, language=trained.language, lifted_at=None).first()
    trained.policy = (policy.limited(limit.floor, limit.kept) if limit else policy).as_json()
    trained.save(update_fields=["planned", "policy", "trade_off"])


def prune() -> int:
    """Remove the files of old versions. Does nothing while files are being added or backed up."""
    if not _surplus():
        return 0
    with transaction.atomic():
        if not (locks.try_to_take(locks.Lock.FILES) and locks.try_to_take(locks.Lock.MODELS)):
            return 0
        surplus = _surplus()
        for trained in surplus:
            default_storage.delete(trained.file)
        FaultyFile.objects.filter(name__in=[trained.file for trained in surplus]).delete()
        return TrainedModel.objects.filter(pk__in=[item.pk for item in surplus]).update(
            file="", evaluation={}, curve=[], details={}
        )


def _surplus() -> list[TrainedModel]:
    kept: Counter[tuple[int, str, bool]] = Counter()
    inactive = (
        TrainedModel.objects.filter(active=False).exclude(file="").only("scheme", "language", "file", "activated_at")
    )
    # One whose file is missing or damaged is nothing to go back to.
    unfit = Q(file__in=FaultyFile.objects.exclude(fault=Fault.STRAY).values("name")) | Q(knows_purged=True)
    surplus, inactive = list(inactive.filter(unfit)), inactive.exclude(unfit)
    # The last comparison of a scheme and language keeps all its results, so that any can be activated at once.
    compared = ComparisonResult.objects.exclude(model=None).values("comparison__scheme", "comparison__language")
    last = compared.annotate(last=Max("comparison")).values("last")
    inactive = inactive.exclude(comparison_result__comparison__in=last)
    for trained in inactive.order_by(F("activated_at").desc(), "-version"):
        was_active = trained.activated_at is not None
        group = trained.scheme_id, trained.language, was_active
        kept[group] += 1
        if kept[group] > (KEPT_EARLIER if was_active else KEPT_UNUSED):
            surplus.append(trained)
    return surplus
