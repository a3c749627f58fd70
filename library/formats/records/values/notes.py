"""A record's other fields as notes, "shelf: A 12", for the formats that have no place of their own for them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import orjson

from library.formats.internal_fields import open_metadata
from library.formats.record import OAI_IDENTIFIER, Record

# These say how the record came, or stand in it already.
_UNWRITTEN = (OAI_IDENTIFIER, "names_in_original_script", "other_dates")
_NOTE_BYTES, _ALL_BYTES = 9_000, 40_000  # a field of MARC 21 has room for 9,999, and a record for 99,999


def notes_of(record: Record, besides: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each with its field's name. Catalogues show notes to everybody, so internal fields give none."""
    room = _ALL_BYTES
    for key, value in sorted(open_metadata(record.metadata).items()):
        if key in _UNWRITTEN or key in besides or not key.strip():
            continue
        name = " ".join(key.split())
        for item in value if isinstance(value, list) else [value]:
            text = " ".join((item if isinstance(item, str) else orjson.dumps(item).decode()).split())
            size = len(f"{name}{name}{text}".encode()) + 30
            if text and item is not None and size <= min(room, _NOTE_BYTES):
                room -= size
                yield name, f"{name}: {text}"


def metadata_from(notes: Iterable[tuple[str, str]]) -> dict[str, Any]:
    values = defaultdict(list)
    for key, note in notes:
        values[key].append(note.removeprefix(f"{key}: "))
    return {key: items if items[1:] else items[0] for key, items in values.items()}
