"""What makes searching and counting quick. All of it can be worked out again from the documents."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models


class SearchEntry(models.Model):
    """A document's words, as `classifier.search.entries` gives them."""

    document = models.OneToOneField("Document", models.CASCADE, primary_key=True, related_name="+")
    terms = ArrayField(models.BigIntegerField())
    sequence = models.BinaryField()
    spellings = models.BinaryField()
    passages = ArrayField(models.BigIntegerField())

    class Meta:
        indexes = [GinIndex(fields=["terms"], name="search_terms")]


class WordPairs(models.Model):
    """See `classifier.search.pairs`. Kept apart, so that a search for plain words reads no more pages for it."""

    document = models.OneToOneField("Document", models.CASCADE, primary_key=True, related_name="+")
    bits = models.BinaryField()


class Tally(models.Model):
    """How many documents have these values: the sum of `documents` over the rows that have them.

    Triggers on the documents' table add a row for every change, so counts are exact in every transaction and writers
    never wait for each other. The fields are named as a document's, so the same filters apply.
    """

    status = models.CharField(max_length=8)
    filing = models.CharField(max_length=10)
    reason = models.CharField(max_length=20)
    language = models.CharField(max_length=8)
    date = models.CharField(max_length=4)  # only the year
    topics = ArrayField(models.IntegerField())
    documents = models.BigIntegerField()
    folded = models.BooleanField(db_default=False)


class ArrivalTally(models.Model):
    """As `Tally`, for when recent documents came. Every time zone's midnight falls on a quarter of an hour."""

    quarter = models.DateTimeField()
    status = models.CharField(max_length=8)
    documents = models.BigIntegerField()
