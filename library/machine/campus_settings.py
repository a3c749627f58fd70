"""The settings of the campus login, from the environment. They are all given, or none."""

import json
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from library.machine.home import StartError

PREFIX = "CLASSMARK_OIDC_"
DISCOVERY = "/.well-known/openid-configuration"
EVERYBODY = "*"
_REQUIRED = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")
_ROLES = ("READERS", "LIBRARIANS", "ADMINISTRATORS")
_DEFAULTS = {"ROLE_CLAIM": "groups", "SCOPES": "profile email", "NAME": "", "TOKEN_DAYS": "7"}


@dataclass(frozen=True)
class CampusSettings:
    issuer: str  # without a closing slash
    client_id: str
    client_secret: str = field(repr=False)
    scopes: str
    name: str  # for the button; may be empty
    role_claim: str
    # The claim's values that give each role.
    readers: frozenset[str]
    librarians: frozenset[str]
    administrators: frozenset[str]
    token_days: int


def read() -> CampusSettings | None:
    given = {
        name.removeprefix(PREFIX): value.strip()
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value.strip()
    }
    if not given:
        return None
    _check_names(set(given))
    given = _DEFAULTS | given
    if not re.fullmatch(r"[1-9][0-9]{0,3}", days := given["TOKEN_DAYS"]):
        raise StartError(f"{PREFIX}TOKEN_DAYS is {days!r}. Give a number of days, such as 7.")
    readers, librarians, administrators = (_values(name, given.get(name, "")) for name in _ROLES)
    if EVERYBODY in librarians | administrators:
        raise StartError(f"Only {PREFIX}READERS may be {EVERYBODY}. Name the groups of librarians and administrators.")
    return CampusSettings(
        issuer=_issuer(given["ISSUER"]),
        client_id=given["CLIENT_ID"],
        client_secret=given["CLIENT_SECRET"],
        scopes=" ".join(dict.fromkeys(["openid", *given["SCOPES"].replace(",", " ").split()])),
        name=given["NAME"],
        role_claim=given["ROLE_CLAIM"],
        readers=readers,
        librarians=librarians,
        administrators=administrators,
        token_days=int(days),
    )


def _check_names(given: set[str]) -> None:
    known = (*_REQUIRED, *_ROLES, *_DEFAULTS)
    if unknown := sorted(given.difference(known)):
        raise StartError(f"{PREFIX}{unknown[0]} is not a setting. After {PREFIX} may come: {', '.join(known)}.")
    missing = [PREFIX + name for name in _REQUIRED if name not in given]
    if given.isdisjoint(_ROLES):
        missing.append("one of " + ", ".join(PREFIX + name for name in _ROLES))
    if missing:
        raise StartError(f"The campus login also needs {' and '.join(missing)}. To do without it, unset all {PREFIX}*.")


def _issuer(given: str) -> str:
    from authlib.common.security import is_secure_transport

    issuer = given.removesuffix(DISCOVERY).rstrip("/")
    if not is_secure_transport(issuer) or "@" in urlsplit(issuer).netloc or re.search(r"[?#\s]", issuer):
        raise StartError(
            f"{PREFIX}ISSUER must look like https://login.example.edu/realms/campus. Plain http is only for localhost."
        )
    return issuer


def _values(name: str, given: str) -> frozenset[str]:
    """Separated by commas, or as a JSON list, since a directory's names of groups hold commas."""
    try:
        values = json.loads(given) if given.startswith("[") else [value.strip() for value in given.split(",")]
    except ValueError:
        values = None
    is_cut_name = re.match(r"\w+=[^,]*,\s*\w+=", given)
    if values is None or is_cut_name or not all(isinstance(value, str) for value in values):
        raise StartError(
            f"{PREFIX}{name} is {given!r}. Separate its values by commas, or, if they hold commas, give a JSON list "
            'such as ["cn=staff,dc=example,dc=edu"].'
        )
    return frozenset(filter(None, values))
