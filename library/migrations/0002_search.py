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
ADDED = "SELECT status, filing, reason, language, left(date, 4), topics, 1 FROM new_rows"
REMOVED = "SELECT status, filing, reason, language, left(date, 4), topics, -1 FROM old_rows"


def trigger(event, tables, changes):
    return f"""
        CREATE FUNCTION library_tally_{event}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO library_tally ({COLUMNS}, documents)
            SELECT {COLUMNS}, sum(change) FROM ({changes}) changes ({COLUMNS}, change)
            GROUP BY {COLUMNS} HAVING sum(change) <> 0;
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
