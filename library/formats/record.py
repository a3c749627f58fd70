"""A record: one document's catalogue entry, as every reader gives it and every writer takes it."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import IO, Any, TypedDict
from uuid import UUID

from library.formats.scheme_mapping import MAIN_SLUG as MAIN_SLUG
from library.formats.scheme_mapping import ONE_SCHEME, SchemeMapping

PATH_SEPARATOR = " > "  # between the names in a topic's path
MARC = "marc"  # the `reader` of a MARC record, whatever file it came in
KOHA = "koha"  # the source of the ids that Koha gives in 999 $c
# The key in a harvested MARC record's metadata under which its repository knows it, and will announce its deletion.
OAI_IDENTIFIER = "oai_identifier"

# The types and roles that have a name in each language of the interface. Any other stays as it was written.
TYPES = (
    *("article", "book", "chapter", "conference paper", "report"),
    *("thesis", "bachelor's thesis", "master's thesis", "doctoral thesis"),
)
ADVISER, INSTITUTION = "adviser", "institution"  # of a thesis; the institution is the one that granted the degree
# The fields that releases up to 0.3.0 kept as metadata.
FURTHER_FIELDS = ("type", "contributors", "other_titles", "other_abstracts", "author_keywords")


class Contributor(TypedDict):
    """A person or body that had a part in a document, but is not its author."""

    name: str
    role: str  # empty if not known


class InLanguage(TypedDict):
    """A further title or abstract."""

    language: str  # as a record's own; empty if not known
    text: str


def as_text(value: object) -> str:
    """A catalogue field's value on one line: "Kaya, Ali (adviser); Ege Üniversitesi (institution)"."""
    if isinstance(value, list):
        return "; ".join(map(as_text, value))
    if isinstance(value, dict) and value.keys() == {"name", "role"}:
        return f"{value['name']} ({value['role']})" if value["role"] else value["name"]
    if isinstance(value, dict) and value.keys() == {"language", "text"}:
        return f"[{value['language']}] {value['text']}" if value["language"] else value["text"]
    return str(value)


class FormatError(Exception):
    """A file or row cannot be read. The message tells a librarian the cause and the remedy."""


class LeftOut(FormatError):
    """A writer has finished its file, but without records that the format cannot hold."""

    def __init__(self, message: str, count: int) -> None:
        super().__init__(message)
        self.count = count


