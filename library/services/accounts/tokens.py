"""Making and recognising API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from library.models import Action, Token
from library.models.prepared import Prepared
from library.services.base import audit

_OWNER = Prepared(lambda: User.objects.filter(is_active=True).annotate(digest=F("tokens__digest")), "digest = %s")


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
    return next(iter(_OWNER.matching(_digest(secret))), None)


def _digest(secret: str) -> str:
    # A token is 160 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
