"""A record's other fields as notes, "shelf: A 12", for the formats that have no place of their own for them."""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import orjson

from library.formats.internal_fields import open_metadata
from library.formats.record import OAI_IDENTIFIER, Record

# These say how the record came, or stand in it already.
_UNWRITTEN = (OAI_IDENTIFIER, "names_in_original_script", "other_dates")
_NOTE_BYTES, _ALL_BYTES = 9_000, 40_000  # a field of MARC 21 has room for 9,999, and a record for 99,999
_PIECE = 2_000  # characters of a value that is too long for one note
_TOO_LONG = "too long to export"  # the note that names the fields for which there was no room


def notes_of(record: Record, besides: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each with its field's name. Catalogues show notes to everybody, so internal fields give none."""
    room, left_out = _ALL_BYTES, []
    for key, value in sorted(open_metadata(record.metadata).items()):
        if key in _UNWRITTEN or key in besides or not key.strip():
            continue
        name = " ".join(key.split())
        notes = [
            f"{name}: {piece}" for item in (value if isinstance(value, list) else [value]) for piece in _pieces(item)
        ]
        sizes = [len(f"{name}{note}".encode()) + 30 for note in notes]
        if sum(sizes) > room or max(sizes, default=0) > _NOTE_BYTES:
            left_out.append(name[:50])
            continue
        room -= sum(sizes)
        yield from ((name, note) for note in notes)
    if left_out:
        yield _TOO_LONG, f"{_TOO_LONG}: {', '.join(left_out)}"[:_PIECE]


def _pieces(item: Any) -> list[str]:
    text = "" if item is None else " ".join((item if isinstance(item, str) else orjson.dumps(item).decode()).split())
    return textwrap.wrap(text, _PIECE) if len(text.encode()) > 4 * _PIECE else [text] * bool(text)


def metadata_from(notes: Iterable[tuple[str, str]]) -> dict[str, Any]:
    values = defaultdict(list)
    for key, note in notes:
        values[key].append(note.removeprefix(f"{key}: "))
    return {key: items if items[1:] else items[0] for key, items in values.items()}
