"""Which of a record's other fields are for the library's staff, such as provenance and internal notes."""

import re
import unicodedata
from collections.abc import Callable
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


def words_of(name: str) -> str:
    """In small letters, without accents, and with one space between: dc.rights.accessRights has four."""
    return plain_form(_WORD_BREAK.sub(" ", unicodedata.normalize("NFC", name))).strip()


@lru_cache(maxsize=4096)
def is_internal(name: str) -> bool:
    return bool(_INTERNAL.search(words_of(name)))


def open_metadata(metadata: Any, is_hidden: Callable[[str], bool] = is_internal) -> Any:
    """A record's other fields without the hidden ones, however deep those lie."""
    if isinstance(metadata, dict):
        return {name: open_metadata(value, is_hidden) for name, value in metadata.items() if not is_hidden(name)}
    return [open_metadata(item, is_hidden) for item in metadata] if isinstance(metadata, list) else metadata


def hidden_values(metadata: Any, is_hidden: Callable[[str], bool] = is_internal) -> list[Any]:
    """What `open_metadata` leaves out."""
    if isinstance(metadata, dict):
        parts = ([value] if is_hidden(name) else hidden_values(value, is_hidden) for name, value in metadata.items())
        return [value for part in parts for value in part]
    return (
        [value for item in metadata for value in hidden_values(item, is_hidden)] if isinstance(metadata, list) else []
    )
