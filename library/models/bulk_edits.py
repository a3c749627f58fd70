"""One change to many documents, and what it did to each, so that it can be undone."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class BulkOutcome(models.TextChoices):
    CHANGED = "changed", _("Changed")
    UNCHANGED = "unchanged", _("Nothing to change")
    NEWER = "newer", _("Left alone: changed since the preview")
    SPOT_CHECK = "spot_check", _("Left alone: waiting for a spot check")
    GONE = "gone", _("Left alone: in the bin")
    RESTORED = "restored", _("Put back")
    SPARED = "spared", _("Not put back: changed again since")


class BulkEdit(models.Model):
    change = models.JSONField()  # what `services/bulk_edits/changes.py` reads
    documents = models.TextField()  # their ids, packed. They are chosen once, since the edit may change a list
    total = models.PositiveIntegerField()
    preview = models.JSONField(null=True)
    done = models.PositiveIntegerField(default=0)  # how many of its documents it has been through
    results = models.JSONField(default=dict)  # documents by `BulkOutcome`
    job = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="+")  # the latest
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    undone_at = models.DateTimeField(null=True)  # when that was first asked for
    # It is too old to be undone or gone on with. Its `documents` are emptied once its rows have been pruned.
    expired = models.BooleanField(default=False, db_default=False)


class BulkEditRow(models.Model):
    """What an edit did to a document. One that had nothing to change has no row."""

    edit = models.ForeignKey(BulkEdit, models.CASCADE, related_name="rows", db_index=False)
    document = models.ForeignKey("Document", models.CASCADE, related_name="+")
    outcome = models.CharField(max_length=10, choices=BulkOutcome)
    before = models.JSONField(default=dict)
    after = models.JSONField(null=True)

    class Meta:
        indexes = [models.Index(fields=["edit", "outcome", "document"], name="bulk_edit_rows")]
