"""What has happened to a document: its labels and its earlier versions, on one line of time."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _

from library.models import CATALOGUE_FIELDS, Document, Label, Version

LATEST = 50
_SHOWN_CHARACTERS = 300


@dataclass(frozen=True)
class Event:
    entry: Label | Version
    # For a version: the fields that were changed, each with its earlier value.
    earlier: list[tuple[str, str]] | None = None

    @property
    def time(self) -> datetime:
        return self.entry.created_at


def history_of(document: Document) -> list[Event]:
    """The latest events, the newest first."""
    labels = document.labels.select_related("user", "model", "imported").defer("model__evaluation", "model__details")
    versions = document.versions.select_related("user", "imported")
    events = [Event(label) for label in labels.order_by("-id")[:LATEST]]
    events += [Event(version, _earlier(version)) for version in versions.order_by("-id")[:LATEST].iterator(1)]
    return sorted(events, key=lambda event: event.time, reverse=True)[:LATEST]


def _earlier(version: Version) -> list[tuple[str, str]]:
    shown = []
    # Taken away, because each version may hold the text of a book.
    fields, version.fields = version.fields, {}
    for name in (*CATALOGUE_FIELDS, "filename", "text"):
        if name in fields:
            label = _("text") if name == "text" else Document._meta.get_field(name).verbose_name  # type: ignore[union-attr]
            value = fields[name] or ""
            written = "; ".join(value) if isinstance(value, list) else str(value)
            shown.append((str(capfirst(label)), Truncator(written[: 2 * _SHOWN_CHARACTERS]).chars(_SHOWN_CHARACTERS)))
    return shown
