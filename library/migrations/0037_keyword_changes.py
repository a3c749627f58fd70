"""The log of changed documents also names those whose keywords changed."""

from importlib import import_module

from django.db import migrations

changes = import_module("library.migrations.0035_document_changes")


class Migration(migrations.Migration):
    dependencies = [("library", "0036_counts_by_time")]
    operations = [
        migrations.RemoveIndex("Keywords", "keywords_sampled"),
        migrations.RunSQL(changes.triggers("keywords", "document_id, keys")),
    ]
