"""What each model was trained on, and which were rolled back."""

from django.db import migrations, models

FIELDS = {
    "read_at": models.DateTimeField(null=True),
    "digest": models.CharField(blank=True, default="", max_length=64),
    "knows_purged": models.BooleanField(default=False),
    "rolled_back": models.BooleanField(default=False),
}


class Migration(migrations.Migration):
    dependencies = [("library", "0004_submissions")]
    operations = [migrations.AddField("trainedmodel", name, field) for name, field in FIELDS.items()]
