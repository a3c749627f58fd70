"""What a librarian has changed in a document, so that no import changes it back.

`Document.edited_fields` holds a field's name, "metadata:" with one key, or "file:" with a file's SHA-256.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from library.models import Document

_KEY, _FILE = "metadata:", "file:"


def of_values(document: Document, values: Mapping[str, Any]) -> set[str]:
    """Call it before the document is changed."""
    keys = differing_keys(document.metadata, values.get("metadata", document.metadata))
    return {*values.keys() - {"metadata"}, *(_KEY + key for key in keys)}


def of_files(sha256s: Iterable[str]) -> set[str]:
    return {_FILE + sha256 for sha256 in sha256s}


def edited_keys(document: Document) -> set[str]:
    return {mark.removeprefix(_KEY) for mark in document.edited_fields if mark.startswith(_KEY)}


def edited_files(document: Document) -> set[str]:
    return {mark.removeprefix(_FILE) for mark in document.edited_fields if mark.startswith(_FILE)}


def sparing_edits(document: Document, changes: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The changes that an import may make, and the names of the fields that it may not."""
    kept = changes.keys() & set(document.edited_fields)
    allowed = {name: value for name, value in changes.items() if name not in kept}
    if "metadata" in allowed:
        keys = differing_keys(document.metadata, allowed["metadata"]) & edited_keys(document)
        kept |= keys
        allowed["metadata"] = with_keys_of(document.metadata, keys, allowed["metadata"])
        if allowed["metadata"] == document.metadata:
            del allowed["metadata"]
    return allowed, sorted(kept)


def differing_keys(one: Mapping[str, Any], other: Mapping[str, Any]) -> set[str]:
    return {key for key in {*one, *other} if key not in one or key not in other or one[key] != other[key]}


def with_keys_of(held: Mapping[str, Any], keys: set[str], metadata: Mapping[str, Any]) -> dict[str, Any]:
    """`metadata`, but with those keys as they are held: changed, added or gone."""
    others = {key: value for key, value in metadata.items() if key not in keys}
    return others | {key: held[key] for key in keys if key in held}
