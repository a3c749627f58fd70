"""The roles, as pages name them."""

from library.services.roles import Role, has_role, visible_documents

__all__ = ["Role", "has_role", "visible_documents"]
