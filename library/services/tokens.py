"""Making and recognising API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User

from library.models import Token


def create_token(user: User, name: str = "") -> str:
    """Returns the token itself, which is not stored and cannot be shown again."""
    secret = secrets.token_hex(20)
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def owner_of(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=_digest(secret), is_active=True).first()


def _digest(secret: str) -> str:
    # A token is 160 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
