"""The record of work: what remains to be done to documents, and long jobs."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Stage(models.TextChoices):
    FILING = "filing"
    NEAR_DUPLICATES = "near_duplicates"
    KEYWORDS = "keywords"


class Priority(models.IntegerChoices):
    EXPRESS = 0  # somebody is waiting for this one document
    SOON = 1  # a slow upload, or the start of an import: neither should wait for all of a large import
    BULK = 2
    AGAIN = 3  # scored before, by an older model


class Work(models.Model):
    """One stage that one document still has to pass. The row goes when it has."""

    document = models.ForeignKey("Document", models.CASCADE, related_name="work", db_index=False)
    stage = models.CharField(max_length=16, choices=Stage)
    priority = models.SmallIntegerField(choices=Priority)
    size = models.BigIntegerField()  # keeps a batch of books as small in memory as a batch of articles
    # The schemes in which filing is to decide anew, even about a document that a model has archived there.
    schemes = ArrayField(models.BigIntegerField(), default=list)
    attempts = models.SmallIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "stage"], name="work_once_a_stage")]
        indexes = [models.Index(fields=["stage", "priority", "document"], name="work_in_order")]


class JobStatus(models.TextChoices):
    PENDING = "pending", _("Waiting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


UNFINISHED = (JobStatus.PENDING, JobStatus.RUNNING)


class Job(models.Model):
    kind = models.CharField(_("kind"), max_length=30)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=16)
    status = models.CharField(_("status"), max_length=10, choices=JobStatus, default=JobStatus.PENDING)
    progress = models.FloatField(_("progress"), default=0)  # from 0 to 1
    step = models.TextField(_("step"), blank=True)
    result = models.JSONField(default=dict)
    error = models.TextField(_("cause"), blank=True)
    cancel_requested = models.BooleanField(default=False)
    attempts = models.SmallIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        verbose_name = _("job")
        verbose_name_plural = _("jobs")
        indexes = [models.Index(fields=["status", "id"], name="job_status")]

    def __str__(self) -> str:
        return f"{self.kind} #{self.pk}"
