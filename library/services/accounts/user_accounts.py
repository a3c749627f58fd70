"""Accounts are closed, never deleted, so that the history keeps their names."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from library.models import Action
from library.services.accounts import logins
from library.services.accounts.first_account import generated_password
from library.services.accounts.roles import Role, Visitor, role_of
from library.services.base import audit
from library.services.base.errors import LibraryError


def lock() -> list[User]:
    """Every change locks the administrators, so that two of them cannot remove each other at the same moment.

    Only local ones count: the campus can take a role away, and its login can be down.
    """
    administrators = User.objects.filter(is_superuser=True, is_active=True, campus=None).order_by("pk")
    return list(administrators.select_for_update(no_key=True, of=["self"]))


def is_campus(user: Visitor) -> bool:
    return hasattr(user, "campus")


def check_may_have_password(user: User) -> None:
    if is_campus(user):
        message = _("“%(name)s” logs in through the campus, and has no password here.")
        raise LibraryError(message % {"name": user.username})


@transaction.atomic
def save(pk: int | None, *, username: str, role: Role, active: bool = True, full_name: str = "") -> User:
    """Add an account, which has no password yet, or change one."""
    administrators = lock()
    user = User.objects.select_for_update(no_key=True).get(pk=pk) if pk else User()
    if administrators == [user] and not (active and role == Role.ADMINISTRATOR):
        raise LibraryError(_("This is the last administrator with a password. Make another one first."))
    if username != user.username and User.objects.filter(username__iexact=username).exclude(pk=user.pk).exists():
        raise LibraryError(_("There is already an account “%(name)s”.") % {"name": username})
    before = _described(user) if pk else {}
    user.username, user.first_name, user.is_active = username, full_name, active
    user.is_staff, user.is_superuser = role >= Role.LIBRARIAN, role == Role.ADMINISTRATOR
    if not pk or not active:
        user.set_unusable_password()  # this also ends the account's sessions
    user.save()
    if not active:
        user.tokens.all().delete()
    if changes := audit.differences(before, _described(user)):
        audit.record(Action.ACCOUNT, username, **changes)
    return user


def _described(user: User) -> dict[str, Any]:
    return {
        "username": user.username,
        "name": user.first_name or None,
        "role": role_of(user).name.lower(),
        "open": user.is_active,
    }


@transaction.atomic
def set_password(user: User, password: str) -> None:
    """Every session of the account ends, and its failed logins are forgotten."""
    check_may_have_password(user)
    user.set_password(password)
    user.save(update_fields=["password"])
    logins.forget(user.username)
    audit.record(Action.PASSWORD, user.username)


def reset_password(user: User) -> str:
    set_password(user, password := generated_password())
    return password
