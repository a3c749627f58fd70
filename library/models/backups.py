"""Backups that were made, and what checking the stored files found."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Backup(models.Model):
    path = models.TextField()
    size = models.BigIntegerField()  # of a snapshot, only what it added to the folder
    documents = models.BigIntegerField()
    faulty = models.PositiveIntegerField()  # files that were already missing, damaged or archived
    # Made by a worker in the folder of backups, where retention may remove it.
    rotated = models.BooleanField(default=False)
    removed = models.BooleanField(default=False)
    # As the worker that makes backups last saw it, for machines that cannot see its folder.
    gone = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)


class Verification(models.Model):
    files = models.BigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)


class Fault(models.TextChoices):
    MISSING = "missing", _("Missing")
    DAMAGED = "damaged", _("Damaged")
    ARCHIVED = "archived", _("In cold storage")
    STRAY = "stray", _("Stray")


class FaultyFile(models.Model):
    """A finding of the last verification, or of a backup since. It goes when the file is mended."""

    name = models.TextField(primary_key=True)  # in the library's storage
    fault = models.CharField(max_length=8, choices=Fault)
