"""Counts for each topic of each scheme, in place of those for each set of topics. Profiles are no longer stored."""

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import library.models.schemes

VALUES = "scheme_id, status, filing, reason, language"
# A function keeps its first plans, which may date from when the tables were empty.
BY_INDEX = "SET enable_seqscan = off SET jit = off"

OLD = [
    "DROP FUNCTION library_tally_insert, library_tally_update, library_tally_delete CASCADE",
    "ALTER INDEX library_arrivaltally_pkey RENAME TO library_arrivalcount_pkey",
    "ALTER SEQUENCE library_arrivaltally_id_seq RENAME TO library_arrivalcount_id_seq",
]

# Topics and all above them, each once, even in a cycle. `links` overrules the table, as {id: its broader topics}.
WITH_BROADER = """
    CREATE FUNCTION library_with_broader(topics int[], links jsonb DEFAULT '{}') RETURNS SETOF int
    LANGUAGE plpgsql STABLE ROWS 3 SET enable_seqscan = off AS $$
    DECLARE topic int; place int := 0;
    BEGIN
        WHILE place < cardinality(topics) LOOP
            place := place + 1;
            topic := topics[place];
            CONTINUE WHEN topic IS NULL OR array_position(topics, topic) < place;
            RETURN NEXT topic;
            IF links ? topic::text THEN topics := topics || (links ->> topic::text)::int[];
            ELSE topics := topics || (SELECT also_under || parent_id::int FROM library_topic WHERE id = topic);
            END IF;
        END LOOP;
    END $$
"""


def note(changes):
    return f"""
        INSERT INTO library_countchange ({VALUES}, year, topics, documents)
        SELECT {VALUES}, year, topics, sum(change) FROM ({changes}) changes
        GROUP BY {VALUES}, year, topics HAVING sum(change) <> 0
    """


def of_documents(rows):
    return f"SELECT 1 AS {VALUES}, left(date, 4) AS year, topics, change FROM ({rows}) changed"


def of_their_placements(rows):
    return f"""
        SELECT {VALUES}, year, topics, change FROM (
            SELECT id, status, language, left(date, 4) AS year, sum(change) AS change FROM ({rows}) changed
            GROUP BY 1, 2, 3, 4 HAVING sum(change) <> 0
        ) document, LATERAL (SELECT * FROM library_placement WHERE document_id = document.id OFFSET 0) placement
    """


def of_placements(rows, lock=""):
    return f"""
        SELECT {VALUES}, year, topics, change FROM ({rows}) placement, LATERAL (
            SELECT status, language, left(date, 4) AS year FROM library_document WHERE id = document_id OFFSET 0 {lock}
        ) document
    """


def document_body(rows):
    return f"""
        INSERT INTO library_arrivalcount (quarter, status, documents)
        SELECT date_bin('15 minutes', created_at, 'epoch'), status, sum(change) FROM ({rows}) changed
        WHERE created_at > now() - interval '16 days' GROUP BY 1, 2 HAVING sum(change) <> 0;
        {note(of_documents(rows))};
        IF EXISTS (SELECT FROM library_placement) THEN {note(of_their_placements(rows))}; END IF
    """


def placement_body(rows):
    # The writer should hold the document's lock already. If it does not, the count is still right.
    return note(of_placements(rows, "FOR SHARE"))


def topic_body(rows):
    return f"""
        PERFORM library_count_moved(jsonb_object_agg(id, links::text)) FROM (
            SELECT id, also_under || parent_id::int AS links FROM ({rows}) changed GROUP BY 1, 2 HAVING sum(change) < 0
        ) moved HAVING count(*) > 0
    """


def holding(table):
    return f"SELECT *, 1 AS change FROM {table} WHERE topics && used"


