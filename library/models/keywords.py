"""Documents' keywords, and the profiles of topics that are made from them."""

from typing import TYPE_CHECKING

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone

if TYPE_CHECKING:
    import networkx


class Keywords(models.Model):
    """A document's keywords, best first. A document without this row is still waiting for them."""

    document = models.OneToOneField("Document", models.CASCADE, primary_key=True, related_name="keywords")
    texts = ArrayField(models.TextField())
    # For each text, what all the forms of its words have in common.
    keys = ArrayField(models.TextField())

    class Meta:
        indexes = [GinIndex(fields=["keys", "texts"], name="keywords_documents")]


class TopicProfile(models.Model):
    """What is typical of a topic's confirmed documents in one language. See `classifier.keywords.profiles`."""

    topic = models.ForeignKey("Topic", models.CASCADE, related_name="profiles", db_index=False)
    language = models.CharField(max_length=8)
    documents = models.PositiveIntegerField()
    keywords = models.JSONField()  # [{keyword, key, count, weight, exclusive}, ...], most typical first
    links = models.JSONField()  # [{source, target, count, weight}, ...] between keys, strongest first

    class Meta:
        ordering = ["language"]
        constraints = [models.UniqueConstraint(fields=["topic", "language"], name="one_profile_a_language")]

    def graph(self) -> "networkx.Graph":
        """Which keywords go together. The nodes are keys; nodes and edges carry the fields above."""
        import networkx

        return networkx.node_link_graph(
            {"nodes": self.keywords, "edges": self.links}, multigraph=False, name="key", edges="edges"
        )


class ProfileChange(models.Model):
    """A note that a language's profiles are out of date. Like `LabelChange`, notes are only added."""

    language = models.CharField(max_length=8)
    created_at = models.DateTimeField(default=timezone.now)
