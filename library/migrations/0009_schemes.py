"""Schemes, and documents' placements in the further ones."""

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.core.validators
import django.db.models.deletion
import library.models.schemes
from django.conf import settings
from django.db import migrations, models

# What the library has becomes its main scheme. It stays open to new topics until an administrator closes it.
MAIN_SCHEME = """
    INSERT INTO library_scheme (slug, name, chosen_kind, target_precision, controlled, marc_field, marc_source)
    VALUES ('main', 'Topics', '', coalesce((SELECT target_precision FROM library_preferences), 0.98), false, '', '')
"""


class Migration(migrations.Migration):

    dependencies = [
        ('library', '0008_dense_checks'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Placement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('filing', models.CharField(choices=[('unfiled', 'Not filed yet'), ('review', 'In review'), ('automatic', 'Filed by a model'), ('confirmed', 'Filed by a person')], default='unfiled', max_length=10)),
                ('topics', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), default=list, size=None)),
                ('label_source', models.CharField(blank=True, choices=[('import', 'Import'), ('review', 'Review'), ('bulk', 'Bulk acceptance'), ('spot_check', 'Spot check'), ('model', 'Model')], max_length=10)),
                ('suggested', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), default=list, size=None)),
                ('ranking', models.JSONField(default=list)),
                ('confidence', models.FloatField(null=True)),
                ('worth', models.FloatField(default=0)),
                ('reason', models.CharField(blank=True, choices=[('no_model', 'There is no model for its language yet.'), ('no_evidence', 'Too few confirmed documents show that the model reaches the target.'), ('out_of_reach', "Even the model's surest answers are wrong too often for the target."), ('unsure', 'The model is not sure enough.'), ('few_cases', 'The suggested topic has too few confirmed documents.'), ('imprecise', 'The model is too often wrong about the suggested topic.'), ('tightened', 'Filing was tightened, because spot checks showed it to be under the target.'), ('retired_topic', "The model's choice is a topic that was retired."), ('empty', 'It has too little text to judge.'), ('garbled', 'Its text is garbled.'), ('wrong_language', 'Its text is not in its stated language.'), ('off_topic', 'It is unlike the documents of every topic.')], max_length=20)),
            ],
        ),
        migrations.CreateModel(
            name='Scheme',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(max_length=40, unique=True, verbose_name='short name')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('chosen_kind', models.CharField(blank=True, choices=[('classes', 'Classes'), ('subjects', 'Subjects')], max_length=8, verbose_name='kind')),
                ('target_precision', models.FloatField(default=0.98, validators=[django.core.validators.MinValueValidator(0.5), django.core.validators.MaxValueValidator(0.999)], verbose_name='target precision')),
                ('controlled', models.BooleanField(default=False, verbose_name='controlled')),
                ('marc_field', models.CharField(blank=True, max_length=3, verbose_name='MARC field')),
                ('marc_source', models.CharField(blank=True, max_length=40, verbose_name='MARC source code')),
            ],
            options={
                'verbose_name': 'scheme',
                'verbose_name_plural': 'schemes',
                'ordering': ['id'],
            },
        ),
        migrations.RemoveConstraint(
            model_name='topic',
            name='topic_name_among_siblings',
        ),
        migrations.RemoveConstraint(
            model_name='topic',
            name='topic_uri',
        ),
        migrations.RemoveConstraint(
            model_name='trainedmodel',
            name='model_version',
        ),
        migrations.RemoveConstraint(
            model_name='trainedmodel',
            name='one_active_model_a_language',
        ),
        migrations.AddField(
            model_name='placement',
            name='document',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='placements', to='library.document'),
        ),
        migrations.AddField(
            model_name='placement',
            name='model',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.trainedmodel'),
        ),
        migrations.AddField(
            model_name='placement',
            name='scheme',
            field=library.models.schemes.SchemeKey(db_constraint=False, db_default=1, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.scheme'),
        ),
        migrations.AddField(
            model_name='label',
            name='scheme',
            field=library.models.schemes.SchemeKey(db_constraint=False, db_default=1, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.scheme'),
        ),
        migrations.AddField(
            model_name='labelchange',
            name='scheme',
            field=library.models.schemes.SchemeKey(db_constraint=False, db_default=1, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.scheme'),
        ),
        migrations.AddField(
            model_name='topic',
            name='scheme',
            field=library.models.schemes.SchemeKey(db_constraint=False, db_default=1, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.scheme'),
        ),
        migrations.AddField(
            model_name='trainedmodel',
            name='scheme',
            field=library.models.schemes.SchemeKey(db_constraint=False, db_default=1, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.scheme'),
        ),
        migrations.AddConstraint(
            model_name='topic',
            constraint=models.UniqueConstraint(condition=models.Q(('retired_at', None)), fields=('scheme', 'parent', 'key'), name='topic_name_among_siblings', nulls_distinct=False),
        ),
        migrations.AddConstraint(
            model_name='topic',
            constraint=models.UniqueConstraint(condition=models.Q(('uri', ''), _negated=True), fields=('scheme', 'uri'), name='topic_uri'),
        ),
        migrations.AddConstraint(
            model_name='trainedmodel',
            constraint=models.UniqueConstraint(fields=('scheme', 'language', 'version'), name='model_version'),
        ),
        migrations.AddConstraint(
            model_name='trainedmodel',
            constraint=models.UniqueConstraint(condition=models.Q(('active', True)), fields=('scheme', 'language'), name='one_active_model_a_language'),
        ),
        migrations.AddIndex(
            model_name='placement',
            index=models.Index(fields=['scheme', 'filing', 'document'], name='placement_filing'),
        ),
        migrations.AddIndex(
            model_name='placement',
            index=models.Index(condition=models.Q(('filing', 'review')), fields=['scheme', '-worth', 'document'], name='placement_worth'),
        ),
        migrations.AddIndex(
            model_name='placement',
            index=models.Index(models.F('scheme'), models.OrderBy(models.F('confidence'), descending=True, nulls_last=True), models.F('document'), condition=models.Q(('filing', 'review')), name='placement_surest'),
        ),
        migrations.AddIndex(
            model_name='placement',
            index=django.contrib.postgres.indexes.GinIndex(condition=models.Q(('filing', 'review')), fields=['suggested'], name='placement_suggested'),
        ),
        migrations.AddIndex(
            model_name='placement',
            index=django.contrib.postgres.indexes.GinIndex(fields=['topics'], name='placement_topics'),
        ),
        migrations.AddConstraint(
            model_name='placement',
            constraint=models.UniqueConstraint(fields=('document', 'scheme'), name='one_placement_a_scheme'),
        ),
        migrations.RunSQL([MAIN_SCHEME]),
    ]
