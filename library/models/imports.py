"""Imports of collections, what became of each of their rows, and the headings that no topic was found for."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from library.models.labels import LabelSource
from library.models.schemes import scheme_field
from library.models.work import JobStatus


class Outcome(models.TextChoices):
    CREATED = "created", _("Created")
    UPDATED = "updated", _("Updated")
    DUPLICATE = "duplicate", _("Duplicate")
    FAILED = "failed", _("Failed")
    DELETED = "deleted", _("Marked as deleted")


# What undoing its import did with a row's document. A shared one is spared while a later import that has it stands.
BINNED, REVERTED, SPARED, SHARED = "binned", "reverted", "spared", "shared"


class Import(models.Model):
    name = models.TextField(_("name"))
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    # What it reads: an uploaded file, or the paths given to the command with a digest of their sizes and times.
    original = models.ForeignKey("Original", models.PROTECT, null=True, related_name="imports")
    paths = models.JSONField(default=list)
    signature = models.CharField(max_length=64, blank=True)
    # The uploaded file goes once all of it is in the library. Otherwise it stays until then, or for good.
    keep_until = models.DateTimeField(null=True)

    options = models.JSONField(default=dict)  # see services.intake.import_options
    dry_run = models.BooleanField(_("dry run"), default=False)
    # The import whose file this one corrects. After several corrections it is still the first.
    mends = models.ForeignKey("self", models.SET_NULL, null=True, related_name="mendings")
    # The dry run that it carries out.
    tried = models.OneToOneField("self", models.SET_NULL, null=True, related_name="carried_out")
    preview = models.JSONField(default=dict)  # how its tables were read: see services.intake.import_preview

    # The job only reads. The import is finished when the workers have filed what it read.
    job = models.OneToOneField("Job", models.SET_NULL, null=True, related_name="+")
    read_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(_("finished"), null=True)
    undo_job = models.OneToOneField("Job", models.SET_NULL, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)
    # It is too old to be undone or resumed; and most of its rows are gone. See services.intake.old_imports.
    expired = models.BooleanField(default=False, db_default=False)
    pruned = models.BooleanField(default=False, db_default=False)

    created = models.IntegerField(_("created"), default=0)
    updated = models.IntegerField(_("updated"), default=0)
    duplicates = models.IntegerField(_("duplicates"), default=0)
    failed = models.IntegerField(_("failed"), default=0)
    deleted = models.IntegerField(_("marked as deleted"), default=0)

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")
        # The schedule reads only these, however many imports there have been.
        indexes = [
            models.Index(fields=["id"], condition=models.Q(finished_at=None), name="import_unfinished"),
            models.Index(fields=["id"], condition=models.Q(pruned=False), name="import_not_pruned"),
        ]

    def __str__(self) -> str:
        return self.name

    def with_mendings(self) -> models.QuerySet["Import"]:
        """The first import of its file and those that have mended it and stand, the latest first."""
        first = self.mends_id or self.pk
        mendings = models.Q(mends=first, dry_run=False, undone_at=None)
        return Import.objects.filter(models.Q(pk=first) | mendings).order_by("-id")

    @property
    def rows_read(self) -> int:
        """Also the place at which an interrupted import goes on."""
        return self.created + self.updated + self.duplicates + self.failed + self.deleted

    @property
    def status(self) -> JobStatus:
        if self.finished_at:
            return JobStatus.DONE
        if self.read_at:
            return JobStatus.RUNNING
        if self.job is None or self.job.status in (JobStatus.FAILED, JobStatus.CANCELLED):
            return JobStatus.FAILED
        return JobStatus.PENDING if self.job.status == JobStatus.PENDING else JobStatus.RUNNING


class ImportRow(models.Model):
    imported = models.ForeignKey(Import, models.CASCADE, related_name="rows", db_index=False)
    position = models.IntegerField()  # within the whole import, from 1
    file = models.TextField()
    number = models.IntegerField(null=True)  # the line or row within its file
    external_id = models.TextField(blank=True)
    title = models.TextField(blank=True)  # only in a dry run, whose rows have no documents to name them
    outcome = models.CharField(max_length=10, choices=Outcome)
    # Why it failed, or what the library did not take from it. Each remark has a line of its own.
    message = models.TextField(blank=True)
    # What it did to the library: created, updated, deleted or nothing. An unreadable file has failed, yet is kept.
    effect = models.CharField(max_length=10, blank=True)
    undone = models.CharField(max_length=10, blank=True)
    # No foreign key: the report outlives a purged document.
    document_id = models.BigIntegerField(null=True, db_index=True)
    repeats = models.BigIntegerField(null=True)  # the earlier document that a created one probably repeats

    class Meta:
        constraints = [models.UniqueConstraint(fields=["imported", "position"], name="import_row_once")]
        indexes = [
            models.Index(fields=["imported", "position"], condition=~models.Q(message=""), name="import_row_remarks")
        ]


class PackedRows(models.Model):
    """What stays of a run of an old import's rows: the document that each stood for."""

    imported = models.ForeignKey(Import, models.CASCADE, related_name="packed_rows", db_index=False)
    first = models.IntegerField()  # the number of rows before them
    documents = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["imported", "first"], name="packed_rows_once")]


class UnknownHeading(models.Model):
    """One record's heading that its controlled scheme does not know. It waits there until it means a topic."""

    document = models.ForeignKey("Document", models.CASCADE, related_name="unknown_headings")
    scheme = scheme_field()
    key = models.UUIDField(db_index=True)  # the same for every record that has the heading in that scheme
    name = models.TextField()
    uri = models.TextField(blank=True)
    notation = models.TextField(blank=True)
    language = models.CharField(max_length=8, blank=True)
    nearest = models.IntegerField(null=True)  # the topic whose name is most like it
    label_source = models.CharField(max_length=10, choices=LabelSource)  # of the label that it was to be part of
    # The topics that its document kept only because the record brought no known one.
    in_place_of = ArrayField(models.IntegerField(), default=list)
    imported = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="+")
    # The import that took it off the record. It is kept so that undoing that import can put it back.
    removed_by = models.ForeignKey("Import", models.CASCADE, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["scheme"], condition=models.Q(removed_by=None), name="heading_on_record")]


class HeadingDecision(models.Model):
    """The topic that an unknown heading means, in later imports too. Without a topic, the heading was dismissed."""

    key = models.UUIDField(primary_key=True)
    scheme = scheme_field()
    name = models.TextField(blank=True)  # only of a mapped one: a dismissed one goes with its last record
    topic = models.IntegerField(null=True)
