"""What has been public, for harvesters and for withdrawn records' addresses; and repositories to harvest."""


import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

# Shared by whoever changes a public document, and exclusive to turn the catalogue on, so that neither misses the other.
OPENING = "1131179371, 19"
# `publications.settled_until` reads this lock.
MOMENT = f"""
    CREATE FUNCTION library_publication_moment() RETURNS timestamptz LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_advisory_xact_lock_shared(
            {0x436C6D74}, floor(extract(epoch FROM statement_timestamp() - '2025-01-01Z'))::int
        );
        RETURN clock_timestamp();
    END $$
"""
TOPICS = "d.topics || ARRAY(SELECT unnest(p.topics) FROM library_placement p WHERE p.document_id = d.id)"
OLD, NEW, PUBLIC = (f"({row}.access = 'public' AND {row}.status = 'archived')" for row in ("OLD", "NEW", "d"))
FOLLOWING = f"""
    CREATE FUNCTION library_publication_follow() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off
    AS $$
    DECLARE is_public boolean := TG_OP <> 'DELETE' AND {NEW};
    BEGIN
        PERFORM pg_advisory_xact_lock_shared({OPENING});
        UPDATE library_publication SET datestamp = NULL, withdrawn = NOT is_public WHERE document_id = OLD.id;
        IF is_public AND NOT FOUND THEN
            INSERT INTO library_publication (document_id, created_at, withdrawn, topics)
            SELECT NEW.id, NEW.created_at, false, '{{}}' FROM library_preferences WHERE public_catalogue;
        END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER published_insert AFTER INSERT ON library_document
    FOR EACH ROW WHEN {NEW} EXECUTE FUNCTION library_publication_follow();
    CREATE TRIGGER published_update AFTER UPDATE ON library_document
    FOR EACH ROW WHEN (({OLD} OR {NEW}) AND OLD.changed_at <> NEW.changed_at)
    EXECUTE FUNCTION library_publication_follow();
    CREATE TRIGGER published_delete AFTER DELETE ON library_document
    FOR EACH ROW WHEN {OLD} EXECUTE FUNCTION library_publication_follow()
"""
# At the commit. A document that was public only within one transaction was never seen, and leaves nothing.
STAMPING = f"""
    CREATE FUNCTION library_publication_stamp() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off
    AS $$ BEGIN
        IF TG_OP = 'INSERT' THEN
            DELETE FROM library_publication WHERE document_id = NEW.document_id AND withdrawn;
        END IF;
        UPDATE library_publication SET datestamp = library_publication_moment(), topics = coalesce(
            (SELECT {TOPICS} FROM library_document d WHERE d.id = NEW.document_id AND {PUBLIC}), topics
        ) WHERE document_id = NEW.document_id AND datestamp IS NULL;
        RETURN NULL;
    END $$;
    CREATE CONSTRAINT TRIGGER stamped AFTER INSERT OR UPDATE ON library_publication DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.datestamp IS NULL) EXECUTE FUNCTION library_publication_stamp()
"""
ALL_PUBLIC = f"""
    INSERT INTO library_publication (document_id, created_at, datestamp, withdrawn, topics)
    SELECT d.id, d.created_at, (SELECT library_publication_moment()), false, {TOPICS} FROM library_document d
    WHERE {PUBLIC} AND (SELECT public_catalogue FROM library_preferences) ORDER BY d.id
    ON CONFLICT DO NOTHING
"""
TURNING_ON = f"""
    CREATE FUNCTION library_publication_open() RETURNS trigger LANGUAGE plpgsql SET jit = off AS $$ BEGIN
        IF OLD.public_catalogue IS NOT TRUE THEN
            PERFORM pg_advisory_xact_lock({OPENING});
            {ALL_PUBLIC};
        END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER opened AFTER INSERT OR UPDATE ON library_preferences
    FOR EACH ROW WHEN (NEW.public_catalogue) EXECUTE FUNCTION library_publication_open()
"""
UNMERGING = """
    CREATE FUNCTION library_merge_undone() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        DELETE FROM library_merge WHERE document_id = NEW.id;
        RETURN NULL;
    END $$;
    CREATE TRIGGER unmerged AFTER UPDATE OF trashed_at ON library_document
    FOR EACH ROW WHEN (OLD.trashed_at IS NOT NULL AND NEW.trashed_at IS NULL) EXECUTE FUNCTION library_merge_undone()
"""


