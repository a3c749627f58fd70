from django.db import migrations, models


def back_up_daily_unless_chosen(apps, schema_editor):
    """Backups used to be off at first. The audit trail tells that apart from an administrator's choice."""
    choices = apps.get_model("library", "AuditEntry").objects.filter(action="settings", details__has_key="backup_days")
    if not choices.exists():
        apps.get_model("library", "Preferences").objects.filter(backup_days=0).update(backup_days=1)


class Migration(migrations.Migration):
    dependencies = [("library", "0006_imports")]

    operations = [
        migrations.AddField(model_name="backup", name="gone", field=models.BooleanField(default=False)),
        migrations.AlterField(
            model_name="faultyfile",
            name="fault",
            field=models.CharField(
                choices=[
                    ("missing", "Missing"),
                    ("damaged", "Damaged"),
                    ("archived", "In cold storage"),
                    ("stray", "Stray"),
                ],
                max_length=8,
            ),
        ),
        migrations.AlterField(
            model_name="preferences", name="backup_days", field=models.PositiveSmallIntegerField(default=1)
        ),
        migrations.RunPython(back_up_daily_unless_chosen, migrations.RunPython.noop),
    ]
