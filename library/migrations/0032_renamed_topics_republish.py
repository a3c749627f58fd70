"""A record changes for harvesters when one of its topics, or a broader one, is renamed, moved or merged."""

from django.db import migrations

SHOWN = ("name", "names", "uri", "notation", "parent_id", "also_under", "merged_into_id", "retired_at")
OLD, NEW = (", ".join(f"{row}.{column}" for column in SHOWN) for row in ("OLD", "NEW"))
# A row that another transaction holds is stamped by that one, and waiting for it could deadlock.
TRIGGER = f"""
    CREATE FUNCTION library_publication_topic() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off
    AS $$
    DECLARE changed int[];
    BEGIN
        IF (SELECT min(document_id) FROM library_publication) IS NOT NULL THEN
            WITH RECURSIVE below (id) AS (
                SELECT NEW.id UNION SELECT t.id FROM library_topic t JOIN below ON t.parent_id = below.id
            ) SELECT array_agg(id) INTO changed FROM below;
            UPDATE library_publication SET datestamp = (SELECT library_publication_moment())
            WHERE document_id = ANY(ARRAY(
                SELECT document_id FROM library_publication
                WHERE topics && changed AND NOT withdrawn AND datestamp < statement_timestamp()
                FOR NO KEY UPDATE SKIP LOCKED
            ));
        END IF;
        RETURN NULL;
    END $$;
    CREATE CONSTRAINT TRIGGER republished AFTER UPDATE ON library_topic DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (({OLD}) IS DISTINCT FROM ({NEW})) EXECUTE FUNCTION library_publication_topic()
"""


class Migration(migrations.Migration):
    dependencies = [("library", "0031_publications")]

    operations = [migrations.RunSQL(TRIGGER)]
