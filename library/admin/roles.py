"""Who may open which page."""

from enum import IntEnum

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from library.models import Document, Status


class Role(IntEnum):
    """Each role may do all that the one before it may."""

    READER = 1
    LIBRARIAN = 2
    ADMINISTRATOR = 3


def has_role(user: AbstractBaseUser | AnonymousUser, role: Role) -> bool:
    return user.is_active and getattr(user, "is_staff", False)


def visible_documents(user: AbstractBaseUser | AnonymousUser) -> QuerySet[Document]:
    return Document.objects.all() if has_role(user, Role.LIBRARIAN) else Document.objects.filter(status=Status.ARCHIVED)
