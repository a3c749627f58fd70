from django.db import migrations, models

# An upgraded library stays open until an administrator closes it. A new one has none of these rows yet.
UPGRADED = """
    UPDATE library_scheme SET control_chosen = true WHERE id = 1
    AND (EXISTS (SELECT FROM auth_user) OR EXISTS (SELECT FROM library_topic) OR EXISTS (SELECT FROM library_document))
"""


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0011_promise_by_scheme"),
    ]

    operations = [
        migrations.AddField(
            model_name="scheme",
            name="control_chosen",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AlterField(
            model_name="auditentry",
            name="action",
            field=models.CharField(
                choices=[
                    ("add", "Added a document"),
                    ("update", "Updated a document"),
                    ("label", "Gave topics"),
                    ("undo_review", "Undid a review"),
                    ("edit", "Edited a document"),
                    ("dismiss", "Kept a near-duplicate"),
                    ("file_again", "Had documents filed again"),
                    ("trash", "Moved to the bin"),
                    ("restore", "Restored from the bin"),
                    ("purge", "Purged"),
                    ("import", "Started an import"),
                    ("undo_import", "Undid an import"),
                    ("cancel", "Stopped a job"),
                    ("topic", "Saved a topic"),
                    ("merge", "Merged a topic"),
                    ("retire", "Retired a topic"),
                    ("vocabulary", "Imported a vocabulary"),
                    ("train", "Trained a model"),
                    ("activate", "Activated a model"),
                    ("release", "Released a model"),
                    ("lift", "Lifted a tightening"),
                    ("settings", "Changed the settings"),
                    ("add_scheme", "Added a scheme"),
                    ("remove_scheme", "Removed a scheme"),
                    ("account", "Saved an account"),
                    ("password", "Set a password"),
                    ("login", "Logged in"),
                    ("token", "Made a token"),
                    ("revoke", "Revoked a token"),
                    ("backup", "Made a backup"),
                    ("restore_backup", "Restored a backup"),
                    ("mend", "Mended a file"),
                    ("set_aside", "Set stray files aside"),
                ],
                max_length=20,
            ),
        ),
        migrations.RunSQL([UPGRADED]),
    ]
