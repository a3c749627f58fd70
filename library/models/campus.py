"""Accounts that log in through the campus's OpenID Connect provider."""

from django.conf import settings
from django.db import models


class CampusIdentity(models.Model):
    """Names and e-mail addresses change hands, so only the issuer and its subject say who somebody is."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="campus")
    issuer = models.TextField()
    subject = models.TextField()
    # When the provider last gave the account a role. Null if it gave none at the last login.
    confirmed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_for_a_campus_identity")]