class Migration(migrations.Migration):

    dependencies = [
        ('library', '0030_masthead'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Merge',
            fields=[
                ('document_id', models.BigIntegerField(primary_key=True, serialize=False)),
                ('kept_id', models.BigIntegerField()),
            ],
        ),
        migrations.AlterField(
            model_name='auditentry',
            name='action',
            field=models.CharField(choices=[('add', 'Added a document'), ('update', 'Updated a document'), ('label', 'Gave topics'), ('undo_review', 'Undid a review'), ('edit', 'Edited a document'), ('bulk_edit', 'Started a bulk edit'), ('undo_bulk_edit', 'Undid a bulk edit'), ('bar_word', 'Barred a word'), ('allow_word', 'Allowed a word again'), ('dismiss', 'Kept a near-duplicate'), ('file_again', 'Had documents filed again'), ('trash', 'Moved to the bin'), ('restore', 'Restored from the bin'), ('purge', 'Purged'), ('import', 'Started an import'), ('undo_import', 'Undid an import'), ('repository', 'Saved a repository to harvest'), ('remove_repository', 'Stopped harvesting a repository'), ('cancel', 'Stopped a job'), ('topic', 'Saved a topic'), ('merge', 'Merged a topic'), ('retire', 'Retired a topic'), ('vocabulary', 'Imported a vocabulary'), ('train', 'Trained a model'), ('activate', 'Activated a model'), ('install_encoder', 'Installed an encoder'), ('remove_encoder', 'Removed the encoder'), ('release', 'Released a model'), ('lift', 'Lifted a tightening'), ('settings', 'Changed the settings'), ('add_scheme', 'Added a scheme'), ('remove_scheme', 'Removed a scheme'), ('account', 'Saved an account'), ('password', 'Set a password'), ('login', 'Logged in'), ('token', 'Made a token'), ('revoke', 'Revoked a token'), ('backup', 'Made a backup'), ('restore_backup', 'Restored a backup'), ('mend', 'Mended a file'), ('set_aside', 'Set stray files aside')], max_length=20),
        ),
        migrations.CreateModel(
            name='Publication',
            fields=[
                ('document_id', models.BigIntegerField(primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField()),
                ('datestamp', models.DateTimeField(null=True)),
                ('withdrawn', models.BooleanField(default=False)),
                ('topics', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), default=list, size=None)),
            ],
            options={
                'indexes': [models.Index(fields=['datestamp', 'document_id'], name='publication_in_order'), django.contrib.postgres.indexes.GinIndex(fields=['topics'], name='publication_topics')],
            },
        ),
        migrations.CreateModel(
            name='Repository',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField(verbose_name='name')),
                ('url', models.TextField(verbose_name='address')),
                ('set_spec', models.TextField(blank=True, verbose_name='set')),
                ('metadata_prefix', models.TextField(default='oai_dc', verbose_name='format')),
                ('every_days', models.PositiveSmallIntegerField(default=1)),
                ('source', models.CharField(max_length=255, verbose_name='source')),
                ('complete_until', models.DateTimeField(null=True)),
                ('begun_at', models.DateTimeField(null=True)),
                ('token', models.TextField(blank=True)),
                ('records', models.IntegerField(default=0)),
                ('expected', models.IntegerField(null=True)),
                ('harvested_at', models.DateTimeField(null=True, verbose_name='last harvested')),
                ('due_at', models.DateTimeField(null=True)),
                ('not_before', models.DateTimeField(null=True)),
                ('failure', models.TextField(blank=True, verbose_name='cause')),
                ('failures', models.SmallIntegerField(default=0)),
                ('imports', models.ManyToManyField(related_name='+', to='library.import')),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='library.job')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'repository',
                'verbose_name_plural': 'repositories',
                'constraints': [models.UniqueConstraint(fields=('url', 'set_spec'), name='repository_once')],
            },
        ),
        migrations.RunSQL([MOMENT, FOLLOWING, STAMPING, TURNING_ON, UNMERGING, ALL_PUBLIC]),
    ]
