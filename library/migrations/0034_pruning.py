"""Old imports and bulk edits expire, and the schedule finds its work without reading whole tables."""

import django.db.models.deletion
from django.db import migrations, models

NOTING = """
    CREATE FUNCTION library_original_came() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO library_looseoriginal (sha256) SELECT sha256 FROM new_rows;
        RETURN NULL;
    END $$;
    CREATE TRIGGER came AFTER INSERT ON library_original REFERENCING NEW TABLE new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION library_original_came();
    CREATE FUNCTION library_original_let_go() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF OLD.original_id IS DISTINCT FROM NEW.original_id
        THEN INSERT INTO library_looseoriginal (sha256) VALUES (OLD.original_id);
        END IF;
        RETURN NULL;
    END $$;
    INSERT INTO library_looseoriginal (sha256) SELECT sha256 FROM library_original
"""
LETTING_GO = [
    f"""
    CREATE TRIGGER library_original_let_go AFTER DELETE OR UPDATE OF original_id ON library_{table}
    FOR EACH ROW WHEN (OLD.original_id IS NOT NULL) EXECUTE FUNCTION library_original_let_go()
    """
    for table in ("document", "heldfile", "import", "version")
]
NOT_NOTING = "DROP FUNCTION library_original_came, library_original_let_go CASCADE"


def key():
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [("library", "0033_campus_identities")]

    operations = [
        migrations.AddField("bulkedit", "expired", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("import", "expired", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("import", "pruned", models.BooleanField(db_default=False, default=False)),
        migrations.CreateModel(
            "PackedRows",
            fields=[
                ("id", key()),
                ("first", models.IntegerField()),
                ("documents", models.BinaryField()),
                (
                    "imported",
                    models.ForeignKey(
                        "library.import", django.db.models.deletion.CASCADE, db_index=False, related_name="packed_rows"
                    ),
                ),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("imported", "first"), name="packed_rows_once")]},
        ),
        migrations.AddIndex(
            "import", models.Index(fields=["id"], condition=models.Q(finished_at=None), name="import_unfinished")
        ),
        migrations.AddIndex(
            "import", models.Index(fields=["id"], condition=models.Q(pruned=False), name="import_not_pruned")
        ),
        migrations.AddIndex(
            "trainedmodel", models.Index(fields=["id"], condition=~models.Q(file=""), name="model_with_file")
        ),
        migrations.AddIndex(
            "unknownheading",
            models.Index(fields=["scheme"], condition=models.Q(removed_by=None), name="heading_on_record"),
        ),
        migrations.CreateModel("LooseOriginal", fields=[("id", key()), ("sha256", models.CharField(max_length=64))]),
        migrations.RunSQL([NOTING, *LETTING_GO], NOT_NOTING),
        migrations.AlterField(
            "auditentry",
            "action",
            models.CharField(
                choices=[
                    ("add", "Added a document"),
                    ("update", "Updated a document"),
                    ("label", "Gave topics"),
                    ("undo_review", "Undid a review"),
                    ("edit", "Edited a document"),
                    ("bulk_edit", "Started a bulk edit"),
                    ("undo_bulk_edit", "Undid a bulk edit"),
                    ("bar_word", "Barred a word"),
                    ("allow_word", "Allowed a word again"),
                    ("dismiss", "Kept a near-duplicate"),
                    ("file_again", "Had documents filed again"),
                    ("trash", "Moved to the bin"),
                    ("restore", "Restored from the bin"),
                    ("purge", "Purged"),
                    ("import", "Started an import"),
                    ("undo_import", "Undid an import"),
                    ("delete_upload", "Deleted an import's uploaded file"),
                    ("repository", "Saved a repository to harvest"),
                    ("remove_repository", "Stopped harvesting a repository"),
                    ("cancel", "Stopped a job"),
                    ("topic", "Saved a topic"),
                    ("merge", "Merged a topic"),
                    ("retire", "Retired a topic"),
                    ("vocabulary", "Imported a vocabulary"),
                    ("train", "Trained a model"),
                    ("activate", "Activated a model"),
                    ("install_encoder", "Installed an encoder"),
                    ("remove_encoder", "Removed the encoder"),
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
    ]
