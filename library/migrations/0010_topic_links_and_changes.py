"""What SKOS says of a topic besides its names, and the log of changed topics."""

import django.contrib.postgres.fields
import django.db.models.deletion
import library.models.schemes
import library.models.topics
from django.db import migrations, models

# An empty log means no topics, so those that are there already need an entry.
FIRST_CHANGE = """
    INSERT INTO library_topicchange (scheme_id, number, stamp, topics)
    SELECT scheme_id, 1, (random() * 2 ^ 62)::bigint, array_agg(id) FROM library_topic GROUP BY scheme_id
"""


class Migration(migrations.Migration):

    dependencies = [
        ('library', '0009_schemes'),
    ]

    operations = [
        migrations.AddField(
            model_name='topic',
            name='also_under',
            field=django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), blank=True, default=list, editable=False, size=None),
        ),
        migrations.AddField(
            model_name='topic',
            name='links',
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.AddField(
            model_name='topic',
            name='notes',
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.CreateModel(
            name='TopicChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.IntegerField()),
                ('stamp', models.BigIntegerField(default=library.models.topics.new_stamp)),
                ('topics', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), size=None)),
                ('scheme', library.models.schemes.SchemeKey(db_constraint=False, db_default=1, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.scheme')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('scheme', 'number'), name='topic_change_number')],
            },
        ),
        migrations.RunSQL([FIRST_CHANGE]),
    ]
