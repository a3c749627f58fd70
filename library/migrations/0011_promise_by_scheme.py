"""Each scheme has its own target, spot checks, tightenings, doubtful labels and comparisons."""

import django.contrib.postgres.fields
from django.db import migrations, models

import library.models.schemes

MOVE_TARGET = """
    UPDATE library_scheme SET target_precision = chosen.target_precision
    FROM library_preferences chosen WHERE library_scheme.id = 1
"""
# Documents that wait to be scored again (priority 3) wait for the main scheme's models.
NAME_SCHEME = "UPDATE library_work SET schemes = '{1}' WHERE stage = 'filing' AND priority = 3"


def scheme(model):
    field = library.models.schemes.SchemeKey(
        db_constraint=False, db_default=1, db_index=False, on_delete=models.PROTECT, related_name="+", to="library.scheme"
    )
    return migrations.AddField(model, "scheme", field)


def one_a_scheme(model, old_key, field, constraint):
    """Rows that had `old_key` as their primary key get an id, and may be there once for each scheme."""
    key = models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")
    return [
        migrations.AlterField(model, old_key, field),
        migrations.AddField(model, "id", key),
        scheme(model),
        migrations.AddConstraint(model, models.UniqueConstraint(fields=(old_key, "scheme"), name=constraint)),
    ]


def document(related_name):
    return models.ForeignKey("library.document", models.CASCADE, related_name=related_name, db_index=False)


class Migration(migrations.Migration):
    dependencies = [("library", "0010_topic_links_and_changes")]

    operations = [
        migrations.RunSQL([MOVE_TARGET]),
        migrations.RemoveField("preferences", "target_precision"),
        *map(scheme, ["checkround", "comparison", "tightening"]),
        migrations.RemoveConstraint("tightening", "one_tightening_a_language"),
        migrations.AddConstraint(
            "tightening",
            models.UniqueConstraint(
                fields=("scheme", "language"), condition=models.Q(lifted_at=None), name="one_tightening_a_language"
            ),
        ),
        *one_a_scheme("spotcheck", "document", document("spot_check"), "one_spot_check_a_scheme"),
        *one_a_scheme("doubtfullabel", "document", document("doubt"), "one_doubtful_label_a_scheme"),
        migrations.RenameModel("Groundwork", "TrainingInput"),
        *one_a_scheme("traininginput", "language", models.CharField(max_length=8), "one_training_input_a_language"),
        migrations.AddField(
            "work", "schemes", django.contrib.postgres.fields.ArrayField(models.BigIntegerField(), default=list)
        ),
        migrations.RunSQL([NAME_SCHEME]),
    ]
