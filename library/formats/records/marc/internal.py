"""The fields of a MARC record that are for the library's staff."""

import re
from collections.abc import Callable

from library.formats.internal_fields import is_internal
from library.formats.records.marc import kept
from library.formats.records.marc.description import other_fields

# MARC 21 leaves every tag with a 9 to local use, but for 490. 69X are subjects, which catalogues show.
_LOCAL_TAG = re.compile(r"(?!490|69\d)(\d*9\d*|.*\D.*)")
# Acquisition, copyright holders, ownership and actions, unless their first indicator says that they are not private.
_PRIVATE_TAGS = ("541", "542", "561", "583")
_ITEM_TAGS = ("876", "877", "878")  # a copy's cost, source and barcode
_WITH_NONPUBLIC_NOTE = re.compile(r"526|583|85[2-6]|86[3-8]")  # in $x


def open_marc(written: str, is_hidden: Callable[[str], bool] = is_internal, *, with_contents: bool = True) -> str:
    """A kept MARC record without its local and private fields. Its contents note is its document's text."""
    if (marc := kept.loads(written)) is None:
        return ""
    hidden_notes = [field for (name, _note), field in other_fields(marc) if is_hidden(name)]
    shown = []
    for field in marc.fields:
        tag = field.get("6", "")[:3] if field.tag == "880" else field.tag
        is_private = tag in _PRIVATE_TAGS and field.indicator1 != "1"
        is_private |= any(field is note for note in hidden_notes)
        if is_private or tag in _ITEM_TAGS or _LOCAL_TAG.fullmatch(tag) or (tag == "505" and not with_contents):
            continue
        if _WITH_NONPUBLIC_NOTE.fullmatch(tag) and not field.control_field:
            field.subfields = [part for part in field.subfields if part.code != "x"]
        if field.control_field or field.subfields:
            shown.append(field)
    marc.fields = shown
    return kept.dumps(marc)
