"""A log of changed documents, by which each process keeps its census of them, and indexes for large libraries."""

from django.contrib.postgres.indexes import GinIndex
from django.db import migrations, models
from django.db.models.lookups import Exact

DOCUMENT = (
    "id, filing, reason, topics, processing, status, access, language, left(date, 4), type, similar_to_id IS NULL"
)
PLACEMENT = "document_id, scheme_id, filing, reason, topics"


def triggers(table, columns):
    new, old = f"SELECT {columns} FROM new_rows", f"SELECT {columns} FROM old_rows"
    events = {
        "insert": ("NEW TABLE new_rows", new),
        "update": ("OLD TABLE old_rows NEW TABLE new_rows", f"{new} EXCEPT {old}"),
        "delete": ("OLD TABLE old_rows", old),
    }
    return [
        f"""
        CREATE FUNCTION library_log_{table}_{event}() RETURNS trigger LANGUAGE plpgsql SET jit = off AS $$ BEGIN
            INSERT INTO library_documentchange (transaction, documents, created_at)
            SELECT pg_current_xact_id()::text::bigint, string_agg(int8send(id), ''), clock_timestamp()
            FROM ({rows}) changed (id) HAVING count(*) > 0;
            RETURN NULL;
        END $$;
        CREATE TRIGGER log_{event} AFTER {event} ON library_{table} REFERENCING {tables}
        FOR EACH STATEMENT EXECUTE FUNCTION library_log_{table}_{event}();
        """
        for event, (tables, rows) in events.items()
    ]


class Migration(migrations.Migration):
    dependencies = [("library", "0034_pruning")]
    operations = [
        migrations.CreateModel(
            "DocumentChange",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("transaction", models.BigIntegerField(db_index=True)),
                ("documents", models.BinaryField(null=True)),
                ("created_at", models.DateTimeField()),
            ],
        ),
        migrations.AddIndex(
            "Placement",
            models.Index(
                fields=["scheme", "-worth", "document"], condition=models.Q(worth__gt=0), name="placement_by_worth"
            ),
        ),
        migrations.AddIndex(
            "Placement",
            models.Index(
                models.F("scheme"),
                models.OrderBy(models.F("confidence"), descending=True, nulls_last=True),
                models.F("document"),
                condition=models.Q(confidence__isnull=False),
                name="placement_by_confidence",
            ),
        ),
        migrations.AddIndex(
            "Keywords",
            GinIndex(
                fields=["keys"],
                condition=models.Q(Exact(models.F("document") % 16, 0)),
                name="keywords_sampled",
                gin_pending_list_limit=256,
            ),
        ),
        migrations.RunSQL([*triggers("document", DOCUMENT), *triggers("placement", PLACEMENT)]),
    ]
