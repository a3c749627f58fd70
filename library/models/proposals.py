"""Topics that Classmark proposes for the documents that have none."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from library.models.schemes import scheme_field
from library.models.topics import NAME_LENGTH


class Grouping(models.Model):
    """The last search for groups in a scheme and language. Its row is locked to change its proposals."""

    scheme = scheme_field()
    language = models.CharField(max_length=8)
    waiting = models.PositiveIntegerField(default=0)  # the documents without a topic
    read = models.PositiveIntegerField(default=0)  # those of them that it read: all, unless they were very many
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scheme", "language"], name="one_grouping_a_language")]


class ProposalState(models.TextChoices):
    OPEN = "open"
    JOINED = "joined"  # kept, so that splitting the whole gives it back
    DROPPED = "dropped"
    ACCEPTED = "accepted"


class ProposedTopic(models.Model):
    """Its documents never change: joining and splitting make new rows. So its id names what a librarian saw."""

    scheme = scheme_field()
    language = models.CharField(max_length=8)
    state = models.CharField(max_length=8, choices=ProposalState, default=ProposalState.OPEN)
    name = models.CharField(max_length=NAME_LENGTH)
    renamed = models.BooleanField(default=False)  # by a person
    keywords = ArrayField(models.TextField())
    documents = ArrayField(models.BigIntegerField())  # the most typical first
    size = models.PositiveIntegerField()  # an estimate, if not all the waiting documents were read
    terms = models.JSONField()  # {term: weight}, by which it is compared with the others
    part_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    topic = models.ForeignKey("Topic", models.CASCADE, null=True, related_name="+")  # once it is accepted

    def __str__(self) -> str:
        return self.name


class TypicalDocument(models.Model):
    """One of the most typical documents of an accepted proposal. It comes first at the desk, and is no label."""

    document = models.ForeignKey("Document", models.CASCADE, related_name="typical", db_index=False)
    scheme = scheme_field()
    topic = models.ForeignKey("Topic", models.CASCADE, related_name="+")
    rank = models.PositiveSmallIntegerField()  # 0 for a proposal's most typical one

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "scheme"], name="typical_once_a_scheme")]
