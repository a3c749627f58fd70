"""The first way in: the account `admin`, with a generated password."""

import secrets

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db import transaction

USERNAME = "admin"


def ensure_account() -> None:
    """In a library without accounts, make `admin`. It has no password until one can be shown to somebody."""
    if not User.objects.exists():
        User.objects.get_or_create(
            username=USERNAME,
            defaults={"is_staff": True, "is_superuser": True, "password": UNUSABLE_PASSWORD_PREFIX},
        )


@transaction.atomic
def give_first_password() -> str | None:
    """Give `admin` a password and return it, unless an administrator has one already."""
    ensure_account()
    administrators = list(
        User.objects.filter(is_superuser=True, campus=None).order_by("pk").select_for_update(of=["self"])
    )
    admin = next((user for user in administrators if user.username == USERNAME and user.is_active), None)
    if admin is None or any(user.has_usable_password() for user in administrators):
        return None
    password = generated_password()
    admin.set_password(password)
    admin.save(update_fields=["password"])
    return password


def generated_password() -> str:
    # No look-alike letters, and no punctuation at which a double click would stop selecting.
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyzACDEFHJKLMNPRTUVWXY345679") for _ in range(20))
