"""Which parts of a record are for the library's staff: provenance, internal notes and a catalogue's local fields."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from classifier.languages import plain_form

# Among the `words_of` a field's name.
_INTERNAL = re.compile(
    r"\b(provenance|internal|non ?public|private|confidential|staff|admin(istrative)?|workflow|submitter|depositor"
    r"|e ?mail|phone|donor|donated|acquisitions?|price|cost|vendor|invoice"
    r"|(librarian|catalogu?er|cataloguing)s? (s )?notes?|embargo reason|dspace (agreements|workflow)"
    r"|ic not\w*|dahili|gizli|personel not\w*|e ?posta|telefon|bagis\w*|fiyat\w*|saglama"
    r"|noi bo|bao mat|nguon bo sung|gia tien|dien thoai)\b"
)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")

# MARC 21 leaves every tag with a 9 to local use, but for 490. 69X are subjects, which catalogues show.
_LOCAL_TAG = re.compile(r"(?!490|69\d)(\d*9\d*|.*\D.*)")
# Acquisition, copyright holders, ownership and actions, unless their first indicator says that they are not private.
_PRIVATE_TAGS = ("541", "542", "561", "583")
_ITEM_TAGS = ("876", "877", "878")  # a copy's cost, source and barcode
_WITH_NONPUBLIC_NOTE = re.compile(r"526|583|85[2-6]|86[3-8]")  # in $x


def words_of(name: str) -> str:
    """In small letters, without accents, and with one space between: dc.rights.accessRights has four."""
    return plain_form(_WORD_BREAK.sub(" ", unicodedata.normalize("NFC", name))).strip()


@lru_cache(maxsize=4096)
def is_internal(name: str) -> bool:
    return bool(_INTERNAL.search(words_of(name)))


def open_metadata(metadata: Any) -> Any:
    """A record's other fields without the internal ones, however deep those lie."""
    if isinstance(metadata, dict):
        return {name: open_metadata(value) for name, value in metadata.items() if not is_internal(name)}
    return list(map(open_metadata, metadata)) if isinstance(metadata, list) else metadata


def internal_values(metadata: Any) -> list[Any]:
    """What `open_metadata` leaves out."""
    if isinstance(metadata, dict):
        parts = ([value] if is_internal(name) else internal_values(value) for name, value in metadata.items())
        return [value for part in parts for value in part]
    return [value for item in metadata for value in internal_values(item)] if isinstance(metadata, list) else []


def open_marc(written: str, *, with_contents: bool = True) -> str:
    """A kept MARC record without its local and private fields. Its contents note is its document's text."""
    if not written:
        return ""
    from library.formats.records.marc import kept

    if (marc := kept.loads(written)) is None:
        return ""
    shown = []
    for field in marc.fields:
        tag = field.get("6", "")[:3] if field.tag == "880" else field.tag
        is_private = tag in _PRIVATE_TAGS and field.indicator1 != "1"
        is_private |= tag == "500" and is_internal(field.get("9", ""))  # an export's note of another field
        if is_private or tag in _ITEM_TAGS or _LOCAL_TAG.fullmatch(tag) or (tag == "505" and not with_contents):
            continue
        if _WITH_NONPUBLIC_NOTE.fullmatch(tag) and not field.control_field:
            field.subfields = [part for part in field.subfields if part.code != "x"]
        if field.control_field or field.subfields:
            shown.append(field)
    marc.fields = shown
    return kept.dumps(marc)
