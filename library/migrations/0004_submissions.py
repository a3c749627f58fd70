"""What forms led to, so that none is carried out twice."""

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('library', '0003_lists'),
    ]

    operations = [
        migrations.CreateModel(
            name='Submission',
            fields=[
                ('key', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('outcome', models.JSONField(null=True)),
                ('until', models.DateTimeField(db_index=True)),
            ],
        ),
    ]
