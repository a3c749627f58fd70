"""Refusing a filter that a list does not have. Ignored, it would answer a narrow question with the whole library."""

from typing import TYPE_CHECKING, Any

from django_filters import rest_framework as filters
from rest_framework import permissions, serializers
from rest_framework.request import Request

if TYPE_CHECKING:  # that module imports this one
    from rest_framework.views import APIView

# Harmless on any list, so one query string serves for a list, its export and filing again.
_NO_FILTERS = {"page", "page_size", "format", "facets", "profiles"}
_TRUTHS = ("true", "false", "1", "0", "")


class OnlyKnownFilters(permissions.BasePermission):
    """A permission, because DRF asks those before every view, also one that filters by itself or not at all."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if _takes_filters(view) and (errors := _errors(request, _filters_of(view))):
            raise serializers.ValidationError(errors)
        return True


def _takes_filters(view: Any) -> bool:
    if not hasattr(view, "action"):
        return hasattr(view, "filterset_class")
    return view.action in getattr(view, "filtered_actions", ["list"])


def _filters_of(view: Any) -> dict[str, Any]:
    filterset = filters.DjangoFilterBackend().get_filterset_class(view, getattr(view, "queryset", None))
    known = filterset.base_filters if filterset else {}
    return {"scheme": None, **known} if getattr(view, "takes_scheme", False) else known


def _errors(request: Request, known: dict[str, Any]) -> dict[str, str]:
    errors = {}
    for name, values in request.query_params.lists():
        if name not in known and name not in _NO_FILTERS:
            remedy = f"The filters are: {', '.join(sorted(known))}." if known else "This list has none."
            errors[name] = f"There is no such filter. {remedy}"
        elif len(set(values)) > 1:
            errors[name] = "Give one value, not several."
        elif isinstance(known.get(name), filters.BooleanFilter) and values[0].lower() not in _TRUTHS:
            errors[name] = "Write true or false."
    return errors
