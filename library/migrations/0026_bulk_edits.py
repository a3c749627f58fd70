"""Bulk edits, and what a report of a period is counted from."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

# A label is the filing if it has topics, and is the first since the last one that has none.
MARK_FILINGS = """
    UPDATE library_label SET is_filing = false WHERE id IN (
        SELECT id FROM (
            SELECT id, topics = '{}' OR lag(topics <> '{}', 1, false) OVER (own ORDER BY id)
                   OR bool_or(topics = '{}') OVER (own ORDER BY id DESC) AS is_other
            FROM library_label WINDOW own AS (PARTITION BY document_id, scheme_id)
        ) labels WHERE is_other
    );
    SET CONSTRAINTS ALL IMMEDIATE;
    SET CONSTRAINTS ALL DEFERRED
"""
# Its conditions are written so that no index by scheme fits them. Those look cheap to the planner while they are empty.
TRIGGER = """
    CREATE FUNCTION library_label_files() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$ BEGIN
        IF NEW.topics = '{}' THEN
            UPDATE library_label SET is_filing = false
            WHERE document_id = NEW.document_id AND (scheme_id + 0, is_filing::int) = (NEW.scheme_id, 1);
            NEW.is_filing := false;
        ELSE
            NEW.is_filing := NOT EXISTS (
                SELECT FROM library_label
                WHERE document_id = NEW.document_id AND (scheme_id + 0, is_filing::int) = (NEW.scheme_id, 1)
            );
        END IF;
        RETURN NEW;
    END $$;
    CREATE TRIGGER files BEFORE INSERT ON library_label FOR EACH ROW EXECUTE FUNCTION library_label_files()
