"""Where each language stands with a scheme's promise, for the dashboard, the settings page and the API."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from django.db.models import Count, Max
from django.utils.translation import gettext as _

from library.models import MAIN, Job, JobStatus, Preferences, Scheme, Tightening, TrainedModel
from library.services.base import jobs
from library.services.documents import document_counts
from library.services.promise import model_versions, spot_checks, tightening
from library.services.promise.promise_text import (
    describe_model,
    describe_rejection,
    describe_tightening,
    describe_weakness,
)
from library.services.promise.spot_checks import Measure
from library.services.trained import training_material


@dataclass(frozen=True)
class Standing:
    scheme: Scheme
    language: str
    model: TrainedModel | None
    rejected: TrainedModel | None  # the last training's result, if it lost to the active model
    failure: str  # why the last training failed, if it did
    measure: Measure | None
    earlier_measure: Measure | None
    open_checks: int
    tightening: Tightening | None
    # Of the languages without a model. They are costly to gather, so that is done only if one is asked for.
    materials: Callable[[], dict[str, training_material.Material]]

    @cached_property
    def promise(self) -> str:
        """What is archived automatically, or what is missing before anything can be."""
        if self.model:
            return describe_model(self.model)
        return self.materials()[self.language].missing or _(
            "There is enough to learn from, but no model is trained yet."
        )

    @cached_property
    def earlier_model(self) -> TrainedModel | None:
        """What a rollback would go to."""
        return model_versions.before(self.language, self.scheme.pk)

    @cached_property
    def share(self) -> float:
        """Of the automatic filings that are now drawn for a spot check."""
        usual = Preferences.current().spot_check_share
        return spot_checks.present_share(self.measure.round, usual) if self.measure else usual

    @property
    def per_subject(self) -> bool:
        return bool(self.model and self.model.policy.get("per_subject"))

    @property
    def rejection(self) -> str:
        return describe_rejection(self.rejected) if self.rejected else ""

    @property
    def warning(self) -> str:
        return describe_weakness(self.model) if self.model else ""

    @property
    def tightened(self) -> str:
        return describe_tightening(self.tightening, per_subject=self.per_subject) if self.tightening else ""

    @property
    def retrained_since_tightening(self) -> bool:
        return bool(self.model and self.tightening and self.model.created_at > self.tightening.created_at)


def standings(scheme_id: int = MAIN) -> list[Standing]:
    """Of each language that has documents or a model."""
    versions = TrainedModel.objects.filter(scheme=scheme_id).defer("evaluation")
    models = {model.language: model for model in versions.filter(active=True)}
    limits = {limit.language: limit for limit in tightening.in_force(scheme_id)}
    waiting = dict(spot_checks.open_checks(scheme_id).values_list("round__language").annotate(Count("pk")))
    languages = sorted({*document_counts.languages(), *models} - {""})
    bare = [language for language in languages if language not in models]
    materials = cache(lambda: training_material.materials(bare, scheme_id))
    ended = jobs.in_scheme(scheme_id).filter(kind__in=jobs.TRAININGS, status__in=[JobStatus.DONE, JobStatus.FAILED])
    latest = ended.values("arguments__language").annotate(last=Max("id")).values("last")
    trainings = {job.arguments.get("language"): job for job in Job.objects.filter(pk__in=latest)}
    scheme, found = Scheme.objects.get(pk=scheme_id), []
    for language in languages:
        model = models.get(language)
        rejected, failure = _trouble(trainings.get(language), model)
        measure, earlier_measure = spot_checks.measures(language, scheme_id) if model else (None, None)
        found.append(
            Standing(
                scheme=scheme,
                language=language,
                model=model,
                rejected=rejected,
                failure=failure,
                measure=measure,
                earlier_measure=earlier_measure,
                open_checks=waiting.get(language, 0),
                tightening=limits.get(language),
                materials=materials,
            )
        )
    return found


def _trouble(job: Job | None, model: TrainedModel | None) -> tuple[TrainedModel | None, str]:
    """A training's rejected result, or the cause of its failure. Neither matters once a model is activated after it."""
    if job is None or (model and model.activated_at and job.finished_at and job.finished_at < model.activated_at):
        return None, ""
    if not job.result.get("rejected"):
        return None, job.error
    return TrainedModel.objects.exclude(file="").defer("evaluation").filter(pk=job.result["model"]).first(), ""
