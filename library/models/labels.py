"""The history of who gave each document its topics."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from library.models.schemes import scheme_field


class LabelSource(models.TextChoices):
    IMPORT = "import", _("Import")
    REVIEW = "review", _("Review")
    BULK = "bulk", _("Bulk acceptance or edit")
    SPOT_CHECK = "spot_check", _("Spot check")
    MODEL = "model", _("Model")


# Labels that a librarian gave in Classmark itself, which no import may replace.
LIBRARIAN_SOURCES = (LabelSource.REVIEW, LabelSource.BULK, LabelSource.SPOT_CHECK)
# Those for which a librarian looked at the very document.
CORRECTIONS = ("review", "spot_check")
IS_CORRECTION = Q(source=CORRECTIONS[0]) | Q(source=CORRECTIONS[1])


class Label(models.Model):
    """One change of a document's topics. No topics means that the label before it was withdrawn."""

    document = models.ForeignKey("Document", models.CASCADE, related_name="labels")
    scheme = scheme_field()
    topics = ArrayField(models.IntegerField())
    source = models.CharField(max_length=10, choices=LabelSource)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False)
    model = models.ForeignKey("TrainedModel", models.PROTECT, null=True, related_name="+", db_index=False)
    imported = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="labels")
    created_at = models.DateTimeField(default=timezone.now)
    # It filed the document, which has had topics ever since. A trigger keeps it, and reports count these.
    is_filing = models.BooleanField(default=True, db_default=True, editable=False)

    class Meta:
        indexes = [models.Index(fields=["scheme", "created_at"], condition=IS_CORRECTION, name="label_corrections")]


class LabelChange(models.Model):
    """A note that what a language's model learns from has changed. A training removes the notes it saw.

    Notes are only ever added, so that writers of labels never wait for each other.
    """

    scheme = scheme_field()
    language = models.CharField(max_length=8)
    created_at = models.DateTimeField(default=timezone.now)


class DoubtfulLabel(models.Model):
    """A person's label that a model disagreed with, when it had not trained on the document."""

    document = models.ForeignKey("Document", models.CASCADE, related_name="doubt", db_index=False)
    scheme = scheme_field()
    topics = ArrayField(models.IntegerField())  # the label in doubt or, once settled, the one that stands
    suggested = ArrayField(models.IntegerField())
    strength = models.FloatField()  # from 0 to 1
    settled = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "scheme"], name="one_doubtful_label_a_scheme")]
