"""Comparing methods on the library's own labels, on the same folds, and making one result the active model."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from classifier.examples import ClassifierError, Example
from classifier.methods import METHODS, method_class
from library.models import MAIN, Comparison, ComparisonResult, Document, Job, TrainedModel
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.promise import model_versions
from library.services.trained import concepts, model_basis
from library.services.training import training_jobs
from library.services.training.awaiting import await_examples
from library.services.training.examples import confirmed_examples, note_sampling

DEFAULT_FOLDS = 5
MOST_FOLDS = 20
# What is compared when nobody chooses: one method of each paper, beside the default.
DEFAULT_METHODS = ("linear", "keywords", "doc2vec-svm", "welm")
TIMED_DOCUMENTS = 500


@transaction.atomic
def start(
    language: str = "",
    methods: Sequence[str] = (),
    preprocessings: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    *,
    folds: int = DEFAULT_FOLDS,
    user: User | None = None,
    here: bool = False,
    scheme_id: int = MAIN,
) -> Comparison:
    """Queue a comparison, or refuse it at once. With `here`, the caller runs its job instead of a worker."""
    if not 2 <= folds <= MOST_FOLDS:
        raise LibraryError(_("Choose from 2 to %(most)d folds.") % {"most": MOST_FOLDS})
    comparison = Comparison.objects.create(scheme_id=scheme_id, language=_language(language, scheme_id), folds=folds)
    ComparisonResult.objects.bulk_create(
        ComparisonResult(comparison=comparison, method=method, options=settings)
        for method, settings in _trials(comparison.language, methods, preprocessings, dict(options or {}))
    )
    comparison.job = (jobs.create_here if here else jobs.submit)(
        "compare", {"comparison": comparison.pk, **jobs.scheme_argument(scheme_id)}, user
    )
    comparison.save(update_fields=["job"])
    return comparison


def _language(asked: str, scheme_id: int) -> str:
    labelled = training_jobs.labelled_languages(scheme_id)
    if not labelled or (asked and asked not in labelled):
        raise LibraryError(_("There is nothing to learn from yet. Import or confirm documents with topics."))
    if not asked and len(labelled) > 1:
        raise LibraryError(_("Choose a language: %(languages)s.") % {"languages": ", ".join(labelled)})
    language = asked or labelled[0]
    documents = Document.objects.confirmed(scheme_id).filter(language=language)
    if documents.values_list(F("its_topics")).distinct()[:2].count() < 2:
        raise LibraryError(_("A comparison needs confirmed documents of at least two topics."))
    return language


def _trials(
    language: str, methods: Sequence[str], preprocessings: Sequence[str], options: dict[str, Any]
) -> list[tuple[str, dict[str, Any]]]:
    """Each method with the options that it has, and once for each preprocessing if it has that."""
    classes = {name: method_class(name) for name in methods or DEFAULT_METHODS}
    variants = [options | {"preprocessing": name} for name in preprocessings] or [options]
    if unused := variants[0].keys() - {name for kind in classes.values() for name in kind.defaults}:
        message = _("None of the chosen methods has the option %(names)s.")
        raise LibraryError(message % {"names": ", ".join(sorted(unused))})
    trials = []
    for name in sorted(classes, key=list(METHODS).index):
        kind = classes[name]
        kind.check_trainable()
        for variant in variants:
            settings = {option: value for option, value in variant.items() if option in kind.defaults}
            kind(language, **settings)
            if (name, settings) not in trials:
                trials.append((name, settings))
    return trials


def run_comparison(run: jobs.Run, comparison: int, scheme_id: int = MAIN) -> dict[str, Any]:
    """Results are kept as they come, so cancelling loses only the one in hand, and so does a dead worker."""
    row = Comparison.objects.get(pk=comparison, scheme=scheme_id)
    run.progress(0, _("Reading the confirmed documents"))
    await_examples(run, row.language, row.scheme_id)
    basis = model_basis.present(row.language, row.scheme_id)
    examples = confirmed_examples(row.language, row.scheme_id)
    digest = _digest(examples)
    if row.digest != digest:
        with transaction.atomic():
            Comparison.objects.filter(pk=row.pk).update(digest=digest, documents=len(examples))
            row.results.update(model=None, error="", evaluation={}, details={}, policy={})

    results = list(row.results.all())
    for number, result in enumerate(results):
        if not (result.model_id or result.error):
            _try(run, result, examples, basis, (number / len(results), 1 / len(results)))
    if all(result.error for result in results):
        raise LibraryError(results[0].error)
    return {"comparison": row.pk}


def _digest(examples: Sequence[Example]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(repr(example).encode())
    return digest.hexdigest()


def _try(
    run: jobs.Run,
    result: ComparisonResult,
    examples: Sequence[Example],
    basis: model_basis.Basis,
    part: tuple[float, float],
) -> None:
    from classifier.training.trainer import train

    def progress(share: float, step: str) -> None:
        run.progress(part[0] + part[1] * share, f"{result}: {step}")

    comparison, started = result.comparison, time.monotonic()
    try:
        model = train(
            examples,
            comparison.language,
            result.method,
            result.options,
            concepts=concepts.of_scheme(comparison.language, comparison.scheme_id),
            subjects=concepts.are_subjects(comparison.scheme_id),
            folds=comparison.folds,
            progress=progress,
        )
    except ClassifierError as refusal:
        result.error = str(refusal)
        result.save(update_fields=["error"])
        return
    result.training_seconds = time.monotonic() - started
    note_sampling(model.details, comparison.language, comparison.scheme_id)

    timed = [example.text for example in examples[:: -(-len(examples) // TIMED_DOCUMENTS)]]
    model.predict(timed)  # or the first method would pay for what is loaded on first use
    started = time.process_time()
    model.predict(timed)
    result.test_seconds, result.test_documents = time.process_time() - started, len(timed)

    with transaction.atomic():
        result.model = trained = model_versions.add_version(
            model,
            documents=len(examples),
            seconds=result.training_seconds,
            basis=basis,
            user=run.job.user,
            scheme_id=comparison.scheme_id,
        )
        result.evaluation, result.details, result.policy = trained.evaluation, trained.details, trained.policy
        result.save()
        run.checkpoint()


@transaction.atomic
def activate(result: ComparisonResult, user: User | None = None, *, here: bool = False) -> TrainedModel | Job:
    """Make a result the active model. If its file was pruned, that takes a training, whose job is returned."""
    if result.model is None:
        raise LibraryError(_("This method has no result to use."))
    if model_versions.usable().filter(pk=result.model.pk).exists():
        return model_versions.choose(result.model, held=False)  # this chooses a method, and is no rollback
    if trained := in_use(result, model_versions.active_model(result.model.language, result.model.scheme_id)):
        return trained
    [arguments] = training_jobs.plan(result.model.language, result.method, result.model.options, result.model.scheme_id)
    return (jobs.create_here if here else jobs.submit)("train", arguments, user)


def in_use(result: ComparisonResult, active: TrainedModel | None) -> TrainedModel | None:
    """The active model, if it is this result's, or was trained later with the same method and settings."""
    own = result.model
    if own and active and (active.method, active.options) == (own.method, own.options):
        return active if active.version >= own.version else None
    return None
