"""What makes searching quick. All of it can be worked out again from the documents."""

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
