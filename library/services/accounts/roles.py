"""Who may do what. The admin and the API both ask here."""

from enum import IntEnum

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from library.models import Document, Status
from library.models.documents import DocumentQuerySet
from library.services.search.document_filters import DocumentFilter

Visitor = AbstractBaseUser | AnonymousUser
# These would tell a reader of documents that are not archived.
_LIBRARIANS_FILTERS = ("near_duplicate", "similar_to")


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


def visible_documents(user: Visitor) -> DocumentQuerySet:
    return Document.objects.all() if has_role(user, Role.LIBRARIAN) else Document.objects.filter(status=Status.ARCHIVED)


def visible_filter(user: Visitor, asked: QueryDict, documents: QuerySet[Document]) -> DocumentFilter:
    """The filters that were asked for, within what the user may see."""
    if not has_role(user, Role.LIBRARIAN):
        if asked.get("status") not in (None, "", Status.ARCHIVED) or any(map(asked.get, _LIBRARIANS_FILTERS)):
            documents = documents.none()
        # As a filter, not in the queryset, so that the tallies can still do the counting.
        asked = asked.copy()
        asked["status"] = Status.ARCHIVED
    return DocumentFilter(asked, documents)
