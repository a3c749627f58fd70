"""Who may see each document, and counts that are kept for each level of access."""

from importlib import import_module

from django.conf import settings
from django.db import migrations, models

counts = import_module("library.migrations.0014_counts_by_topic")


def with_access(statement):
    """The functions that keep the counts carry `access` wherever they carry `language`."""
    return statement.replace("language", "language, access").replace("GROUP BY 1, 2, 3, 4", "GROUP BY 1, 2, 3, 4, 5")


FUNCTIONS = [
    counts.MOVED[counts.MOVED.index("CREATE FUNCTION") :],
    *counts.triggers("document", counts.document_body),
    *counts.triggers("placement", counts.placement_body),
]
COUNTING = [with_access(statement).replace("CREATE ", "CREATE OR REPLACE ") for statement in FUNCTIONS]


class Migration(migrations.Migration):

    dependencies = [
        ('library', '0026_bulk_edits'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='documentcount',
            name='one_count_of_each',
        ),
        migrations.RemoveIndex(
            model_name='document',
            name='document_listed',
        ),
        migrations.AddField(
            model_name='countchange',
            name='access',
            field=models.CharField(db_default='readers', max_length=7),
        ),
        migrations.AddField(
            model_name='document',
            name='access',
            field=models.CharField(choices=[('staff', 'Staff only'), ('readers', 'Readers with an account'), ('public', 'The public')], db_default='readers', default='readers', max_length=7, verbose_name='access'),
        ),
        migrations.AddField(
            model_name='document',
            name='embargo_until',
            field=models.DateField(blank=True, null=True, verbose_name='embargo until'),
        ),
        migrations.AddField(
            model_name='documentcount',
            name='access',
            field=models.CharField(db_default='readers', max_length=7),
        ),
        migrations.AddField(
            model_name='preferences',
            name='default_access',
            field=models.CharField(choices=[('staff', 'Staff only'), ('readers', 'Readers with an account'), ('public', 'The public')], default='readers', max_length=7, verbose_name='access of arrivals'),
        ),
        migrations.AddField(
            model_name='preferences',
            name='public_catalogue',
            field=models.BooleanField(default=False, verbose_name='public catalogue'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(condition=models.Q(('status', 'trashed'), _negated=True), fields=['id'], include=('status', 'language', 'access'), name='document_listed'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['access', 'id'], include=('status',), name='document_access'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(condition=models.Q(('embargo_until__isnull', False)), fields=['embargo_until'], include=('id', 'changed_at'), name='document_embargoed'),
        ),
        migrations.AddConstraint(
            model_name='documentcount',
            constraint=models.UniqueConstraint(fields=('scheme', 'year', 'topic', 'status', 'filing', 'reason', 'language', 'access'), name='one_count_of_each'),
        ),
        migrations.RunSQL(COUNTING),
    ]
