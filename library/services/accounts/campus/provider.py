"""The exchange with the provider, through Authlib: the authorization code flow with PKCE.

Its addresses and keys are fetched for each login, so new keys hold at once and nobody is sent to it while it is down.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.common.security import is_secure_transport
from authlib.integrations.base_client.errors import InvalidIDTokenError, InvalidUserInfoError, MismatchingIssuerError
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from django.utils.translation import gettext as _

from library.formats.records.values.fields import storable
from library.machine import logs
from library.machine.campus_settings import DISCOVERY, CampusSettings
from library.services.accounts.campus import claims
from library.services.base.errors import LibraryError

logger = logging.getLogger(__name__)

SECONDS = 8.0  # to connect, and again to answer
_CLOCKS_MAY_DIFFER = 60  # seconds
_silent_until = 0.0


class Unreachable(LibraryError):
    def __init__(self) -> None:
        super().__init__(_("The campus login does not answer just now. Try again in a few minutes."))


class Unusable(LibraryError):
    def __init__(self) -> None:
        super().__init__(
            _("The campus login failed. Try again. If it stays so, the administrator finds the cause in the log.")
        )


class _Unfit(ValueError):
    """An answer that fails one of our own checks. The message is safe to log."""


@dataclass(frozen=True)
class Attempt:
    """What the browser keeps while it is at the provider."""

    state: str
    nonce: str
    code_verifier: str
    redirect_uri: str


def begin(campus: CampusSettings, redirect_uri: str, *, ask_again: bool = False) -> tuple[str, Attempt]:
    """Where to send the browser. With `ask_again`, a session that it has at the provider does not count."""
    with _explaining_failure():
        made = _client(campus).create_authorization_url(redirect_uri, **({"prompt": "login"} if ask_again else {}))
    return made["url"], Attempt(made["state"], made["nonce"], made["code_verifier"], redirect_uri)


def finish(campus: CampusSettings, attempt: Attempt, code: str) -> claims.Person:
    with _explaining_failure():
        client = _client(campus)
        token = client.fetch_access_token(attempt.redirect_uri, code=code, code_verifier=attempt.code_verifier)
        # This checks the signature, issuer, audience, times and nonce.
        id_token = client.parse_id_token(token, attempt.nonce, leeway=_CLOCKS_MAY_DIFFER)
        if id_token is None:
            raise _Unfit("no ID token")
        if not (
            isinstance(subject := id_token["sub"], str) and 0 < len(subject) < 256 and storable(subject) == subject
        ):
            raise _Unfit("an unusable subject")
        userinfo = _userinfo(campus, client, {**token, "userinfo": id_token})
    person = claims.person_of(campus, id_token, userinfo)
    if person.role is None:
        names = sorted({*id_token, *userinfo})
        logger.warning("A campus login got no role from the claim %r. Its claims were %s.", campus.role_claim, names)
    return person


def _client(campus: CampusSettings) -> DjangoOAuth2App:
    client = DjangoOAuth2App(
        DjangoIntegration("campus"),
        client_id=campus.client_id,
        client_secret=campus.client_secret,
        server_metadata_url=campus.issuer + DISCOVERY,
        client_kwargs={"scope": campus.scopes, "code_challenge_method": "S256", "default_timeout": SECONDS},
    )
    metadata = client.load_server_metadata()  # which must name the issuer that it was fetched from
    needed = ["authorization_endpoint", "token_endpoint", "jwks_uri"]
    for name in [*needed, "userinfo_endpoint"] if metadata.get("userinfo_endpoint") else needed:
        if not is_secure_transport(metadata.get(name) or ""):
            raise _Unfit(f"no https address as {name}")
    methods = metadata.get("token_endpoint_auth_methods_supported") or []
    if "client_secret_post" in methods and "client_secret_basic" not in methods:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


def _userinfo(campus: CampusSettings, client: DjangoOAuth2App, token: dict[str, Any]) -> claims.Claims:
    """Asked only for what the ID token lacks. A failure stops the login if the role depends on the answer."""
    has_role = claims.find(token["userinfo"], campus.role_claim) is not None
    if not client.server_metadata.get("userinfo_endpoint") or (has_role and "preferred_username" in token["userinfo"]):
        return {}
    try:
        return client.userinfo(token=token)
    except requests.RequestException:
        if has_role:
            return {}
        raise


@contextmanager
def _explaining_failure() -> Iterator[None]:
    global _silent_until
    if time.monotonic() < _silent_until:  # or each login in the queue would wait as long again
        raise Unreachable
    try:
        yield
    except (requests.ConnectionError, requests.Timeout, requests.HTTPError) as error:
        logger.warning("The campus login's provider failed: %s", logs.describe(error))
        if isinstance(error, requests.Timeout):
            _silent_until = time.monotonic() + SECONDS
        is_down = error.response is None or error.response.status_code >= 500
        raise (Unreachable if is_down else Unusable) from None
    # Authlib meets JSON of the wrong shape with Python's own errors.
    except (AuthlibBaseError, OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        logger.warning("The campus login's provider gave an answer that cannot be used: %r", _cause(error))
        raise Unusable from None


def _cause(error: Exception) -> str:
    """Never the provider's own description, which may quote the secret or the code."""
    if isinstance(error, _Unfit | InvalidIDTokenError | InvalidUserInfoError | MismatchingIssuerError):
        return str(error)[:300]
    return str(error.error)[:50] if isinstance(error, AuthlibBaseError) else type(error).__name__
