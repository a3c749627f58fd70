"""What a document came with. A series is held out together, or its documents would vouch for each other."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

# The last word of the names that catalogues give to a journal or a series, such as dc.relation.ispartofseries.
_SERIAL = re.compile(
    r"(journal|series|source|ispartof|ispartofseries|(publication|source|container|journal|series).?title|issn"
    r"|dergi|dergi.adı|dizi|seri|tạp.chí|tùng.thư)(\[\w*\])?$"
)
_MARC_SERIALS = {"773": "t", "830": "a", "490": "a", "440": "a"}
_ISSN = re.compile(r"(?:issn\W*)?\d{4}-\d{3}[\dx]", re.IGNORECASE)
_NUMBERING = re.compile(r"[;,]\s*(?:\w+\.?\s*)?\d.*")  # "; vol. 3"


def series_of(
    metadata: Mapping[str, Any],
    marc: str | None,
    identifiers: Sequence[str],
    publisher: str,
    authors: Sequence[str],
    imported: object,
) -> tuple[str, ...]:
    """Its journal or else its publisher, its first author, and its import: those that it has."""
    named = (value for key, value in metadata.items() if value and _SERIAL.search(key.lower()))
    serial = next(named, "") or _in_marc(marc or "") or next(filter(_ISSN.fullmatch, identifiers), "") or publisher
    serial = _NUMBERING.sub("", str(serial[0] if isinstance(serial, list) else serial))
    bonds = {"serial": serial, "author": authors[0] if authors else "", "import": imported}
    return tuple(f"{kind} {str(name).casefold()}" for kind, name in bonds.items() if name)


def _in_marc(marc: str) -> str:
    """The title of its host item or its series."""
    codes = {tag: code for tag, code in _MARC_SERIALS.items() if f'"{tag}"' in marc}
    if not codes:
        return ""
    from library.formats.records.marc import kept

    fields = record.get_fields(*codes) if (record := kept.loads(marc)) else []
    return next((title for field in fields for title in field.get_subfields(codes[field.tag])), "")
