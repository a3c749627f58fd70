"""What a record changes in the document that it stands for. It never puts a poorer form in place of a value."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from library.formats.record import FURTHER_FIELDS, MARC, FormatError, Record, Subject, as_text
from library.formats.records import WRITERS, ReadOptions, Source
from library.formats.records.registry import HEAD_BYTES, reader_for
from library.formats.records.resaving import is_saved_form
from library.formats.scheme_mapping import ONE_SCHEME
from library.models import CATALOGUE_FIELDS, Content, Document
from library.services.documents import file_lists, origins
from library.services.intake.identity import Arrival
from library.services.search import export

# For each reader whose format cannot hold every value exactly, a writer that loses the same.
_WRITER_LIKE = {
    MARC: "marcxml",
    "oai": "dc",
    "dublin_core": "dc",
    "xlsx": "csv",
    "xls": "csv",
    "ods": "csv",
    "html_tables": "csv",
    "delimited": "csv",
}
_READ_FROM_FILES = {"title", "authors", "date", "text"}


@dataclass(frozen=True)
class Revision:
    arrival: Arrival
    document: Document
    content: Content
    # The document as it would come back if it were exported in the arrival's format: see `round_trips`.
    returned: Record | None = None

    def changes(self, *, mended: bool = False) -> dict[str, Any]:
        """What the record leaves out stays as it is. Only a mended row without an id can empty a field."""
        record, document = self.arrival.record, self.document
        held = {name: getattr(document, name) for name in CATALOGUE_FIELDS if name != "metadata"}
        held["text"] = self.content.text
        changes = {
            name: value
            for name in held
            if (value := getattr(record, name)) and not _says_no_more(name, value, held[name])
            if not (self.returned and value == getattr(self.returned, name)) and not self._holds_as_metadata(name)
        }
        if "title" in changes and not document.title and self.arrival.has_title_of(document, self.content):
            del changes["title"]
        whole = mended and not record.id
        if whole:
            columns = (
                set(record.columns.values()) - {"language"} - (_READ_FROM_FILES if document.original_id else set())
            )
            columns -= {name for name in origins.DESCRIBED_FIELDS if origins.is_from_file(document, name)}
            changes |= {
                name: getattr(record, name)
                for name in held.keys() & columns
                if held[name] and not getattr(record, name)
            }
        if (metadata := self._without_moved(self._metadata(whole), changes)) != document.metadata:
            changes["metadata"] = metadata
        if record.marc not in ("", self.content.marc) and not self._is_our_marc(bool(changes)):
            changes["marc"] = record.marc
        return changes

    def additions(self) -> dict[str, Any]:
        """A record that is known only by its file fills the blanks, and outranks what was read from that file."""
        record, document = self.arrival.record, self.document
        if not (self.arrival.original and self.arrival.original.pk == document.original_id):
            return {}
        changes = {
            name: value
            for name, value in self.changes().items()
            if name in CATALOGUE_FIELDS and name not in ("language", "metadata")
            if not getattr(document, name) or origins.is_from_file(document, name)
        }
        if changes and not record.metadata.keys() <= document.metadata.keys():
            changes["metadata"] = record.metadata | document.metadata
        return changes

    def improvements(self) -> dict[str, Any]:
        """What is read from the record now, and was misread or only kept as metadata when the document came from it."""
        record, document = self.arrival.record, self.document
        if not self.arrival.equals(document):
            return {}
        changes = {
            name: value for name in FURTHER_FIELDS if (value := getattr(record, name)) and not getattr(document, name)
        }
        changes |= {
            name: getattr(record, name)
            for name in record.earlier.keys() & set(CATALOGUE_FIELDS) - {"metadata"}
            if record.earlier[name] == getattr(document, name) != getattr(record, name)
        }
        if (metadata := self._without_moved(record.metadata | document.metadata, changes)) != document.metadata:
            changes["metadata"] = metadata
        if self.arrival.came_without_id_as(document):
            changes |= {"external_id": record.id, "source": record.source}
        return changes

    def _holds_as_metadata(self, name: str) -> bool:
        moved, held = self.arrival.record.moved.get(name), self.document.metadata
        if not moved or getattr(self.document, name):
            return False
        return all(key in held and _says_no_more("", value, held[key]) for key, value in moved.items())

    def _without_moved(self, metadata: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
        """Metadata goes once a field has taken its place, so that nothing is there twice."""
        record, document = self.arrival.record, self.document
        taken = {name: value for name, value in changes.items() if name not in document.edited_fields}
        once = {*record.earlier.get("metadata", ()), *record.metadata_with_moved()} - record.metadata.keys()
        if not (taken and (stale := once & metadata.keys())):
            return metadata
        said = _words([taken.get(name, getattr(document, name)) for name in CATALOGUE_FIELDS if name != "metadata"])
        said |= _words([record.id, *(topic.name for topic in record.topics)])
        gone = {key for name in taken for key in record.moved.get(name, ())}
        gone |= {key for key in stale if _words(metadata[key]) <= said}
        return {key: value for key, value in metadata.items() if key not in gone & stale}

    def file_changes(self, *, replaces: bool) -> tuple[dict[str, Any], bool]:
        """And whether a librarian's edit kept a file out. A file that the record leaves out stays."""
        arrival, document = self.arrival, self.document
        if not (arrival.original or arrival.further):
            return {}, False
        files, is_kept = file_lists.merged(document, arrival.main_file, arrival.further_files, replaces=replaces)
        changes = file_lists.changes_for(document, self.content, files)
        if "original_id" in changes and arrival.original:
            changes["text"] = arrival.record.text
        return changes, is_kept

    def _metadata(self, whole: bool) -> dict[str, Any]:
        record, held = self.arrival.record, self.document.metadata
        returned = self.returned.metadata if self.returned else {}
        # A date that could not be read was kept under its heading, and goes once it is corrected.
        emptied = {key for key, field in record.columns.items() if whole or (field == "date" and record.date)}
        kept = {key: value for key, value in held.items() if key in record.metadata or key not in emptied}
        return kept | {
            key: value
            for key, value in record.metadata.items()
            if not (key in held and _says_no_more("", value, held[key]))
            if not (key in returned and value == returned[key])
        }

    def _is_our_marc(self, has_changes: bool) -> bool:
        """Whether the MARC record tells nothing but what an export of the document would."""
        from library.formats.records.marc import kept
        from library.formats.records.marc.subjects import SUBJECT_TAGS

        stated = kept.loads(self.arrival.record.marc)
        ours = kept.loads(self.returned.marc) if self.returned else None
        if stated is None or ours is None:
            return False
        if self.content.marc:
            return stated.as_dict()["fields"] == ours.as_dict()["fields"]
        return not has_changes and {field.tag for field in stated} <= {field.tag for field in ours} | SUBJECT_TAGS


