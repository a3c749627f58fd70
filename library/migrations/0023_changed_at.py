"""Documents record when they last changed. Those of an earlier release count as changed by the upgrade."""

import django.db.models.functions.datetime
import django.utils.timezone
import library.models.documents
from django.conf import settings
from django.db import migrations, models

# A column that is added later counts as a change unless it is listed here. `status` is not worked out yet.
UNCOUNTED = "changed_at status model_id suggested ranking confidence worth similar_to_id similarity sent_again_at"
DOCUMENT = f"""
    CREATE FUNCTION library_document_changed() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE counted library_document := NEW;
    BEGIN
        {" ".join(f"counted.{name} := OLD.{name};" for name in UNCOUNTED.split())}
        IF TG_OP = 'INSERT' OR counted *<> OLD OR NEW.changed_at > OLD.changed_at
        THEN NEW.changed_at := clock_timestamp();
        ELSE NEW.changed_at := OLD.changed_at;
        END IF;
        RETURN NEW;
    END $$;
    CREATE TRIGGER changed BEFORE INSERT OR UPDATE ON library_document
    FOR EACH ROW EXECUTE FUNCTION library_document_changed()
"""


def marking(table, event, tables, documents):
    """A document that has changed since this transaction began is not written a second time."""
    return f"""
        CREATE FUNCTION library_{table}_changed_{event}() RETURNS trigger LANGUAGE plpgsql
        SET enable_seqscan = off SET jit = off AS $$ BEGIN
            UPDATE library_document SET changed_at = 'infinity'
            WHERE id = ANY(ARRAY({documents})) AND changed_at < now();
            RETURN NULL;
        END $$;
        CREATE TRIGGER changed_{event} AFTER {event} ON library_{table} REFERENCING {tables}
        FOR EACH STATEMENT EXECUTE FUNCTION library_{table}_changed_{event}()
    """


def differing(columns):
    return f"""
        SELECT document_id FROM (
            SELECT document_id, {columns} FROM new_rows EXCEPT SELECT document_id, {columns} FROM old_rows
        ) differing
    """


BOTH = "OLD TABLE old_rows NEW TABLE new_rows"
TRIGGERS = [
    DOCUMENT,
    marking("placement", "insert", "NEW TABLE new_rows", "SELECT document_id FROM new_rows WHERE topics <> '{}'"),
    marking("placement", "delete", "OLD TABLE old_rows", "SELECT document_id FROM old_rows WHERE topics <> '{}'"),
    marking("placement", "update", BOTH, differing("scheme_id, topics, label_source, filing")),
    marking("content", "update", BOTH, differing("text, marc")),
]


class Migration(migrations.Migration):

    dependencies = [
        ('library', '0022_encoder'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='document',
            name='changed_at',
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), default=django.utils.timezone.now, editable=False, verbose_name='last changed'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['changed_at', 'id'], name='document_changed'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(condition=models.Q(models.Q(('status', 'trashed'), _negated=True), models.Q(('date', ''), _negated=True)), fields=['date', 'id'], name='document_by_date'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(library.models.documents.Opening('type'), models.F('id'), condition=models.Q(('type', ''), _negated=True), name='document_type'),
        ),
        migrations.RunSQL(TRIGGERS),
    ]
