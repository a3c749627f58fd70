"""What finds near-duplicates again, and the flags that librarians have dismissed."""

from django.db import models


class SimilarityKey(models.Model):
    """One of a document's keys. Documents that share a key are worth comparing."""

    pk = models.CompositePrimaryKey("key", "document")
    key = models.BigIntegerField()
    # A key that outlives its document does no harm, and checking each would double the cost of writing it.
    document = models.ForeignKey("Document", models.CASCADE, related_name="+", db_constraint=False)


class Dismissal(models.Model):
    """A librarian's word that a flagged document is to be kept as one of its own."""

    document = models.ForeignKey("Document", models.CASCADE, related_name="+")
    similar_to = models.ForeignKey("Document", models.SET_NULL, null=True, related_name="+")
    # Of its text at the time. While that stays, it is not flagged against a third copy either.
    digest = models.BigIntegerField()
