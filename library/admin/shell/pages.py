"""The registry of pages. A page is a function marked with `@page`, in a module named in `MODULES`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, resolve

from library.services.accounts.roles import Role

MODULES = [
    "accounts.account_pages",
    "accounts.login",
    "accounts.new_secrets",
    "accounts.tokens",
    "dashboard",
    "documents.bin",
    "documents.bulk_edits",
    "documents.bulk_form",
    "documents.correcting",
    "documents.document",
    "documents.export",
    "documents.files",
    "documents.keywords",
    "documents.originals",
    "documents.rereading",
    "documents.search",
    "intake.harvesting",
    "intake.imports",
    "intake.unknown_headings",
    "intake.upload",
    "report",
    "review.accept_many",
    "review.desk",
    "schemes",
    "topics.proposals",
    "topics.topic_pages",
    "topics.topic_picker",
    "topics.vocabularies",
    "trained.comparisons",
    "trained.encoder",
    "trained.evaluation",
    "trained.evaluation_cell",
    "trained.promise",
    "upkeep.audit",
    "upkeep.backups",
    "upkeep.jobs",
    "upkeep.public_catalogue",
]

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """What a page is called with: its user is logged in, and has the page's role."""

    user: User


@dataclass(frozen=True)
class Page:
    route: str
    name: str  # reversed as "admin:NAME"
    role: Role
    methods: Sequence[str]
    view: View


_marked: dict[str, Page] = {}


def page(route: str, name: str, role: Role, methods: Sequence[str] = ("GET",)) -> Callable[[View], View]:
    def mark(view: View) -> View:
        _marked[name] = Page(route, name, role, methods, view)
        return view

    return mark


@cache
def all_pages() -> dict[str, Page]:
    for module in MODULES:
        import_module(f"library.admin.{module}")
    return _marked


def only_takes_forms(address: str) -> bool:
    """Whether a browser that was sent there would be refused."""
    try:
        match = resolve(urlsplit(address).path)
    except Resolver404:
        return False
    found = all_pages().get(match.url_name or "") if match.namespace == "admin" else None
    return found is not None and "GET" not in found.methods
