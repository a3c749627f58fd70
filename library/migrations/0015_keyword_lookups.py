from django.contrib.postgres.indexes import GinIndex
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("library", "0014_counts_by_topic")]
    operations = [
        # Changed in place, as building the index again would be slow in a large library.
        migrations.RunSQL(
            "ALTER INDEX keywords_documents SET (gin_pending_list_limit = 256)",
            state_operations=[
                migrations.RemoveIndex("keywords", "keywords_documents"),
                migrations.AddIndex(
                    "keywords",
                    GinIndex(fields=["keys", "texts"], name="keywords_documents", gin_pending_list_limit=256),
                ),
            ],
        ),
    ]