# The stored counts hold the documents as they are, less the changes not folded yet. Those are counted again here.
# Only a fold is kept out meanwhile, by `Lock.COUNTS`: the changes that writers add do not depend on the tree.
MOVED = f"""
    CREATE INDEX count_narrower ON library_topic USING gin (also_under) WITH (fastupdate = off)
    WHERE also_under <> '{{}}';
    CREATE FUNCTION library_count_moved(earlier_links jsonb) RETURNS void LANGUAGE plpgsql {BY_INDEX} AS $$
    DECLARE used int[]; emptied bigint[];
    BEGIN
        PERFORM pg_advisory_xact_lock({0x436C6D6B}, 6);
        WITH RECURSIVE below (id) AS (
            SELECT moved::int FROM jsonb_object_keys(earlier_links) moved
            WHERE EXISTS (SELECT FROM library_documentcount WHERE topic = moved::int OFFSET 0)
            UNION SELECT narrower.id::int FROM below, LATERAL (
                SELECT id FROM library_topic WHERE parent_id = below.id
                UNION ALL SELECT id FROM library_topic WHERE also_under @> ARRAY[below.id] AND also_under <> '{{}}'
                OFFSET 0
            ) narrower
        ) SELECT array_agg(id) INTO used FROM below
        WHERE EXISTS (SELECT FROM library_documentcount WHERE topic = below.id AND own > 0 OFFSET 0);
        IF used IS NULL THEN RETURN; END IF;

        WITH held AS (
            SELECT {VALUES}, year, topics, sum(change) AS documents FROM (
                {of_documents(holding("library_document"))} UNION ALL {of_placements(holding("library_placement"))}
                UNION ALL SELECT {VALUES}, year, topics, -documents FROM library_countchange WHERE topics && used
            ) parts GROUP BY {VALUES}, year, topics
        ), written AS (
            INSERT INTO library_documentcount AS stored ({VALUES}, year, topic, documents, own)
            SELECT {VALUES}, years.year, topic, sum(documents * sign), 0
            FROM held, LATERAL (VALUES (year), ('any')) years (year), LATERAL (
                SELECT *, 1 FROM library_with_broader(topics)
                UNION ALL SELECT *, -1 FROM library_with_broader(topics, earlier_links)
            ) under (topic, sign)
            GROUP BY {VALUES}, years.year, topic HAVING sum(documents * sign) <> 0
            ON CONFLICT ON CONSTRAINT one_count_of_each DO UPDATE SET documents = stored.documents + excluded.documents
            RETURNING id, documents
        ) SELECT array_agg(id) INTO emptied FROM written WHERE documents = 0;
        DELETE FROM library_documentcount WHERE id = ANY(emptied);
    END $$
"""

ADDED, REMOVED = "SELECT *, 1 AS change FROM new_rows", "SELECT *, -1 AS change FROM old_rows"
EVENTS = {
    "insert": ("NEW TABLE new_rows", ADDED),
    "update": ("OLD TABLE old_rows NEW TABLE new_rows", f"{ADDED} UNION ALL {REMOVED}"),
    "delete": ("OLD TABLE old_rows", REMOVED),
}


def triggers(table, body, events=EVENTS):
    return [
        f"""
        CREATE FUNCTION library_count_{table}_{event}() RETURNS trigger LANGUAGE plpgsql {BY_INDEX} AS $$ BEGIN
            {body(EVENTS[event][1])};
            RETURN NULL;
        END $$;
        CREATE TRIGGER count_{event} AFTER {event} ON library_{table} REFERENCING {EVENTS[event][0]}
        FOR EACH STATEMENT EXECUTE FUNCTION library_count_{table}_{event}();
        """
        for event in events
    ]


COUNT_ALL = f"""
    INSERT INTO library_documentcount ({VALUES}, year, topic, documents, own)
    SELECT {VALUES}, years.year, topic, sum(documents), sum(CASE WHEN topic = ANY(topics) THEN documents ELSE 0 END)
    FROM (
        SELECT {VALUES}, year, topics, count(*) AS documents FROM (
            {of_documents("SELECT *, 1 AS change FROM library_document")}
            UNION ALL {of_placements("SELECT *, 1 AS change FROM library_placement")}
        ) placed GROUP BY {VALUES}, year, topics
    ) alike, LATERAL (VALUES (year), ('any')) years (year),
        LATERAL (
            SELECT 0 UNION ALL SELECT -1 WHERE cardinality(topics) > 1
            UNION ALL SELECT * FROM library_with_broader(topics)
        ) under (topic)
    GROUP BY {VALUES}, years.year, topic
"""


def counted():
    return [
        ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
        (
            "scheme",
            library.models.schemes.SchemeKey(
                db_constraint=False,
                db_default=1,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="library.scheme",
            ),
        ),
        ("status", models.CharField(max_length=8)),
        ("filing", models.CharField(max_length=10)),
        ("reason", models.CharField(max_length=20)),
        ("language", models.CharField(max_length=8)),
        ("year", models.CharField(max_length=4)),
        ("documents", models.BigIntegerField()),
    ]


class Migration(migrations.Migration):
    dependencies = [("library", "0013_unknown_headings")]
    operations = [
        migrations.RunSQL(OLD),
        migrations.DeleteModel("ProfileChange"),
        migrations.DeleteModel("TopicProfile"),
        migrations.DeleteModel("Tally"),
        migrations.RenameModel("ArrivalTally", "ArrivalCount"),
        migrations.CreateModel(
            "CountChange", [*counted(), ("topics", django.contrib.postgres.fields.ArrayField(models.IntegerField()))]
        ),
        migrations.CreateModel(
            "DocumentCount", [*counted(), ("topic", models.IntegerField()), ("own", models.BigIntegerField())]
        ),
        migrations.RunSQL([WITH_BROADER, COUNT_ALL]),
        migrations.AddConstraint(
            "DocumentCount",
            models.UniqueConstraint(
                fields=["scheme", "year", "topic", "status", "filing", "reason", "language"], name="one_count_of_each"
            ),
        ),
        migrations.AddIndex("DocumentCount", models.Index(fields=["topic", "scheme"], name="count_of_topic")),
        migrations.RunSQL(
            [
                MOVED,
                *triggers("document", document_body),
                *triggers("placement", placement_body),
                *triggers("topic", topic_body, ["update", "delete"]),
            ]
        ),
    ]
