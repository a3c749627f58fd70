"""A title for formats that carry no full text, where a record without one could not be recognised."""

from library.formats.record import Record

_WORDS = 12


def title_or_opening(record: Record) -> str:
    """The title or, in a cataloguer's square brackets, the opening words."""
    if record.title.strip():
        return record.title
    words = (record.text.strip() or record.abstract)[:200].split()
    opening = " ".join(words[:_WORDS]) + ("…" if len(words) > _WORDS else "")
    return f"[{opening or (record.file.name if record.file else 'Untitled')}]"
