"""Indexes in which the lists of a large library are counted and paged."""

from django.db import migrations, models

LISTED = ~models.Q(status="trashed")
INDEXES = [
    models.Index(fields=["id"], include=["status", "language"], condition=LISTED, name="document_listed"),
    models.Index(fields=["-worth", "id"], condition=LISTED, name="document_by_worth"),
    models.Index(models.F("confidence").desc(nulls_last=True), "id", condition=LISTED, name="document_by_confidence"),
    models.Index(
        fields=["date"], include=["id"], opclasses=["varchar_pattern_ops"], condition=LISTED, name="document_date"
    ),
    models.Index(
        fields=["id"],
        include=["similar_to"],
        condition=LISTED & models.Q(similar_to__isnull=False),
        name="document_flagged",
    ),
    models.Index(fields=["-trashed_at", "-id"], condition=models.Q(status="trashed"), name="document_in_bin"),
]
# An index answers alone only for pages that are unchanged since a vacuum, and by default that waits for a fifth.
VACUUM = """
    ALTER TABLE library_document
    SET (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_insert_scale_factor = 0.01)
"""


class Migration(migrations.Migration):
    dependencies = [("library", "0002_search")]
    operations = [*(migrations.AddIndex("document", index) for index in INDEXES), migrations.RunSQL([VACUUM])]
