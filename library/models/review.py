"""Which documents lie on whose desk."""

from django.db import models

SEAT_LENGTH = 32


class Hold(models.Model):
    """Keeps a document from being handed to a second librarian. It forbids nothing: revisions do that."""

    document = models.OneToOneField("Document", models.CASCADE, primary_key=True, related_name="hold")
    # One tab of a browser rather than one account, since colleagues may share an account.
    seat = models.CharField(max_length=SEAT_LENGTH)
    until = models.DateTimeField()
