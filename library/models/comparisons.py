"""Methods tried side by side on the labels of one scheme and language."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from library.models.schemes import scheme_field


class Comparison(models.Model):
    job = models.OneToOneField("Job", models.PROTECT, null=True, related_name="comparison")
    scheme = scheme_field()
    language = models.CharField(_("language"), max_length=8)
    folds = models.PositiveSmallIntegerField(_("folds"))
    documents = models.PositiveIntegerField(_("documents"), default=0)
    # A digest of the examples, so that a job that is taken up again never mixes two sets of folds.
    digest = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("comparison")
        verbose_name_plural = _("comparisons")

    def __str__(self) -> str:
        return _("Comparison %(number)s") % {"number": self.pk}


class ComparisonResult(models.Model):
    """One method with one setting. It keeps its own figures, which outlive its model's file."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="results")
    method = models.CharField(max_length=30)
    options = models.JSONField(default=dict)  # only those that were asked for
    model = models.OneToOneField("TrainedModel", models.PROTECT, null=True, related_name="comparison_result")
    error = models.TextField(blank=True)
    evaluation = models.JSONField(default=dict)
    details = models.JSONField(default=dict)
    policy = models.JSONField(default=dict)
    training_seconds = models.FloatField(null=True)  # all the folds and the final model
    test_seconds = models.FloatField(null=True)
    test_documents = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        settings = [value if isinstance(value, str) else f"{name}={value}" for name, value in self.options.items()]
        return f"{self.method} ({', '.join(settings)})" if settings else self.method

    @property
    def documents_a_second(self) -> float:
        return (self.test_documents or 0) / self.test_seconds if self.test_seconds else 0.0
