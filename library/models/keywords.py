"""Documents' keywords, and what the library as a whole has to say about them."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone


class Keywords(models.Model):
    """A document's keywords, best first. A document without this row is still waiting for them."""

    document = models.OneToOneField("Document", models.CASCADE, primary_key=True, related_name="keywords")
    texts = ArrayField(models.TextField())
    # For each text, what all the forms of its words have in common.
    keys = ArrayField(models.TextField())
    # A librarian wrote them, so nothing else changes the texts.
    edited = models.BooleanField(default=False, db_default=False)
    # The ids of the barred words that cost it a keyword, which comes back if the word is allowed again.
    barred_by = ArrayField(models.BigIntegerField(), default=list, db_default=[])

    class Meta:
        # Each look-up reads all the entries that wait to be indexed.
        indexes = [GinIndex(fields=["keys", "texts"], name="keywords_documents", gin_pending_list_limit=256)]


class KeywordSample(models.Model):
    """One of the documents by which a word is judged to be common. Each language keeps those with the lowest draws."""

    document = models.OneToOneField("Document", models.CASCADE, primary_key=True, related_name="+")
    language = models.CharField(max_length=8)
    draw = models.BigIntegerField()
    terms = models.BinaryField()  # `classifier.keywords.usage.Terms`, little-endian

    class Meta:
        indexes = [models.Index(fields=["language", "draw"], name="keyword_sample_by_draw")]


class BarredWord(models.Model):
    """A word or phrase that is no keyword anywhere in the library, unless a librarian gives it to a document."""

    word = models.TextField()
    key = models.TextField(unique=True)
    forms = ArrayField(models.TextField())  # its spellings and keys, in any language
    in_phrases = models.BooleanField(default=True)  # whether a longer keyword that holds it is barred too
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
