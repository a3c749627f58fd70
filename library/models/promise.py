"""How the promise is checked in use: spot checks, the rounds they count in, and what they led to."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from library.models.schemes import scheme_field


class CheckRound(models.Model):
    """A stretch of automatic filing, in one scheme and language, that is measured as a whole. The newest is current."""

    scheme = scheme_field()
    language = models.CharField(max_length=8)
    target = models.FloatField()
    # How its filings were made. Each subject is then a case of its own; see also `Scheme.shallowest_level`.
    per_subject = models.BooleanField(default=False, db_default=False)
    shallowest_level = models.PositiveSmallIntegerField(null=True)
    # The librarian has been told what it showed, so it tightens nothing any more.
    settled = models.BooleanField(default=False)
    # It draws more checks until it has enough answers to show a fall. One that only follows a full round does not.
    dense = models.BooleanField(default=True)
    after_import = models.BigIntegerField(default=0)  # the id of the last large import before it, or in it
    started_at = models.DateTimeField(default=timezone.now)


class SpotCheck(models.Model):
    """An automatic filing that was drawn. Its answer is the label that a person has since given the document."""

    document = models.ForeignKey("Document", models.CASCADE, related_name="spot_check", db_index=False)
    scheme = scheme_field()
    round = models.ForeignKey(CheckRound, models.CASCADE, related_name="checks")
    topics = ArrayField(models.IntegerField())
    confidence = models.FloatField()
    # Of each of its topics, if those are subjects and so are judged one by one.
    confidences = ArrayField(models.FloatField(), default=list, db_default=[])
    broader = models.BooleanField(default=False, db_default=False)  # it is right if the true class lies under it
    lot = models.FloatField()  # from 0 to 1; the lowest are drawn

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "scheme"], name="one_spot_check_a_scheme")]


class Tightening(models.Model):
    """A limit on automatic filing in one scheme and language. It outlasts models and targets, until it is lifted."""

    scheme = scheme_field()
    language = models.CharField(max_length=8)
    floor = models.FloatField(null=True)  # the least confidence that is archived; None: nothing is
    kept = models.FloatField()  # about what share of the earlier filings reach the floor
    # What the spot checks showed.
    target = models.FloatField()
    checked = models.PositiveIntegerField()
    right = models.PositiveIntegerField()
    # The filings under the floor: since when they were made, and how many have yet to be sent to review.
    since = models.DateTimeField()
    affected = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    lifted_at = models.DateTimeField(null=True)
    lifted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["scheme", "language"], condition=models.Q(lifted_at=None), name="one_tightening_a_language"
            )
        ]
