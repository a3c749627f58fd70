"""The installed encoder, and what it made of texts. Both can be made again, so backups leave them out."""

from django.db import models
from django.utils import timezone


class InstalledEncoder(models.Model):
    """At most one row."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    name = models.TextField()
    installed_at = models.DateTimeField(default=timezone.now)

    @property
    def file(self) -> str:
        return f"encoders/{self.sha256}.onnx"


class TextVector(models.Model):
    digest = models.BigIntegerField(primary_key=True)  # of the encoder and the text that it read
    document = models.ForeignKey("Document", models.CASCADE, null=True, related_name="+")  # none for a topic's name
    vector = models.BinaryField()  # in half precision
