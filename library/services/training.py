"""Training a language's model on the library's confirmed documents."""

import time
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from classifier.examples import Example
from classifier.methods import DEFAULT_METHOD, method_class
from classifier.training import train
from library.models import Document, Job, LabelChange, LabelSource, TrainedModel
from library.services import jobs, locks, model_versions
from library.services.errors import LibraryError
from library.services.reading import text_of
from library.services.retraining import may_replace


def labelled_languages() -> list[str]:
    return sorted(Document.objects.confirmed().values_list("language", flat=True).distinct())


def confirmed_examples(language: str) -> list[Example]:
    """Every label that a person gave; never a model's."""
    documents = Document.objects.confirmed().filter(language=language).order_by("id")
    rows = documents.values_list(
        "id", "title", "abstract", "content__text", "topics", "label_source", "similar_to"
    )
    return [
        Example(key, text_of(title, abstract, text), tuple(topics), source != LabelSource.BULK, same_as)
        for key, title, abstract, text, topics, source, same_as in rows.iterator(chunk_size=2000)
    ]


def plan(
    language: str = "", method: str = "", options: Mapping[str, Any] | None = None
) -> list[dict[str, Any]]:
    """The arguments of a training job for one language, or for each that has labels. Refuses what cannot work."""
    labelled = labelled_languages()
    if not labelled or (language and language not in labelled):
        raise LibraryError(_("There is nothing to learn from yet. Import or confirm documents with topics."))
    trainings = []
    for code in [language] if language else labelled:
        name, settings = _settings(model_versions.active_model(code), method, options)
        method_class(name)(code, **settings).check_trainable()
        trainings.append({"language": code, "method": name, "options": settings})
    return trainings


def request_training(
    language: str = "", method: str = "", options: Mapping[str, Any] | None = None, user: User | None = None
) -> list[Job]:
    return [jobs.submit("train", arguments, user) for arguments in plan(language, method, options)]


def _settings(
    active: TrainedModel | None, method: str, options: Mapping[str, Any] | None
) -> tuple[str, dict[str, Any]]:
    """Without a method, the active model's method and settings go on."""
    if active and not method:
        return active.method, {**active.options, **(options or {})}
    return method or DEFAULT_METHOD, dict(options or {})


def run_training(
    run: jobs.Run,
    language: str,
    method: str = "",
    options: Mapping[str, Any] | None = None,
    automatic: bool = False,
) -> dict[str, Any]:
    started = time.monotonic()
    active = model_versions.active_model(language)
    method, options = _settings(active, method, options)
    run.progress(0, _("Reading the confirmed documents"))
    LabelChange.objects.filter(language=language).delete()
    examples = confirmed_examples(language)
    model = train(examples, language, method, options, progress=run.progress)
    seconds = time.monotonic() - started
    rejected = automatic and active is not None and not may_replace(active, model, examples)

    with transaction.atomic():
        trained = model_versions.add_version(
            model, documents=len(examples), seconds=seconds, user=run.job.user, automatic=automatic
        )
        locks.take(locks.Lock.MODELS)
        now = model_versions.active_model(language)
        # A person's choice of model, also one made while this trained, outranks automatic retraining.
        overruled = automatic and now is not None and (now.held or now != active)
        if rejected:
            trained.rejected = True
            trained.save(update_fields=["rejected"])
        elif not overruled:
            model_versions.activate(trained)
        run.checkpoint()
    model_versions.prune()
    return {"model": trained.pk, "version": trained.version, "active": trained.active, "rejected": rejected}
