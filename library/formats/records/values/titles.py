"""How a document is recognised in formats that carry no full text: by a title, and by a mark if it has no id."""

import re
from uuid import UUID

from library.formats.record import Record

_WORDS = 12
_MARK = "urn:classmark:document:"


def title_or_opening(record: Record) -> str:
    """The title or, in a cataloguer's square brackets, the opening words."""
    if record.title.strip():
        return record.title
    words = (record.text.strip() or record.abstract)[:200].split()
    opening = " ".join(words[:_WORDS]) + ("…" if len(words) > _WORDS else "")
    return f"[{opening or (record.file.name if record.file else record.filename) or 'Untitled'}]"


def mark_of(record: Record) -> str:
    return f"{_MARK}{record.stands_for.hex}" if record.stands_for else ""


def marked(identifier: str) -> UUID | None:
    found = re.fullmatch(f"{_MARK}([0-9a-f]{{32}})", identifier)
    return UUID(found[1]) if found else None
