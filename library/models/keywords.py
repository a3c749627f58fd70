"""Documents' keywords."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models


class Keywords(models.Model):
    """A document's keywords, best first. A document without this row is still waiting for them."""

    document = models.OneToOneField("Document", models.CASCADE, primary_key=True, related_name="keywords")
    texts = ArrayField(models.TextField())
    # For each text, what all the forms of its words have in common.
    keys = ArrayField(models.TextField())

    class Meta:
        # A profile looks up hundreds of keys, and each look-up reads all the entries that wait to be indexed.
        indexes = [GinIndex(fields=["keys", "texts"], name="keywords_documents", gin_pending_list_limit=256)]
