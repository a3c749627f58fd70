"""Training a model on the confirmed documents and, while they are few, on seed words and unlabelled documents."""

import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from classifier.methods import DEFAULT_METHOD, method_class
from classifier.methods.linear import Linear
from classifier.training import arrivals
from classifier.training.given_labels import judged_by
from classifier.training.trainer import train
from library.models import MAIN, Document, Filing, Job, LabelChange
from library.services.base import jobs, locks
from library.services.base.errors import LibraryError
from library.services.documents import document_counts
from library.services.promise import model_versions, tightening
from library.services.topics.schemes import all_schemes
from library.services.trained import concepts, learned_classes, model_basis, training_material
from library.services.training import teaching
from library.services.training.awaiting import await_examples
from library.services.training.examples import confirmed_examples, note_sampling
from library.services.training.retraining import contest


def labelled_languages(scheme_id: int = MAIN) -> list[str]:
    labelled = document_counts.by_language(scheme_id, filing=Filing.CONFIRMED)  # also those not read yet
    return [code for code in sorted(labelled) if Document.objects.confirmed(scheme_id).filter(language=code).exists()]


def obstacles(scheme_id: int = MAIN) -> dict[str, str]:
    """For each language that has documents, why it can have no model, or nothing."""
    return {
        code: material.missing
        for code, material in training_material.materials(filter(None, document_counts.languages()), scheme_id).items()
    }


def plan(
    language: str = "", method: str = "", options: Mapping[str, Any] | None = None, scheme_id: int = MAIN
) -> list[dict[str, Any]]:
    """The arguments of a training job for one language, or for each that can have a model. Refuses what cannot work."""
    missing = {language: training_material.material(language, scheme_id).missing} if language else obstacles(scheme_id)
    if all(missing.values()):
        causes = " ".join(f"{code}: {cause}" for code, cause in missing.items())
        raise LibraryError((causes or training_material.material("", scheme_id).missing) + _other_schemes(scheme_id))
    trainings = []
    for code in (code for code, cause in missing.items() if not cause):
        name, settings = _settings(code, method, options, scheme_id)
        method_class(name)(code, **settings).check_trainable()
        trainings.append({"language": code, "method": name, "options": settings, **jobs.scheme_argument(scheme_id)})
    return trainings


def _other_schemes(scheme_id: int) -> str:
    """Whoever finds nothing to train on may have forgotten to name the scheme."""
    labelled = [scheme.slug for scheme in all_schemes() if scheme.pk != scheme_id and labelled_languages(scheme.pk)]
    message = _("Other schemes have labels. To train one of them, name it: %(slugs)s.")
    return f" {message % {'slugs': ', '.join(labelled)}}" if labelled else ""


def request_training(
    language: str = "",
    method: str = "",
    options: Mapping[str, Any] | None = None,
    user: User | None = None,
    scheme_id: int = MAIN,
) -> list[Job]:
    return [jobs.submit("train", arguments, user) for arguments in plan(language, method, options, scheme_id)]


def _settings(
    language: str, method: str, options: Mapping[str, Any] | None, scheme_id: int
) -> tuple[str, dict[str, Any]]:
    """Without a method, use the method and options of the model last activated, even if its file was lost."""
    used = model_versions.versions(language, scheme_id).exclude(activated_at=None).only("method", "options")
    if not method and (last := used.order_by("-activated_at").first()):
        return last.method, {**last.options, **(options or {})}
    return method or DEFAULT_METHOD, dict(options or {})


def run_training(
    run: jobs.Run,
    language: str,
    method: str = "",
    options: Mapping[str, Any] | None = None,
    automatic: bool = False,
    scheme_id: int = MAIN,
    held: bool = False,
) -> dict[str, Any]:
    active = model_versions.active_model(language, scheme_id)
    method, options = _settings(language, method, options, scheme_id)
    tightening.watch()
    run.progress(0, _("Reading the confirmed documents"))
    await_examples(run, language, scheme_id)
    started = time.monotonic()
    LabelChange.objects.filter(scheme=scheme_id, language=language).delete()
    training_material.remember(language, scheme_id)
    basis = model_basis.present(language, scheme_id)
    material, examples = training_material.material(language, scheme_id), confirmed_examples(language, scheme_id)
    learned, material = learned_classes.lessons(examples, material, scheme_id)
    unlabelled = training_material.unlabelled_texts(language, scheme_id=scheme_id) if material.wants_unlabelled else []
    taught, encoding_began = teaching.Gathered(), time.monotonic()
    if method_class(method) is Linear:
        taught = teaching.gather(material, learned, run.progress, scheme_id)
    started += time.monotonic() - encoding_began  # it is not done again, so it must not lengthen the rest after this
    model = train(
        learned,
        language,
        method,
        options,
        unlabelled=unlabelled,
        seeds=material.seeds,
        names=material.names,
        teaching=taught.teaching,
        concepts=concepts.of_scheme(language, scheme_id),
        subjects=concepts.are_subjects(scheme_id),
        encode=teaching.encoding(material, run.progress),
        progress=run.progress,
    )
    model = judged_by(model, examples, learned)
    taught.note_in(model.details)
    note_sampling(model.details, language, scheme_id)
    sample = training_material.unlabelled_texts(language, arrivals.SAMPLE, scheme_id)
    model = arrivals.weighed_by_arrivals(model, sample, material.unlabelled)
    seconds = time.monotonic() - started
    rejected = False
    # The held-out predictions of an outdated model flatter it, so a contest with it would be unfair.
    if automatic and active and not active.outdated:
        outcome = contest(active, model, examples)
        model.details["contest"], rejected = asdict(outcome), outcome.lost

    with transaction.atomic():
        trained = model_versions.add_version(
            model,
            documents=len(examples),
            seconds=seconds,
            basis=basis,
            user=run.job.user,
            automatic=automatic,
            scheme_id=scheme_id,
        )
        locks.take(locks.Lock.MODELS)
        now = model_versions.active_model(language, scheme_id)
        # A person's choice of model, also one made while this trained, outranks automatic retraining.
        overruled = automatic and now is not None and (now.held or now != active)
        if rejected:
            trained.rejected = True
            trained.save(update_fields=["rejected"])
        elif not overruled:
            model_versions.activate(trained, model.held_out, held=held)
        result = {"model": trained.pk, "version": trained.version, "active": trained.active, "rejected": rejected}
        run.finish(result)
    model_versions.prune()
    return result
