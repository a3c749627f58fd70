"""Versions of the model of each scheme and language."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from library.models.schemes import MAIN, Scheme, scheme_field


def project_name(language: str, scheme: Scheme) -> str:
    """A scheme and a language in one word: `tr` for the main scheme, and `dewey-tr` for a further one."""
    return language if scheme.is_main else f"{scheme.slug}-{language}"


class TrainedModelManager(models.Manager["TrainedModel"]):
    def get_queryset(self) -> models.QuerySet["TrainedModel"]:
        """An evaluation is read only when it is used."""
        return super().get_queryset().defer("evaluation")


class TrainedModel(models.Model):
    scheme = scheme_field()
    language = models.CharField(_("language"), max_length=8)
    version = models.PositiveIntegerField(_("version"))
    method = models.CharField(_("method"), max_length=30)
    options = models.JSONField(default=dict)
    # A pruned version has no file. Its row stays, because labels name it as their source.
    file = models.TextField(blank=True)
    sha256 = models.CharField(max_length=64)
    documents = models.PositiveIntegerField(_("documents"))
    seconds = models.FloatField()
    # See `services.trained.model_basis`. Versions from before format 3 have neither.
    read_at = models.DateTimeField(null=True)
    digest = models.CharField(max_length=64, blank=True, default="")
    # It may have learned from a document that has been purged, so its file must go.
    knows_purged = models.BooleanField(default=False)
    evaluation = models.JSONField(default=dict)  # on held-out documents, with topics by id
    # The evaluation without its topics and cells, which may be megabytes. Lists and the dashboard read only this.
    figures = models.JSONField(default=dict, db_default={})
    curve = models.JSONField(default=list)  # [[coverage, precision, confidence], ...], on the same documents
    details = models.JSONField(default=dict)
    planned = models.JSONField(default=dict)  # what its held-out cases allow it to archive, for the current target
    policy = models.JSONField(default=dict)  # what it may archive: the same, unless spot checks tightened it
    trade_off = models.JSONField(default=list)  # how much it would archive at each of several targets
    active = models.BooleanField(_("active"), default=False)
    # Set by a rollback: automatic retraining leaves this model in place until it is released.
    held = models.BooleanField(_("held"), default=False)
    # Set on the version that a rollback left, so that the next rollback goes further back and not to it.
    rolled_back = models.BooleanField(default=False)
    automatic = models.BooleanField(default=False)
    rejected = models.BooleanField(default=False)  # trained automatically, and clearly worse than the active one
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(_("trained"), default=timezone.now)
    activated_at = models.DateTimeField(null=True)

    objects = TrainedModelManager()

    class Meta:
        verbose_name = _("model")
        verbose_name_plural = _("models")
        indexes = [models.Index(fields=["id"], condition=~models.Q(file=""), name="model_with_file")]
        constraints = [
            models.UniqueConstraint(fields=["scheme", "language", "version"], name="model_version"),
            models.UniqueConstraint(
                fields=["scheme", "language"], condition=models.Q(active=True), name="one_active_model_a_language"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.project} v{self.version} ({self.method})"

    @property
    def project(self) -> str:
        return self.language if self.scheme_id == MAIN else project_name(self.language, self.scheme)

    @property
    def outdated(self) -> bool:
        """Trained before format 3, when held-out figures could be much too high."""
        return not self.digest


class TrainingInput(models.Model):
    """The topics' words and the unlabelled documents at the last training. If they change enough, it is repeated."""

    scheme = scheme_field()
    language = models.CharField(max_length=8)
    seeds = models.CharField(max_length=64, blank=True)  # a digest of the topics' names and seed words
    unlabelled = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["language", "scheme"], name="one_training_input_a_language")]
