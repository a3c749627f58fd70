"""A vocabulary, as every reader gives it and every writer takes it."""

import unicodedata
from dataclasses import dataclass, field

from library.formats.records.values.fields import storable

# The names that SKOS gives them, in the order in which they are shown.
NOTES = ("definition", "scopeNote", "example", "note", "historyNote", "changeNote", "editorialNote")
MAPPINGS = ("exactMatch", "closeMatch", "broadMatch", "narrowMatch", "relatedMatch", "mappingRelation")


@dataclass(slots=True)
class Concept:
    uri: str
    # By language code. A name in no stated language is under "".
    names: dict[str, str] = field(default_factory=dict)
    alternative_names: dict[str, list[str]] = field(default_factory=dict)
    notation: str = ""
    broader: list[str] = field(default_factory=list)  # URIs
    notes: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # by one of NOTES, then by language
    links: dict[str, list[str]] = field(default_factory=dict)  # URIs, by "related" or one of MAPPINGS
    deprecated: bool = False
    replaced_by: str = ""  # a URI
    row: int | None = field(default=None, compare=False)  # its line, in a format that has one a concept


@dataclass(frozen=True, slots=True)
class Problem:
    row: int | str  # a line's number, or a concept's URI
    cause: str


@dataclass(slots=True)
class Vocabulary:
    concepts: list[Concept] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    # A flat list says nothing of broader topics, so it moves none.
    flat: bool = False


def label(text: str) -> str:
    """A name or notation on one line, in NFC."""
    return unicodedata.normalize("NFC", " ".join(storable(text).split()))
