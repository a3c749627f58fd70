from django.contrib.auth.models import User
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, exceptions

from library.services.tokens import owner_of


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token ...`, checked against the stored digests."""

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = owner_of(key)
        if user is None:
            raise exceptions.AuthenticationFailed("This token is unknown or was revoked.")
        return user, None


class HashedTokenScheme(TokenScheme):
    target_class = "library.api.authentication.TokenAuthentication"
    priority = 1
