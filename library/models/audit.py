"""The audit trail, and recent failed logins."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Action(models.TextChoices):
    ADD = "add", _("Added a document")
    UPDATE = "update", _("Updated a document")
    LABEL = "label", _("Gave topics")
    UNDO_REVIEW = "undo_review", _("Undid a review")
    EDIT = "edit", _("Edited a document")
    BULK_EDIT = "bulk_edit", _("Started a bulk edit")
    UNDO_BULK_EDIT = "undo_bulk_edit", _("Undid a bulk edit")
    BAR_WORD = "bar_word", _("Barred a word")
    ALLOW_WORD = "allow_word", _("Allowed a word again")
    DISMISS = "dismiss", _("Kept a near-duplicate")
    FILE_AGAIN = "file_again", _("Had documents filed again")
    TRASH = "trash", _("Moved to the bin")
    RESTORE = "restore", _("Restored from the bin")
    PURGE = "purge", _("Purged")
    IMPORT = "import", _("Started an import")
    UNDO_IMPORT = "undo_import", _("Undid an import")
    DELETE_UPLOAD = "delete_upload", _("Deleted an import's uploaded file")
    REPOSITORY = "repository", _("Saved a repository to harvest")
    REMOVE_REPOSITORY = "remove_repository", _("Stopped harvesting a repository")
    CANCEL = "cancel", _("Stopped a job")
    TOPIC = "topic", _("Saved a topic")
    MERGE = "merge", _("Merged a topic")
    RETIRE = "retire", _("Retired a topic")
    VOCABULARY = "vocabulary", _("Imported a vocabulary")
    TRAIN = "train", _("Trained a model")
    ACTIVATE = "activate", _("Activated a model")
    INSTALL_ENCODER = "install_encoder", _("Installed an encoder")
    REMOVE_ENCODER = "remove_encoder", _("Removed the encoder")
    RELEASE = "release", _("Released a model")
    LIFT = "lift", _("Lifted a tightening")
    SETTINGS = "settings", _("Changed the settings")
    ADD_SCHEME = "add_scheme", _("Added a scheme")
    REMOVE_SCHEME = "remove_scheme", _("Removed a scheme")
    ACCOUNT = "account", _("Saved an account")
    PASSWORD = "password", _("Set a password")
    LOGIN = "login", _("Logged in")
    TOKEN = "token", _("Made a token")
    REVOKE = "revoke", _("Revoked a token")
    BACKUP = "backup", _("Made a backup")
    RESTORE_BACKUP = "restore_backup", _("Restored a backup")
    MEND = "mend", _("Mended a file")
    SET_ASIDE = "set_aside", _("Set stray files aside")


class Channel(models.TextChoices):
    ADMIN = "admin", _("Admin")
    API = "api", _("API")
    COMMAND = "command", _("Command")
    WORKER = "worker", _("Worker")


class AuditEntry(models.Model):
    """One change, however many documents it touched. Entries are only added, and only a purge edits one."""

    created_at = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    channel = models.CharField(max_length=8, choices=Channel)
    address = models.TextField(blank=True)
    action = models.CharField(max_length=20, choices=Action)
    subject = models.TextField(blank=True)
    # Numbers only, so that nothing of a purged document stays here.
    documents = ArrayField(models.BigIntegerField(), default=list)
    details = models.JSONField(default=dict)

    class Meta:
        indexes = [
            models.Index(fields=["action", "id"], name="audit_action"),
            models.Index(fields=["created_at"], name="audit_time"),
            GinIndex(fields=["documents"], name="audit_documents"),
        ]


class LoginAttempt(models.Model):
    """A login that failed, or is still being checked."""

    # A digest, because people type their password into the wrong field.
    account = models.CharField(max_length=64, db_index=True)
    # The caller's address or, for a browser that has logged in to the account before, that browser.
    origin = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
