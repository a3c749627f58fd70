"""An endpoint is for librarians, unless its view's `roles` names another role for that action or method."""

from rest_framework import permissions
from rest_framework.request import Request
from rest_framework.views import APIView

from library.services.roles import Role, has_role


class HasRole(permissions.BasePermission):
    message = "This account's role does not allow that. An administrator can change it."

    def has_permission(self, request: Request, view: APIView) -> bool:
        asked = getattr(view, "action", None) or (request.method or "").lower().replace("head", "get")
        return has_role(request.user, getattr(view, "roles", {}).get(asked, Role.LIBRARIAN))
