"""An endpoint is for librarians, unless its view's `roles` names another role for that action or method."""

from typing import TYPE_CHECKING

from rest_framework import permissions
from rest_framework.request import Request

from library.services.accounts.roles import Role, has_role

if TYPE_CHECKING:  # that module imports this one
    from rest_framework.views import APIView


class HasRole(permissions.BasePermission):
    message = "This account's role does not allow that. An administrator can change it."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        asked = getattr(view, "action", None) or (request.method or "").lower().replace("head", "get")
        return has_role(request.user, getattr(view, "roles", {}).get(asked, Role.LIBRARIAN))
