"""Where each language stands with the promise, for the dashboard, the settings page and the API."""

from dataclasses import dataclass

from django.db.models import Count
from django.utils.translation import gettext as _

from library.models import Job, JobStatus, Tightening, TrainedModel
from library.services import groundwork, model_versions, spot_checks, tallies, tightening
from library.services.promise_text import describe_model, describe_rejection, describe_tightening
from library.services.spot_checks import Measure


@dataclass(frozen=True)
class Standing:
    language: str
    model: TrainedModel | None
    earlier_model: TrainedModel | None  # what a rollback would go to
    rejected: TrainedModel | None  # the last training's result, if it lost to the active model
    failure: str  # why the last training failed, if it did
    measure: Measure | None
    earlier_measure: Measure | None
    open_checks: int
    tightening: Tightening | None
    promise: str  # what is archived automatically, or what is missing before anything can be

    @property
    def rejection(self) -> str:
        return describe_rejection(self.rejected) if self.rejected else ""

    @property
    def tightened(self) -> str:
        return describe_tightening(self.tightening) if self.tightening else ""

    @property
    def retrained_since_tightening(self) -> bool:
        return bool(self.model and self.tightening and self.model.created_at > self.tightening.created_at)


def standings() -> list[Standing]:
    """Of each language that has documents or a model."""
    versions = TrainedModel.objects.defer("evaluation", "details")
    models = {model.language: model for model in versions.filter(active=True)}
    limits = {limit.language: limit for limit in tightening.in_force()}
    waiting = dict(spot_checks.open_checks().values_list("round__language").annotate(Count("pk")))
    found = []
    for language in sorted({*tallies.languages(), *models} - {""}):
        model = models.get(language)
        rejected, failure = _last_training(language, model)
        measure, earlier_measure = spot_checks.measures(language)
        found.append(
            Standing(
                language=language,
                model=model,
                earlier_model=model_versions.before(language, model),
                rejected=rejected,
                failure=failure,
                measure=measure,
                earlier_measure=earlier_measure,
                open_checks=waiting.get(language, 0),
                tightening=limits.get(language),
                promise=describe_model(model) if model else _without_model(language),
            )
        )
    return found


def _without_model(language: str) -> str:
    return groundwork.material(language).missing or _("There is enough to learn from, but no model is trained yet.")


def _last_training(language: str, model: TrainedModel | None) -> tuple[TrainedModel | None, str]:
    """Its rejected result, or the cause of its failure. Neither matters once a model has been activated since."""
    ended = Job.objects.filter(
        kind="train", arguments__language=language, status__in=[JobStatus.DONE, JobStatus.FAILED]
    )
    if model:
        ended = ended.filter(finished_at__gt=model.activated_at)
    job = ended.order_by("-id").first()
    if job is None or not job.result.get("rejected"):
        return None, job.error if job else ""
    return TrainedModel.objects.exclude(file="").defer("evaluation").filter(pk=job.result["model"]).first(), ""
