"""What a provider's claims say of a person. Providers give the same thing in many shapes."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from library.formats.records.values.fields import storable
from library.machine.campus_settings import EVERYBODY, CampusSettings
from library.services.accounts.roles import Role

Claims = Mapping[str, Any]


@dataclass(frozen=True)
class Person:
    subject: str
    username: str  # only a wish: another account may have it
    full_name: str
    role: Role | None


def person_of(campus: CampusSettings, id_token: Claims, userinfo: Claims) -> Person:
    """Where the two differ, the ID token holds."""
    both = {**userinfo, **id_token}
    names = (_username(_text(both, claim)) for claim in ("preferred_username", "email", "sub"))
    full_name = _text(both, "name") or f"{_text(both, 'given_name')} {_text(both, 'family_name')}".strip()
    with_role = userinfo if find(id_token, campus.role_claim) is None else id_token
    return Person(id_token["sub"], next(filter(None, names), "campus"), full_name[:150], _role(campus, with_role))


def find(claims: object, path: str) -> object:
    """Dots lead into nested claims, as in realm_access.roles. A name may hold dots itself, as a URL does."""
    if not isinstance(claims, Mapping):
        return None
    if path in claims:
        return claims[path]
    inner = (find(value, path[len(name) + 1 :]) for name, value in claims.items() if path.startswith(f"{name}."))
    return next((value for value in inner if value is not None), None)


def _role(campus: CampusSettings, claims: Claims) -> Role | None:
    found = find(claims, campus.role_claim)
    if campus.role_claim == "email" and claims.get("email_verified") not in (True, "true"):
        found = None  # some providers let people type any address
    listed = found if isinstance(found, list | Mapping) else [found]
    values = {str(value) for value in listed if isinstance(value, str | int)}
    if values & campus.administrators:
        return Role.ADMINISTRATOR
    if values & campus.librarians:
        return Role.LIBRARIAN
    return Role.READER if values & campus.readers or EVERYBODY in campus.readers else None


def _text(claims: Claims, name: str) -> str:
    return " ".join(storable(value).split()) if isinstance(value := claims.get(name), str) else ""


def _username(name: str) -> str:
    """As the accounts' page allows it, with room for a number."""
    return re.sub(r"[^\w.@+-]+", "-", unicodedata.normalize("NFKC", name)).strip("-")[:140]
