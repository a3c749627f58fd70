"""Origins in the language of the interface, and a catalogue entry as its page shows them."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from library.models import Document
from library.services.documents import origins
from library.services.documents.origins import Origin
from library.web.titles import contributors_by_role, type_title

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
    found = origins.origins_of(document) if with_origins else {}
    uniform = not document.original_id and {origin.source for origin in found.values()} == {origins.RECORD}
    shown = {} if uniform else {name: (origin_title(origin), origin.page) for name, origin in found.items()}
    return Entry(type_title(document.type), contributors_by_role(document), shown, uniform)
