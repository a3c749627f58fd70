"""Moving between schemes."""

from typing import Any

from django import template

from library.models import Scheme
from library.services.topics.schemes import all_schemes, scheme_named

register = template.Library()

# These name a topic, a model or a place in a list, so they mean nothing in another scheme.
_OF_ONE_SCHEME = ("scheme", "page", "topic", "parent", "suggested", "model", "true", "predicted", "under")


@register.simple_tag(takes_context=True)
def scheme_links(
    context: template.Context, current: Scheme | None = None, drop: str = "", address: str = ""
) -> list[dict[str, Any]]:
    """For parts/scheme_tabs.html."""
    schemes, request = all_schemes(), context["request"]
    if len(schemes) == 1:
        return []
    current = current or scheme_named(request.GET.get("scheme"))
    kept = request.GET.copy()
    for name in (*_OF_ONE_SCHEME, *drop.split()):
        kept.pop(name, None)
    address = (address or request.path) + (f"?{kept.urlencode()}" if kept else "")
    return [{"name": str(scheme), "url": scheme.address(address), "current": scheme == current} for scheme in schemes]


@register.filter
def in_scheme(address: str, scheme: Scheme) -> str:
    """`{% url "admin:topics" as topics %}{{ topics|in_scheme:scheme }}`"""
    return scheme.address(address)
