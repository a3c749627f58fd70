"""What a reader is given: a file, wherever it lies, and the librarian's choices."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import IO, Any, ParamSpec

from library.formats.record import Attachment, FormatError, Record, Row
from library.formats.records.survey import Survey
from library.formats.scheme_mapping import ONE_SCHEME, SchemeMapping

P = ParamSpec("P")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    topics_from_folders: bool = False
    # Whether a list given by itself may name files in its folder. Never for an upload: its folder is ours.
    files_beside: bool = False
    # A column's heading -> a field of a record, "metadata" or "ignore".
    columns: Mapping[str, str] = field(default_factory=dict)
    # Whether a table may lack a mapped column. If not, a misspelt heading is refused.
    columns_if_present: bool = False
    # Each of these is worked out from the file where it is left empty.
    topic_separator: str = ""
    date_order: str = ""  # "dmy" or "mdy", for dates such as 01/02/2024
    encoding: str = ""
    # The library's own topic names: they show whether a comma separates topics or belongs to a name.
    known_topics: frozenset[str] = frozenset()
    # As `known_topics`, for the further schemes by slug.
    scheme_topics: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # In a library with several schemes: the slug for each one's slug and name, which a column may have as its heading.
    scheme_headings: Mapping[str, str] = field(default_factory=dict)
    mappings: tuple[SchemeMapping, ...] = ONE_SCHEME  # the library's schemes, the main one first
    # Given each date of a file that is no table: the order that its other dates show, if this one needs it.
    order_of_other_dates: Callable[[str], str] | None = None
    with_deleted: bool = False  # whether the notices of deleted records are wanted too
    survey: Survey | None = None  # filled in while the collection is read


@dataclass(slots=True)
class Gauge:
    """Roughly how much of a collection has been read, from 0 to 1."""

    share: float = 0.0


class MissingFile(FormatError):
    """A record names a file that did not come with it."""


def nothing_beside(name: str) -> Attachment:
    raise MissingFile(
        f"The file “{name}” did not come with this record. "
        "Put the list and its files in one folder or ZIP file, and import that. "
        "To attach the files later, map the column to “filename”."
    )


@dataclass(frozen=True, slots=True)
class Surroundings:
    """The folder of a file. What is only looked at here is still imported by itself."""

    names: Collection[str] = ()  # of its own files
    look_at: Callable[[str], Attachment] = nothing_beside  # by a path from the folder
    # What a reader has worked out about the folder, so that it does so once for all its files.
    known: dict[str, Any] = field(default_factory=dict)

    def has(self, path: str) -> bool:
        try:
            self.look_at(path)
        except MissingFile:
            return False
        return True


@dataclass(frozen=True, slots=True)
class Source:
    """A file on disk, in a ZIP file or under gzip."""

    name: str  # relative to the collection; what a Row gives as its `file`
    open: Callable[[], IO[bytes]]  # a new, seekable stream at each call
    # Finds a file that a record names, in this file's folder or below it.
    beside: Callable[[str], Attachment] = nothing_beside
    folder: Surroundings = field(default_factory=Surroundings)

    def row(self, number: int, read: Callable[P, Record], *arguments: P.args, **named: P.kwargs) -> Row:
        """The record that `read` gives, or why it gives none: a bad row fails alone."""
        try:
            return Row(self.name, number, read(*arguments, **named))
        except FormatError as error:
            return Row(self.name, number, error=str(error))
