"""Training a language's model on the library's confirmed documents and, while they are few, its groundwork."""

import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext as _

from classifier.examples import Example
from classifier.methods import DEFAULT_METHOD, method_class
from classifier.training import arrivals
from classifier.training.spool import Spool
from classifier.training.trainer import train
from library.models import (
    Document,
    Filing,
    ImportRow,
    Job,
    LabelChange,
    LabelSource,
    Outcome,
    Stage,
    TrainedModel,
    Work,
)
from library.services.base import jobs, locks
from library.services.base.errors import LibraryError
from library.services.documents import document_counts, near_duplicates
from library.services.documents.reading import text_of
from library.services.documents.series import series_of
from library.services.promise import model_versions, tightening
from library.services.trained import model_basis, training_material
from library.services.training.retraining import contest

# The last batch may be in another worker's hands. If that one has died, training goes on without it.
_PAUSE, _MOST_PAUSES = 0.1, 300


def labelled_languages() -> list[str]:
    labelled = document_counts.languages(
        document_counts.live().filter(filing=Filing.CONFIRMED)
    )  # also those not read yet
    return [code for code in labelled if Document.objects.confirmed().filter(language=code).exists()]


def confirmed_examples(language: str) -> list[Example]:
    """Every label that a person gave; never a model's."""
    documents = Document.objects.confirmed().filter(language=language).order_by("id")
    imported = ImportRow.objects.filter(document_id=OuterRef("pk"), effect=Outcome.CREATED).values("imported")[:1]
    rows = documents.values_list(
        *("id", "title", "abstract", "content__text", "topics", "label_source", "similar_to"),
        *("metadata", "content__marc", "identifiers", "publisher", "authors", Subquery(imported)),
    )
    keep = Spool().keep
    return [
        Example(
            key, keep(text_of(title, abstract, text)), tuple(topics), by != LabelSource.BULK, same, series_of(*rest)
        )
        for key, title, abstract, text, topics, by, same, *rest in rows.iterator(chunk_size=200)
    ]


def await_near_duplicates(run: jobs.Run, language: str) -> None:
    """Help to flag those among the confirmed. Unflagged, they would straddle the folds and flatter the model."""
    waiting = Work.objects.filter(
        stage=Stage.NEAR_DUPLICATES, document__language=language, document__filing=Filing.CONFIRMED
    )
    pauses = 0
    while pauses < _MOST_PAUSES and waiting.exists():
        run.progress(0, _("Reading the confirmed documents"))
        if not near_duplicates.flag_next_batch():
            pauses += 1
            time.sleep(_PAUSE)


def obstacles() -> dict[str, str]:
    """For each language that has documents, why it can have no model, or nothing."""
    return {
        code: material.missing
        for code, material in training_material.materials(filter(None, document_counts.languages())).items()
    }


def plan(language: str = "", method: str = "", options: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
    """The arguments of a training job for one language, or for each that can have a model. Refuses what cannot work."""
    missing = {language: training_material.material(language).missing} if language else obstacles()
    if all(missing.values()):
        raise LibraryError(
            " ".join(f"{code}: {cause}" for code, cause in missing.items()) or training_material.material("").missing
        )
    trainings = []
    for code in (code for code, cause in missing.items() if not cause):
        name, settings = _settings(code, method, options)
        method_class(name)(code, **settings).check_trainable()
        trainings.append({"language": code, "method": name, "options": settings})
    return trainings


def request_training(
    language: str = "", method: str = "", options: Mapping[str, Any] | None = None, user: User | None = None
) -> list[Job]:
    return [jobs.submit("train", arguments, user) for arguments in plan(language, method, options)]


def _settings(language: str, method: str, options: Mapping[str, Any] | None) -> tuple[str, dict[str, Any]]:
    """Without a method, those of the model last activated go on, also if its file was lost."""
    used = TrainedModel.objects.filter(language=language).exclude(activated_at=None).only("method", "options")
    if not method and (last := used.order_by("-activated_at").first()):
        return last.method, {**last.options, **(options or {})}
    return method or DEFAULT_METHOD, dict(options or {})


def run_training(
    run: jobs.Run,
    language: str,
    method: str = "",
    options: Mapping[str, Any] | None = None,
    automatic: bool = False,
) -> dict[str, Any]:
    active = model_versions.active_model(language)
    method, options = _settings(language, method, options)
    tightening.watch()
    run.progress(0, _("Reading the confirmed documents"))
    await_near_duplicates(run, language)
    started = time.monotonic()
    LabelChange.objects.filter(language=language).delete()
    training_material.remember(language, training_material.unlabelled_counts()[language])
    basis = model_basis.present(language)
    material, examples = training_material.material(language), confirmed_examples(language)
    unlabelled = training_material.unlabelled_texts(language) if material.wants_unlabelled else []
    model = train(
        examples,
        language,
        method,
        options,
        unlabelled=unlabelled,
        seeds=material.seeds,
        names=material.names,
        progress=run.progress,
    )
    sample = training_material.unlabelled_texts(language, arrivals.SAMPLE)
    model = arrivals.weighed_by_arrivals(model, sample, material.unlabelled)
    seconds = time.monotonic() - started
    rejected = False
    # The held-out predictions of an outdated model flatter it, so a contest with it would be unfair.
    if automatic and active and not active.outdated:
        outcome = contest(active, model, examples)
        model.details["contest"], rejected = asdict(outcome), outcome.lost

    with transaction.atomic():
        trained = model_versions.add_version(
            model, documents=len(examples), seconds=seconds, basis=basis, user=run.job.user, automatic=automatic
        )
        locks.take(locks.Lock.MODELS)
        now = model_versions.active_model(language)
        # A person's choice of model, also one made while this trained, outranks automatic retraining.
        overruled = automatic and now is not None and (now.held or now != active)
        if rejected:
            trained.rejected = True
            trained.save(update_fields=["rejected"])
        elif not overruled:
            model_versions.activate(trained, model.held_out)
        run.checkpoint()
    model_versions.prune()
    return {"model": trained.pk, "version": trained.version, "active": trained.active, "rejected": rejected}
