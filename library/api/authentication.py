from django.contrib.auth.models import User
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, exceptions
from rest_framework.request import Request

from library.services.accounts.tokens import Resting, owner_of


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token ...`, checked against the stored digests."""

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            user = owner_of(key)
        except Resting:
            cause = "This token works again once its owner has logged in through the campus."
            raise exceptions.AuthenticationFailed(cause) from None
        if user is None:
            raise exceptions.AuthenticationFailed("This token is unknown or was revoked.")
        return user, None


class TokenAsPassword(authentication.BasicAuthentication):
    """Annif has no accounts, so its clients can only be given credentials in the URL. The name is not used."""

    www_authenticate_realm = "Classmark: give an API token as the password"

    def authenticate_credentials(self, userid: str, password: str, request: Request | None = None) -> tuple[User, None]:
        return TokenAuthentication().authenticate_credentials(password)


class HashedTokenScheme(TokenScheme):
    target_class = "library.api.authentication.TokenAuthentication"
    priority = 1
