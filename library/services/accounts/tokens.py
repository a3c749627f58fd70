"""Making and recognising API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db import transaction

from library.models import Action, Token
from library.services.accounts.campus import identities
from library.services.base import audit

# In SQL, because every request to the API asks, and building the query would cost more than running it.
_OWNER = """
    SELECT u.*, EXISTS (SELECT FROM library_campusidentity c WHERE c.user_id = u.id) AS is_campus
    FROM auth_user u JOIN library_token ON user_id = u.id WHERE is_active AND digest = %s
"""


class Resting(Exception):
    """The token is a campus account's, whose role the provider has not confirmed of late."""


@transaction.atomic
def create_token(user: User, name: str = "") -> str:
    """Returns the token itself, which is not stored and cannot be shown again."""
    secret = secrets.token_hex(20)
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    audit.record(Action.TOKEN, name, account=user.username)
    return secret


@transaction.atomic
def revoke(token: Token) -> None:
    audit.record(Action.REVOKE, token.name, account=token.user.username)
    token.delete()


def owner_of(secret: str) -> User | None:
    user = next(iter(User.objects.raw(_OWNER, [_digest(secret)])), None)
    if user and user.is_campus and not identities.may_use_tokens(user):  # type: ignore[attr-defined]
        raise Resting
    return user


def _digest(secret: str) -> str:
    # A token is 160 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