@dataclass(frozen=True, slots=True)
class Attachment:
    """A document's own file. A reader's attachment can be opened until that reader is closed."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True, slots=True)
class Subject:
    """A topic as a record names it."""

    # A name, a notation, a URI, or a path of names such as "Science > Physics".
    name: str
    uri: str = ""
    notation: str = ""
    # Where an export gives a path: the topic's own name, if that is enough to tell it. Catalogues want no paths.
    short_name: str = field(default="", compare=False)
    # From an export: (language, path) where the topic has other names; the language of its first names is "".
    translations: tuple[tuple[str, str], ...] = ()
    # On the way out: every name by which a catalogue's heading may mean the topic.
    all_names: tuple[str, ...] = field(default=(), compare=False)

    @property
    def heading(self) -> str:
        return self.short_name or self.name


@dataclass(frozen=True, slots=True)
class History:
    """What has happened to a document in the library, as far as its MARC record must follow."""

    edited_fields: tuple[str, ...] = ()
    language_detected: bool = False
    former_topics: Mapping[str, tuple[Subject, ...]] = field(default_factory=dict)  # by the scheme's slug
    imported_schemes: frozenset[str] = frozenset()  # those in which an import has labelled it
    # An import has replaced the MARC record, which may so have headings that were never among the topics.
    marc_replaced: bool = False
    chosen_by_hand: frozenset[str] = frozenset()  # the schemes whose label came in bulk, with no topic of a model's


@dataclass(slots=True)
class Record:
    id: str | None = None
    # Where a workbook's cell shows 00017, the 17 that it holds, under which release 0.2.0 stored the document.
    bare_id: str = field(default="", compare=False)
    source: str = ""
    title: str = ""
    text: str = ""
    topics: list[Subject] = field(default_factory=list)
    # How the topics came, where an export says so: "import", "review", "bulk", "spot_check" or "model".
    label_source: str = ""
    # Likewise for the further schemes, by their slugs.
    schemes: dict[str, list[Subject]] = field(default_factory=dict)
    scheme_sources: dict[str, str] = field(default_factory=dict)
    # By slug, the main scheme too: headings that wait on the record because its scheme does not know them.
    unknown_headings: dict[str, list[Subject]] = field(default_factory=dict)
    # By scheme, or field of access: what its columns would have added to `metadata` if they had not been read as that.
    as_metadata: dict[str, dict[str, Any]] = field(default_factory=dict, compare=False)
    # Likewise by field, for FURTHER_FIELDS. Fingerprints count them as the metadata that they once were.
    moved: dict[str, dict[str, Any]] = field(default_factory=dict, compare=False)
    # By field: what releases up to 0.3.0 read from the same entry, where that was something else.
    earlier: dict[str, Any] = field(default_factory=dict, compare=False)
    language: str = ""  # ISO 639-1 where the language has such a code; empty if not stated
    authors: list[str] = field(default_factory=list)
    date: str = ""  # ISO 8601, as far as it is known: 2020, 2020-12 or 2020-12-31
    publisher: str = ""
    identifiers: list[str] = field(default_factory=list)
    abstract: str = ""
    rights: str = ""
    # As they were written, until `values.access.with_access` has read them: then "staff", "readers" or "public", and
    # an ISO date. Empty if not stated.
    access: str = ""
    embargo_until: str = ""
    # What else it says of those two and keeps under no such name, each as a field's name and its text.
    statements: list[tuple[str, str]] = field(default_factory=list, compare=False)
    type: str = ""
    contributors: list[Contributor] = field(default_factory=list)
    other_titles: list[InLanguage] = field(default_factory=list)
    other_abstracts: list[InLanguage] = field(default_factory=list)
    author_keywords: list[str] = field(default_factory=list)  # those that the document or its record gives
    librarian_keywords: list[str] = field(default_factory=list)  # from an export: those that a librarian wrote
    metadata: dict[str, Any] = field(default_factory=dict)
    file: Attachment | None = None
    further_files: list[Attachment] = field(default_factory=list)
    # From an export: the name of its file, which need not come with it, and, if it has no id, its number in
    # the library that wrote it.
    filename: str = ""
    held_as: int | None = None
    held_check: str = ""  # tells that document from the one that has its number in another library
    # In a brief MARC or Dublin Core record of a document without an id: that document's fingerprint.
    stands_for: UUID | None = field(default=None, compare=False)
    # The whole record as it came, if it came as MARC, so that it can go out with every field.
    marc: str = ""
    # Its catalogue says that it has been deleted. It may then have nothing but its id.
    deleted: bool = False
    # How it came: the module of its reader, and, in a table, the field of each heading.
    reader: str = field(default="", compare=False)
    columns: Mapping[str, str | None] = field(default_factory=dict, compare=False)
    history: History = field(default=History(), compare=False)  # only on the way out
    mappings: tuple[SchemeMapping, ...] = field(default=ONE_SCHEME, compare=False, repr=False)  # likewise
    # What a reader could take only in part, or had to guess, each as a sentence for the import's report.
    warnings: list[str] = field(default_factory=list, compare=False)

    def metadata_with_moved(self) -> dict[str, Any]:
        return self.metadata | {key: value for moved in self.moved.values() for key, value in moved.items()}

    def correct(self, name: str, value: Any) -> None:
        """Give a field a better value than earlier releases did, whose documents the record must still find."""
        if value != (held := getattr(self, name)):
            self.earlier.setdefault(name, self.metadata_with_moved() if name == "metadata" else held)
            setattr(self, name, value)

    def label_in(self, slug: str) -> tuple[list[Subject], str]:
        """Its topics in any scheme, and how they came."""
        if slug == MAIN_SLUG:
            return self.topics, self.label_source
        return self.schemes.get(slug, []), self.scheme_sources.get(slug, "")

    def set_label(self, slug: str, topics: list[Subject], source: str = "") -> None:
        if slug == MAIN_SLUG:
            self.topics, self.label_source = topics, source if topics else ""
            return
        self.schemes[slug] = topics
        self.scheme_sources.pop(slug, None)
        if topics and source:
            self.scheme_sources[slug] = source


@dataclass(frozen=True, slots=True)
class Row:
    """One entry of a collection: a record, or the reason why it is none."""

    file: str  # the name of the file that holds it, relative to the collection
    number: int | None  # its line or position there, from 1; None for a whole file
    record: Record | None = None
    error: str = ""
