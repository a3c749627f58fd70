"""Types, roles and origins in the language of the interface, and a catalogue entry as its page shows them."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from library.models import Document
from library.services.documents import origins
from library.services.documents.origins import Origin

TYPE_TITLES = {
    "article": _("article"),
    "book": _("book"),
    "chapter": _("chapter"),
    "conference paper": _("conference paper"),
    "report": _("report"),
    "thesis": _("thesis"),
    "bachelor's thesis": _("bachelor's thesis"),
    "master's thesis": _("master's thesis"),
    "doctoral thesis": _("doctoral thesis"),
}
ROLE_TITLES = {
    "adviser": _("adviser"),
    "institution": _("institution"),
    "editor": _("editor"),
    "translator": _("translator"),
    "illustrator": _("illustrator"),
}
_ORIGIN_TITLES = {
    origins.RECORD: _("from its record"),
    origins.LIBRARIAN: _("set by a librarian"),
    origins.PAGE: _("from page %(page)s"),
    origins.PROPERTIES: _("from the file's properties"),
}


@dataclass(frozen=True)
class Entry:
    type: str
    contributors: list[tuple[str, list[str]]]  # the names in each role
    origins: dict[str, tuple[str, int | None]]  # by field: in words, and the page if there is one
    all_from_record: bool  # which is then said once, not at each value


def origin_title(origin: Origin) -> str:
    return _ORIGIN_TITLES[origin.source] % {"page": origin.page}


def entry_of(document: Document, *, with_origins: bool) -> Entry:
    roles: dict[str, list[str]] = {}
    for one in document.contributors:
        roles.setdefault(str(ROLE_TITLES.get(one["role"], one["role"] or _("contributors"))), []).append(one["name"])
    found = origins.origins_of(document) if with_origins else {}
    uniform = not document.original_id and {origin.source for origin in found.values()} == {origins.RECORD}
    shown = {} if uniform else {name: (origin_title(origin), origin.page) for name, origin in found.items()}
    return Entry(str(TYPE_TITLES.get(document.type, document.type)), list(roles.items()), shown, uniform)
