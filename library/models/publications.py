"""What strangers can see or once could, and which copy took another's place. The first outlives a purge."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models


class Publication(models.Model):
    """A document that has been archived and public while the public catalogue was on. Triggers write these rows."""

    document_id = models.BigIntegerField(primary_key=True)
    created_at = models.DateTimeField()  # the document's, which its lasting names are made from
    # When its last change was committed, however long before that it was written. Null until then.
    datestamp = models.DateTimeField(null=True)
    withdrawn = models.BooleanField(default=False)
    topics = ArrayField(models.IntegerField(), default=list)  # of every scheme, as they were when it was last public

    class Meta:
        indexes = [
            models.Index(fields=["datestamp", "document_id"], name="publication_in_order"),
            GinIndex(fields=["topics"], name="publication_topics"),
        ]


class Merge(models.Model):
    """A near-duplicate that went to the bin in favour of another. A trigger removes the row if it is restored."""

    document_id = models.BigIntegerField(primary_key=True)
    kept_id = models.BigIntegerField()
