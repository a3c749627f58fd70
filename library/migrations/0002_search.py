"""How search entries are stored, and the triggers that keep the tallies of documents."""

from django.db import migrations

# Digests do not compress, and moving them out of the row keeps the table small enough to scan for a common word.
# Their statistics would be slow to gather, and no plan depends on them.
STORAGE = """
    ALTER TABLE library_searchentry SET (toast_tuple_target = 128),
        ALTER terms SET STORAGE EXTERNAL, ALTER terms SET STATISTICS 0,
        ALTER sequence SET STORAGE EXTERNAL, ALTER sequence SET STATISTICS 0,
        ALTER spellings SET STORAGE EXTERNAL, ALTER spellings SET STATISTICS 0,
        ALTER passages SET STORAGE MAIN, ALTER passages SET STATISTICS 0
"""

COLUMNS = "status, filing, reason, language, date, topics"
ADDED = "SELECT status, filing, reason, language, left(date, 4), topics, created_at, 1 FROM new_rows"
REMOVED = "SELECT status, filing, reason, language, left(date, 4), topics, created_at, -1 FROM old_rows"


def trigger(event, tables, changes):
    return f"""
        CREATE FUNCTION library_tally_{event}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            WITH changes ({COLUMNS}, created_at, change) AS ({changes}), arrivals AS (
                INSERT INTO library_arrivaltally (quarter, status, documents)
                SELECT date_bin('15 minutes', created_at, 'epoch'), status, sum(change) FROM changes
                WHERE created_at > now() - interval '16 days' GROUP BY 1, 2 HAVING sum(change) <> 0
            )
            INSERT INTO library_tally ({COLUMNS}, documents)
            SELECT {COLUMNS}, sum(change) FROM changes GROUP BY {COLUMNS} HAVING sum(change) <> 0;
            RETURN NULL;
        END $$;
        CREATE TRIGGER tally_{event} AFTER {event} ON library_document REFERENCING {tables}
        FOR EACH STATEMENT EXECUTE FUNCTION library_tally_{event}();
    """


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial")]
    operations = [
        migrations.RunSQL([STORAGE]),
        migrations.RunSQL([trigger("insert", "NEW TABLE new_rows", ADDED)]),
        migrations.RunSQL([trigger("update", "OLD TABLE old_rows NEW TABLE new_rows", f"{ADDED} UNION ALL {REMOVED}")]),
        migrations.RunSQL([trigger("delete", "OLD TABLE old_rows", REMOVED)]),
    ]
