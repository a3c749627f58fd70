"""Who may do what. The admin and the API both ask here."""

from enum import IntEnum

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from library.models import Document, Preferences
from library.models.documents import DocumentQuerySet
from library.services.documents.visibility import NOBODY, READER, STAFF, STRANGER, Visibility
from library.services.search.document_filters import DocumentFilter
from library.services.search.visible_filter import VisibleFilter

Visitor = AbstractBaseUser | AnonymousUser


class Role(IntEnum):
    """Each role may do all that the one before it may."""

    READER = 1
    LIBRARIAN = 2
    ADMINISTRATOR = 3


TITLES = {Role.READER: _("Reader"), Role.LIBRARIAN: _("Librarian"), Role.ADMINISTRATOR: _("Administrator")}


def role_of(user: Visitor) -> Role:
    """A role is kept in Django's two flags, so `createsuperuser` makes an administrator."""
    if getattr(user, "is_superuser", False):
        return Role.ADMINISTRATOR
    return Role.LIBRARIAN if getattr(user, "is_staff", False) else Role.READER


def has_role(user: Visitor, role: Role) -> bool:
    return user.is_active and role_of(user) >= role


def visible_to(user: Visitor | None) -> Visibility:
    """What an account may see, or a stranger, who has none. Every page, list, count, feed and download asks here."""
    if user is not None and has_role(user, Role.READER):
        return STAFF if has_role(user, Role.LIBRARIAN) else READER
    return STRANGER if Preferences.current().public_catalogue else NOBODY


def visible_documents(user: Visitor | None) -> DocumentQuerySet:
    return visible_to(user).documents()


def visible_filter(user: Visitor | None, asked: QueryDict, documents: QuerySet[Document]) -> DocumentFilter:
    """The filters that were asked for, within what the user may see."""
    return VisibleFilter(asked, documents, visible_to(user))
