"""What makes counting quick: the number of documents is the sum of the stored counts and of the changes since."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from library.models.schemes import scheme_field


class Counted(models.Model):
    """`filing` and `reason` are those in the scheme; the others are the document's."""

    scheme = scheme_field()
    status = models.CharField(max_length=8)
    filing = models.CharField(max_length=10)
    reason = models.CharField(max_length=20)
    language = models.CharField(max_length=8)
    access = models.CharField(max_length=7, db_default="readers")
    year = models.CharField(max_length=4)
    documents = models.BigIntegerField()

    class Meta:
        abstract = True


class CountChange(Counted):
    """Documents that came to have these values or, if negative, ceased to.

    Triggers on documents and placements add these rows and touch no others, so writers never wait for each other.
    They ask one thing: that no single statement changes both a placement and its document's status, language, access
    or date.
    """

    topics = ArrayField(models.IntegerField())


class DocumentCount(Counted):
    """How many documents stand under a topic, each counted once. `document_counts.fold` adds the changes to these.

    When a topic moves, a trigger counts its documents under the new broader topics instead of the old ones.
    """

    # Each document is also counted under these two, so that a total reads few rows.
    ANY_TOPIC = 0
    ANY_YEAR = "any"
    SEVERAL_TOPICS = -1  # and under this one, if it has several

    topic = models.IntegerField()
    own = models.BigIntegerField()  # those that have the topic itself, not only a subtopic

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["scheme", "year", "topic", "status", "filing", "reason", "language", "access"],
                name="one_count_of_each",
            )
        ]
        indexes = [models.Index(fields=["topic", "scheme"], name="count_of_topic")]


class TimedCount(models.Model):
    """Rows to be summed, which triggers only ever add. Every time zone's midnight falls on a quarter of an hour."""

    quarter = models.DateTimeField(db_index=True)
    documents = models.BigIntegerField()
    folded = models.BooleanField(db_default=False)  # it is the sum of earlier rows

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["quarter"], condition=models.Q(folded=False), name="%(class)s_new")]


class ArrivalCount(TimedCount):
    """When documents came, by where they are now."""

    status = models.CharField(max_length=8)
    language = models.CharField(max_length=8)


class FilingCount(TimedCount):
    """When documents were filed, and by whom: the labels that are `is_filing`."""

    scheme = scheme_field()
    source = models.CharField(max_length=10)
    account = models.IntegerField(null=True)
    by_model = models.BooleanField()  # by one of this library's


class DocumentChange(models.Model):
    """Documents of which a process's `census` may be out of date. Triggers add a row for each statement."""

    transaction = models.BigIntegerField(db_index=True)
    documents = models.BinaryField(null=True)  # their ids, at eight bytes each. Null stands for rows that were pruned
    created_at = models.DateTimeField()
