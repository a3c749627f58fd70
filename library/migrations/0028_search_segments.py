"""The search index lies in segments. Entries of earlier releases are marked, and indexed again after the upgrade."""

import uuid

import django.db.models.deletion
from django.db import migrations, models

# Pages are small enough to stay in their rows, and unpacking them would cost more than reading them.
STORAGE = """
    ALTER TABLE library_searchpage SET (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05),
        ALTER terms SET STORAGE EXTERNAL, ALTER terms SET STATISTICS 0, ALTER sizes SET STATISTICS 0,
        ALTER postings SET STORAGE EXTERNAL, ALTER postings SET STATISTICS 0;
    ALTER TABLE library_searchsegment ALTER documents SET STORAGE EXTERNAL, ALTER documents SET STATISTICS 0;
    ALTER TABLE library_searchentry RESET (toast_tuple_target),
        ALTER title_key SET STORAGE PLAIN, ALTER author_key SET STORAGE PLAIN
"""
STALE = """
    CREATE FUNCTION library_note_stale_entries() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO library_staleentry (number, document_id)
        SELECT number, document_id FROM old_rows WHERE number IS NOT NULL;
        RETURN NULL;
    END $$;
    CREATE TRIGGER note_stale AFTER DELETE ON library_searchentry REFERENCING OLD TABLE old_rows
    FOR EACH STATEMENT EXECUTE FUNCTION library_note_stale_entries()
"""


class Migration(migrations.Migration):

    dependencies = [
        ('library', '0027_access'),
    ]

    operations = [
        migrations.CreateModel(
            name='SearchPage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('first_term', models.TextField(db_collation='C')),
                ('last_term', models.TextField(db_collation='C')),
                ('terms', models.TextField()),
                ('sizes', models.BinaryField()),
                ('postings', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='SearchSegment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.UUIDField(default=uuid.uuid4)),
                ('document_count', models.IntegerField()),
                ('posting_count', models.BigIntegerField()),
                ('documents', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='StaleEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.BigIntegerField()),
                ('document_id', models.BigIntegerField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name='searchentry',
            name='search_terms',
        ),
        migrations.RemoveField(
            model_name='searchentry',
            name='terms',
        ),
        migrations.AddField(
            model_name='searchentry',
            name='author_key',
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name='searchentry',
            name='number',
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='searchentry',
            name='outdated',
            field=models.BooleanField(db_default=True),
        ),
        migrations.AlterField(
            model_name='searchentry',
            name='outdated',
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name='searchentry',
            name='title_key',
            field=models.BinaryField(null=True),
        ),
        migrations.AddIndex(
            model_name='searchentry',
            index=models.Index(condition=models.Q(('outdated', True)), fields=['document'], include=('number',), name='search_outdated'),
        ),
        migrations.AddIndex(
            model_name='searchentry',
            index=models.Index(condition=models.Q(('title_key__isnull', False)), fields=['title_key', 'document'], name='search_title'),
        ),
        migrations.AddIndex(
            model_name='searchentry',
            index=models.Index(condition=models.Q(('author_key__isnull', False)), fields=['author_key', 'document'], name='search_author'),
        ),
        migrations.AddField(
            model_name='searchpage',
            name='segment',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='library.searchsegment'),
        ),
        migrations.AddIndex(
            model_name='searchpage',
            index=models.Index(fields=['segment', 'last_term'], name='search_page'),
        ),
        migrations.RunSQL([STORAGE, STALE]),
    ]
