"""Records that were typed in the Vietnamese fonts from before Unicode."""

from dataclasses import replace
from typing import Any

from classifier.languages import from_legacy_fonts
from library.formats.record import Record, Subject

WORDED_FIELDS = ("title", "authors", "publisher", "abstract", "rights", "metadata")


def in_unicode(record: Record) -> Record:
    """The record with its words and its topics' names in Unicode. Its ids stay as they are."""
    held = {name: getattr(record, name) for name in (*WORDED_FIELDS, "text", "topics", "schemes")}
    changes = {name: new for name, old in held.items() if old and (new := converted(old)) != old}
    return replace(record, **changes) if changes else record


def converted(value: Any) -> Any:
    """Any field's value."""
    if isinstance(value, str):
        return from_legacy_fonts(value)
    if isinstance(value, list):
        return list(map(converted, value))
    if isinstance(value, dict):
        return {key: converted(item) for key, item in value.items()}
    if isinstance(value, Subject) and (name := from_legacy_fonts(value.name)) != value.name:
        return replace(value, name=name)
    return value
