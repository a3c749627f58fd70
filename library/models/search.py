"""What makes searching quick. All of it can be worked out again from the documents."""

import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q


class SearchEntry(models.Model):
    """The order of a document's words, as `classifier.search.entries` gives it, and its places in sorted lists."""

    document = models.OneToOneField("Document", models.CASCADE, primary_key=True, related_name="+")
    # By which the segments know it. Null if an earlier release wrote it, and then no search finds it.
    number = models.BigIntegerField(null=True)
    outdated = models.BooleanField(db_default=False)  # a worker will write it again
    sequence = models.BinaryField()
    spellings = models.BinaryField()
    passages = ArrayField(models.BigIntegerField())
    title_key = models.BinaryField(null=True)
    author_key = models.BinaryField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["document"], include=["number"], condition=Q(outdated=True), name="search_outdated"),
            models.Index(fields=["title_key", "document"], condition=Q(title_key__isnull=False), name="search_title"),
            models.Index(
                fields=["author_key", "document"], condition=Q(author_key__isnull=False), name="search_author"
            ),
        ]


class WordPairs(models.Model):
    """See `classifier.search.pairs`. Kept apart, so that a search for plain words reads no more pages for it."""

    document = models.OneToOneField("Document", models.CASCADE, primary_key=True, related_name="+")
    bits = models.BinaryField()


class SearchSegment(models.Model):
    """The inverted index of some documents: see `classifier.search.postings`. It is never changed, only replaced."""

    token = models.UUIDField(default=uuid.uuid4)  # processes remember it by this, as a restore may repeat an id
    document_count = models.IntegerField()
    posting_count = models.BigIntegerField()
    documents = models.BinaryField()


class SearchPage(models.Model):
    segment = models.ForeignKey(SearchSegment, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    first_term = models.TextField(db_collation="C")
    last_term = models.TextField(db_collation="C")
    terms = models.TextField()
    sizes = models.BinaryField()
    postings = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["segment", "last_term"], name="search_page")]


class StaleEntry(models.Model):
    """A trigger notes each entry that is deleted, since a segment lists it until that is written again."""

    number = models.BigIntegerField()
    document_id = models.BigIntegerField()
