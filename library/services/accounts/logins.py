"""Throttling logins. The counts are rows, so they hold across processes and machines.

A browser that has logged in to an account carries a signed pass, and has a count of its own. So no guessing from
elsewhere, even from the same address, can keep an account's owner out.
"""

import hashlib
import ipaddress
import secrets
from contextlib import suppress
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.core import signing
from django.db.models import Count, Q
from django.db.models.functions import Now

from library.models import LoginAttempt

WINDOW = timedelta(minutes=15)
PASS_LIFE = timedelta(days=365)
# Failures allowed within the window.
FOR_ACCOUNT_FROM_ORIGIN = 5
FROM_ORIGIN = 50
FOR_ACCOUNT = 25


def begin(username: str, address: str, shown_pass: str = "") -> LoginAttempt | None:
    """Count an attempt as failed until `succeeded` says otherwise. None if there were too many failures."""
    account = _digest(username)
    browser = _browser_of(shown_pass, account)
    origin = browser or _network_of(address)
    # Written before counting, so that attempts made at the same moment see each other.
    attempt = LoginAttempt.objects.create(account=account, origin=origin)
    recent = LoginAttempt.objects.filter(Q(account=account) | Q(origin=origin), created_at__gt=Now() - WINDOW)
    counts = recent.aggregate(
        both=Count("id", filter=Q(account=account, origin=origin)),
        from_origin=Count("id", filter=Q(origin=origin)),
        for_account=Count("id", filter=Q(account=account)),
    )
    crowded = counts["from_origin"] > FROM_ORIGIN or counts["for_account"] > FOR_ACCOUNT
    if counts["both"] > FOR_ACCOUNT_FROM_ORIGIN or (crowded and not browser):
        attempt.delete()  # a refused attempt does not make the wait longer
        return None
    return attempt


def succeeded(attempt: LoginAttempt) -> None:
    LoginAttempt.objects.filter(account=attempt.account, origin=attempt.origin).delete()


def forget(username: str) -> None:
    LoginAttempt.objects.filter(account=_digest(username)).delete()


def drop_what_has_expired() -> None:
    Session.objects.filter(expire_date__lt=Now()).delete()
    LoginAttempt.objects.filter(created_at__lt=Now() - WINDOW).delete()


def new_pass(username: str) -> str:
    """A signed cookie value that gives a known browser its own count of failures. It logs nobody in."""
    return signing.TimestampSigner(salt=_digest(username)).sign(secrets.token_hex(8))


def _browser_of(shown_pass: str, account: str) -> str:
    try:
        return signing.TimestampSigner(salt=account).unsign(shown_pass, max_age=PASS_LIFE)
    except signing.BadSignature:
        return ""


def _network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    with suppress(ValueError):
        parsed = ipaddress.IPv6Address(address)
        return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
    return address[:64]


def _digest(username: str) -> str:
    return hashlib.sha256(username.casefold().encode(errors="replace")).hexdigest()
