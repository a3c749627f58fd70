"""The accounts of people whom the provider vouches for. Its word is heard only at a login, so it holds only so long."""

from datetime import timedelta
from itertools import count
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from library.models import Action, CampusIdentity
from library.services.accounts import user_accounts
from library.services.accounts.campus.claims import Person
from library.services.accounts.roles import Role, role_of
from library.services.base import audit
from library.services.base.errors import LibraryError

SESSION_LIFE = timedelta(hours=12)
BACKEND = f"{__name__}.Backend"


class Backend(BaseBackend):
    """Finds the account of a session that began at the provider. It knows no passwords."""

    def get_user(self, user_id: Any) -> User | None:
        return _confirmed().filter(pk=user_id).select_related("campus").first()


def may_use_tokens(user: User) -> bool:
    if settings.CAMPUS is None:
        return False
    recently = Now() - timedelta(days=settings.CAMPUS.token_days)
    return _confirmed().filter(pk=user.pk, campus__confirmed_at__gt=recently).exists()


def admit(issuer: str, person: Person) -> User:
    """The person's account, which is made or brought up to date. A role that was lost is taken before the refusal."""
    with transaction.atomic():
        user_accounts.lock()  # so that two first logins make one account, and no two accounts get one name
        known = User.objects.filter(campus__issuer=issuer, campus__subject=person.subject)
        user = known.select_for_update(no_key=True).first()
        if user and not user.is_active:
            raise LibraryError(_("Your account at this library is closed. Ask its administrator."))
        if person.role:
            return _confirm(user, issuer, person, person.role)
        if user:
            _take_role(user)
    raise LibraryError(_("Your campus account has no role at this library. Ask its administrator."))


def _confirmed() -> QuerySet[User]:
    if settings.CAMPUS is None:
        return User.objects.none()
    return User.objects.filter(
        is_active=True, campus__issuer=settings.CAMPUS.issuer, campus__confirmed_at__isnull=False
    )


def _confirm(known: User | None, issuer: str, person: Person, role: Role) -> User:
    if known is None:
        user = user_accounts.save(None, username=_free(person.username), role=role, full_name=person.full_name)
        CampusIdentity.objects.create(user=user, issuer=issuer, subject=person.subject, confirmed_at=Now())
        return user
    CampusIdentity.objects.filter(user=known).update(confirmed_at=Now())
    full_name = person.full_name or known.first_name
    return user_accounts.save(known.pk, username=known.username, role=role, full_name=full_name)


def _take_role(user: User) -> None:
    """Its sessions end. Its tokens only rest, so that a mistake at the provider destroys nothing."""
    if CampusIdentity.objects.filter(user=user, confirmed_at__isnull=False).update(confirmed_at=None):
        audit.record(Action.ACCOUNT, user.username, role={"from": role_of(user).name.lower(), "to": None})
        user.is_staff = user.is_superuser = False
        user.set_unusable_password()
        user.save()


def _free(wish: str) -> str:
    names = (wish if number == 1 else f"{wish}-{number}" for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())
