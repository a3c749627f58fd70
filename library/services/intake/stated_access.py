"""What a record's statement of access does to its document. Any record may close one; not every record may open it."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from library.formats.record import Record
from library.formats.records.values.access import LEVELS, Stated, is_embargoed, stated_in
from library.models import Content, Document, Import, Preferences
from library.services.documents.visibility import stricter


@dataclass(frozen=True)
class ForArrivals:
    chosen: Stated  # for this import
    usual: str  # the library's access of arrivals


def default_for(imported: Import | None) -> ForArrivals:
    options = imported.options if imported else {}
    chosen = Stated(options.get("access", ""), options.get("embargo_until", ""))
    return ForArrivals(chosen, Preferences.current().default_access)


def for_new(record: Record, default: ForArrivals) -> dict[str, Any]:
    """The stricter of what the record says and what was chosen for its import."""
    both: list[Record | Stated] = [record, default.chosen]
    return {
        "access": min((one.access for one in both if one.access), key=LEVELS.index, default=default.usual),
        "embargo_until": max(filter(None, map(_day_of, both)), default=None),
    }


def changes(
    record: Record, document: Document, content: Content, *, named: bool, asked: bool
) -> tuple[dict[str, Any], list[str]]:
    """With notes for the report. `named` is whether the record names its document, and `asked` asks for an update."""
    stated: dict[str, Any] = {}
    if record.access not in ("", document.access):
        stated["access"] = record.access
    matters = (is_embargoed(record) or document.is_embargoed) and _day_of(record) != document.embargo_until
    if matters and (record.embargo_until or _lifts_embargo(record)):
        stated["embargo_until"] = _day_of(record)
    closing = stricter(document, stated)
    if closing == stated or asked:
        return stated, []
    # The record that a document came as before an upgrade does not open it by being sent again.
    held = stated_in(Record(rights=document.rights, metadata=document.metadata, marc=content.marc))
    if not record.held_as and (held.access, held.embargo_until) == (record.access, record.embargo_until):
        return closing, []
    if named:
        return stated, []
    return closing, [_("The library holds this document with a stricter access. To open it, ask for an update.")]


def _day_of(record: Record | Stated) -> date | None:
    return date.fromisoformat(record.embargo_until) if record.embargo_until else None


def _lifts_embargo(record: Record) -> bool:
    """Only an export can say that there is none, by an emptied cell."""
    return bool(record.held_as and record.access) and "embargo_until" in (record.columns.values() or ["embargo_until"])
