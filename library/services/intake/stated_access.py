"""What a record's statement of access does to its document. Any record may close one; not every record may open it."""

from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from library.formats.record import Record
from library.formats.records.values.access import is_stricter, stated_in
from library.models import Content, Document


def for_new(record: Record, default_access: str) -> dict[str, Any]:
    return {"access": record.access or default_access, "embargo_until": _day_of(record)}


def changes(
    record: Record, document: Document, content: Content, *, named: bool, asked: bool
) -> tuple[dict[str, Any], list[str]]:
    """With notes for the report. `named` is whether the record names its document, and `asked` asks for an update."""
    stated: dict[str, Any] = {}
    if record.access not in ("", document.access):
        stated["access"] = record.access
    if _day_of(record) != document.embargo_until and (record.embargo_until or _lifts_embargo(record)):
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


def stricter(document: Document, values: dict[str, Any]) -> dict[str, Any]:
    """Those of the values that would keep more people from it, or for longer."""
    closing = {}
    if "access" in values and is_stricter(values["access"], document.access):
        closing["access"] = values["access"]
    if (day := values.get("embargo_until")) and day > (document.embargo_until or date.min):
        closing["embargo_until"] = day
    return closing


def _day_of(record: Record) -> date | None:
    return date.fromisoformat(record.embargo_until) if record.embargo_until else None


def _lifts_embargo(record: Record) -> bool:
    """Only an export can say that there is none, by an emptied cell."""
    return bool(record.held_as and record.access) and "embargo_until" in (record.columns.values() or ["embargo_until"])
