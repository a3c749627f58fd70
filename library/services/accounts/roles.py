"""Who may do what. The admin and the API both ask here."""

from enum import IntEnum
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from library.models import Document, Filing, Status
from library.models.documents import DocumentQuerySet
from library.services.search.document_filters import DocumentFilter

Visitor = AbstractBaseUser | AnonymousUser
# These would tell a reader of documents that are not archived, or of what waits for review in a further scheme.
_LIBRARIANS_FILTERS = ("near_duplicate", "similar_to", "reason")
_READERS_FILINGS = (None, "", Filing.AUTOMATIC, Filing.CONFIRMED)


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


def visible_to(user: Visitor) -> dict[str, Any]:
    """The values that a document must have for the user to see it. Every page, list and count asks here."""
    return {} if has_role(user, Role.LIBRARIAN) else {"status": Status.ARCHIVED}


def visible_documents(user: Visitor) -> DocumentQuerySet:
    return Document.objects.filter(**visible_to(user))


def visible_filter(user: Visitor, asked: QueryDict, documents: QuerySet[Document]) -> DocumentFilter:
    """The filters that were asked for, within what the user may see."""
    asked = asked.copy()
    for name, value in visible_to(user).items():
        if asked.get(name) not in (None, "", value) or _is_for_librarians(asked):
            documents = documents.none()
        asked[name] = value  # as a filter, not in the queryset, so that the stored counts still apply
    return DocumentFilter(asked, documents)


def _is_for_librarians(asked: QueryDict) -> bool:
    return any(map(asked.get, _LIBRARIANS_FILTERS)) or asked.get("filing") not in _READERS_FILINGS