"""


class Migration(migrations.Migration):

    dependencies = [
        ('library', '0025_corrections'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='BulkEdit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('change', models.JSONField()),
                ('documents', models.TextField()),
                ('total', models.PositiveIntegerField()),
                ('preview', models.JSONField(null=True)),
                ('done', models.PositiveIntegerField(default=0)),
                ('results', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('started_at', models.DateTimeField(null=True)),
                ('undone_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='BulkEditRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('outcome', models.CharField(choices=[('changed', 'Changed'), ('unchanged', 'Nothing to change'), ('newer', 'Left alone: changed since the preview'), ('spot_check', 'Left alone: waiting for a spot check'), ('gone', 'Left alone: in the bin'), ('restored', 'Put back'), ('spared', 'Not put back: changed again since')], max_length=10)),
                ('before', models.JSONField(default=dict)),
                ('after', models.JSONField(null=True)),
            ],
        ),
        migrations.RemoveIndex(
            model_name='document',
            name='document_received',
        ),
        migrations.AddField(
            model_name='label',
            name='is_filing',
            field=models.BooleanField(db_default=True, default=True, editable=False),
        ),
        migrations.AlterField(
            model_name='auditentry',
            name='action',
            field=models.CharField(choices=[('add', 'Added a document'), ('update', 'Updated a document'), ('label', 'Gave topics'), ('undo_review', 'Undid a review'), ('edit', 'Edited a document'), ('bulk_edit', 'Started a bulk edit'), ('undo_bulk_edit', 'Undid a bulk edit'), ('bar_word', 'Barred a word'), ('allow_word', 'Allowed a word again'), ('dismiss', 'Kept a near-duplicate'), ('file_again', 'Had documents filed again'), ('trash', 'Moved to the bin'), ('restore', 'Restored from the bin'), ('purge', 'Purged'), ('import', 'Started an import'), ('undo_import', 'Undid an import'), ('cancel', 'Stopped a job'), ('topic', 'Saved a topic'), ('merge', 'Merged a topic'), ('retire', 'Retired a topic'), ('vocabulary', 'Imported a vocabulary'), ('train', 'Trained a model'), ('activate', 'Activated a model'), ('install_encoder', 'Installed an encoder'), ('remove_encoder', 'Removed the encoder'), ('release', 'Released a model'), ('lift', 'Lifted a tightening'), ('settings', 'Changed the settings'), ('add_scheme', 'Added a scheme'), ('remove_scheme', 'Removed a scheme'), ('account', 'Saved an account'), ('password', 'Set a password'), ('login', 'Logged in'), ('token', 'Made a token'), ('revoke', 'Revoked a token'), ('backup', 'Made a backup'), ('restore_backup', 'Restored a backup'), ('mend', 'Mended a file'), ('set_aside', 'Set stray files aside')], max_length=20),
        ),
        migrations.AlterField(
            model_name='document',
            name='label_source',
            field=models.CharField(blank=True, choices=[('import', 'Import'), ('review', 'Review'), ('bulk', 'Bulk acceptance or edit'), ('spot_check', 'Spot check'), ('model', 'Model')], max_length=10),
        ),
        migrations.AlterField(
            model_name='document',
            name='reason',
            field=models.CharField(blank=True, choices=[('no_model', 'There is no model for its language yet.'), ('no_evidence', 'Too few confirmed documents show that the model reaches the target.'), ('out_of_reach', "Even the model's surest answers are wrong too often for the target."), ('unsure', 'The model is not sure enough.'), ('few_cases', 'The suggested topic has too few confirmed documents.'), ('imprecise', 'The model is too often wrong about the suggested topic.'), ('tightened', 'Filing was tightened, because spot checks showed it to be under the target.'), ('retired_topic', "The model's choice is a topic that was retired."), ('topic_removed', 'A librarian removed its only topic.'), ('empty', 'It has too little text to judge.'), ('garbled', 'Its text is garbled.'), ('wrong_language', 'Its text is not in its stated language.'), ('off_topic', 'It is unlike the documents of every topic.'), ('broader_class', 'It is filed at a broader class, because the model is unsure of its own.'), ('more_subjects', 'It has the subjects that the model is sure of, and probably needs more.')], max_length=20),
        ),
        migrations.AlterField(
            model_name='label',
            name='source',
            field=models.CharField(choices=[('import', 'Import'), ('review', 'Review'), ('bulk', 'Bulk acceptance or edit'), ('spot_check', 'Spot check'), ('model', 'Model')], max_length=10),
        ),
        migrations.AlterField(
            model_name='placement',
            name='label_source',
            field=models.CharField(blank=True, choices=[('import', 'Import'), ('review', 'Review'), ('bulk', 'Bulk acceptance or edit'), ('spot_check', 'Spot check'), ('model', 'Model')], max_length=10),
        ),
        migrations.AlterField(
            model_name='placement',
            name='reason',
            field=models.CharField(blank=True, choices=[('no_model', 'There is no model for its language yet.'), ('no_evidence', 'Too few confirmed documents show that the model reaches the target.'), ('out_of_reach', "Even the model's surest answers are wrong too often for the target."), ('unsure', 'The model is not sure enough.'), ('few_cases', 'The suggested topic has too few confirmed documents.'), ('imprecise', 'The model is too often wrong about the suggested topic.'), ('tightened', 'Filing was tightened, because spot checks showed it to be under the target.'), ('retired_topic', "The model's choice is a topic that was retired."), ('topic_removed', 'A librarian removed its only topic.'), ('empty', 'It has too little text to judge.'), ('garbled', 'Its text is garbled.'), ('wrong_language', 'Its text is not in its stated language.'), ('off_topic', 'It is unlike the documents of every topic.'), ('broader_class', 'It is filed at a broader class, because the model is unsure of its own.'), ('more_subjects', 'It has the subjects that the model is sure of, and probably needs more.')], max_length=20),
        ),
        migrations.AlterField(
            model_name='unknownheading',
            name='label_source',
            field=models.CharField(choices=[('import', 'Import'), ('review', 'Review'), ('bulk', 'Bulk acceptance or edit'), ('spot_check', 'Spot check'), ('model', 'Model')], max_length=10),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['created_at'], include=('status', 'language'), name='document_received'),
        ),
        migrations.AddIndex(
            model_name='label',
            index=models.Index(condition=models.Q(('is_filing', True)), fields=['scheme', 'created_at'], include=('source', 'user', 'model'), name='label_filings'),
        ),
        migrations.AddField(
            model_name='bulkedit',
            name='job',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='library.job'),
        ),
        migrations.AddField(
            model_name='bulkedit',
            name='user',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='bulkeditrow',
            name='document',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='library.document'),
        ),
        migrations.AddField(
            model_name='bulkeditrow',
            name='edit',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='library.bulkedit'),
        ),
        migrations.AddIndex(
            model_name='bulkeditrow',
            index=models.Index(fields=['edit', 'outcome', 'document'], name='bulk_edit_rows'),
        ),
        migrations.RunSQL([MARK_FILINGS, TRIGGER]),
    ]
