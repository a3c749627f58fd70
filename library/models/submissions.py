"""What forms led to, kept for a short while."""

from django.db import models


class Submission(models.Model):
    """Lets a form that is sent again, or a page that is reloaded, get the first answer without doing anything twice."""

    key = models.CharField(max_length=64, primary_key=True)
    outcome = models.JSONField(null=True)  # none while it is being carried out
    until = models.DateTimeField(db_index=True)