def _words(value: Any) -> set[str]:
    return set(re.findall(r"\w+", as_text(value).casefold()))


def _says_no_more(name: str, stated: Any, held: Any) -> bool:
    if stated == held:
        return True
    if name == "date":
        return held.startswith(stated)
    if name == "identifiers" and set(stated) == set(held):
        return True
    ours, theirs = (value if isinstance(value, list) else [value] for value in (held, stated))
    return len(ours) == len(theirs) and all(map(is_saved_form, theirs, ours))


def round_trips(
    met: Iterable[tuple[Arrival, Document]], differs: Callable[[Arrival, Document], bool]
) -> dict[int, Record]:
    """Each document that differs from its arrival, by its number, written in that one's format and read again.

    A value that comes back so is no correction, whatever that format has done to it.
    """
    wanted: dict[str, set[int]] = defaultdict(set)
    for arrival, document in met:
        record = arrival.record
        writer = _WRITER_LIKE.get(record.reader)
        if writer and differs(arrival, document):
            wanted[writer].add(document.pk)
    returned: dict[int, Record] = {}
    for writer, numbers in wanted.items():
        records = list(export.records_of(Document.objects.filter(pk__in_array=numbers)))
        read = _read_back(records, writer)
        if len(read) == len(numbers):
            returned |= {number: record for number, record in zip(sorted(numbers), read, strict=True) if record}
    return returned


def _read_back(records: list[Record], key: str) -> list[Record | None]:
    writer = WRITERS[key]
    written = b"".join(writer.write(records))
    source = Source(f"export{writer.ending}", lambda: io.BytesIO(written))
    slugs = {slug for record in records for slug in record.schemes}
    options = ReadOptions(
        known_topics=_names(record.topics for record in records),
        scheme_topics={slug: _names(record.schemes.get(slug, ()) for record in records) for slug in slugs},
        mappings=records[0].mappings if records else ONE_SCHEME,
    )
    reader = reader_for(source.name, written[:HEAD_BYTES])
    assert reader
    try:
        return [row.record for row in reader.read(source, options)]
    except FormatError:
        return []


def _names(labels: Iterable[Iterable[Subject]]) -> frozenset[str]:
    return frozenset(name for topics in labels for topic in topics for name in (topic.heading, topic.notation))
