"""Reading what pages' own forms and scripts send."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _

from library.models import Scheme
from library.services.base.errors import LibraryError
from library.services.topics.schemes import scheme_named

_DIGITS = 18  # the most that always fit an id


def to_numbers(written: str) -> list[int]:
    parts = [part for part in written.split(",") if part]
    if not all(part.isascii() and part.isdigit() and len(part) <= _DIGITS for part in parts):
        raise incomplete()
    return list(map(int, parts))


def numbers(data: QueryDict, name: str) -> list[int]:
    """From a repeated field, or from one with commas."""
    return to_numbers(",".join(data.getlist(name)))


def number(data: QueryDict, name: str) -> int:
    found = numbers(data, name)
    if len(found) != 1:
        raise incomplete()
    return found[0]


def optional_number(data: QueryDict, name: str) -> int:
    """0, which is no id, if it is missing."""
    return number(data, name) if data.get(name) else 0


def scheme(request: HttpRequest) -> Scheme:
    """The one that the form names, or else the address, or else the main one."""
    return scheme_named(request.POST.get("scheme") or request.GET.get("scheme"))


def posted(request: HttpRequest) -> QueryDict | None:
    """What to bind a form to."""
    return request.POST if request.method == "POST" else None


def page_of(request: HttpRequest, rows: Any, size: int) -> Page:
    """The page that the address asks for, or the nearest that there is."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def incomplete() -> LibraryError:
    return LibraryError(_("The request was not understood. Reload the page and try again."))
