"""When a record is a document that the library already holds."""

import hashlib
import unicodedata
import uuid
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any

import orjson
from django.db.models import Q, QuerySet

from library.formats.record import KOHA, OAI_IDENTIFIER, Record
from library.formats.records.marc.punctuation import tidy
from library.formats.records.resaving import is_saved_form
from library.formats.records.values.titles import title_or_opening
from library.models import CATALOGUE_FIELDS, Content, Document, Original, locked
from library.models.documents import check_of
from library.services.documents.file_lists import File, file_of
from library.services.intake.likeness import resembles

_COMPARED_TITLE = 2000  # characters; a MARC export cuts a longer title
_MOST_READINGS = 63  # every choice among six schemes
_FINGERPRINTED = ("title", "language", "authors", "date", "publisher", "identifiers", "abstract", "rights")


@dataclass(frozen=True, slots=True)
class Origin:
    """Where in an import a record stands."""

    file: str
    number: int | None
    # In a mended file: the document that the row seems to correct, and whether it has that one's place in the list.
    corrects: int | None = None
    same_place: bool = False


@dataclass(frozen=True)
class Arrival:
    """A record whose files, if it has any, are stored."""

    record: Record
    original: Original | None
    fingerprint: uuid.UUID
    origin: Origin | None = None
    # What its fingerprint was if it came before: when it was read otherwise, or its topics were only metadata.
    former_fingerprints: tuple[uuid.UUID, ...] = ()
    further: tuple[tuple[Original, str], ...] = ()  # its further files, with their names

    @property
    def main_file(self) -> File | None:
        return file_of(self.original, self.record.file.name) if self.original and self.record.file else None

    @property
    def further_files(self) -> list[File]:
        return [file_of(original, name) for original, name in self.further]

    def file_fields(self) -> dict[str, Any]:
        """Of a document that is made from it. If its main file did not come, the first of the others is that."""
        files: dict[str, File] = {}
        for file in filter(None, [self.main_file, *self.further_files]):
            files.setdefault(file["sha256"], file)
        if not files:
            record = self.record
            return {"original_id": None, "filename": record.filename, "size": len(record.text), "further_files": []}
        main, *further = files.values()
        return {"original_id": main["sha256"], "filename": main["name"], "size": main["size"], "further_files": further}

    @classmethod
    def of(cls, record: Record, original: Original | None, origin: Origin | None = None) -> "Arrival":
        if original:
            return cls(record, original, uuid.UUID(original.sha256[:32]), origin)
        former = tuple(map(_fingerprint, _as_read_before(record)))
        return cls(record, None, _fingerprint(record), origin, former)

    def equals(self, document: Document) -> bool:
        """In all but its id and its topics."""
        return document.fingerprint == self.fingerprint or document.fingerprint in self.former_fingerprints

    def conflicts_with(self, document: Document, content: Content) -> bool:
        """Whether title and text both differ. Two missing titles are no sign of the same document."""
        record = self.record
        return not (
            self.equals(document)
            or self.has_title_of(document, content)
            or (record.text and is_saved_form(record.text, content.text))
            # A catalogue record may have nothing but a summary.
            or (not (record.title or record.text) and record.abstract and record.abstract == document.abstract)
        )

    def has_title_of(self, document: Document, content: Content) -> bool:
        """Its own title or, if it has none, the one that a MARC or Dublin Core export makes up for it."""
        held = tidy(document.title or title_or_opening(entry_of(document, content)))[:_COMPARED_TITLE]
        titles = self.record.title, self.record.earlier.get("title", self.record.title)
        return any(tidy(title)[:_COMPARED_TITLE] == held for title in titles)

    def has_id_of(self, document: Document) -> bool:
        """In the document's own row of an export or a mended file, also what a spreadsheet has left of the id."""
        record, held = self.record, document.external_id
        if not (record.id and held):
            return False
        exported = self.is_export_of(document)
        if record.source != document.source and (record.source or not exported):  # an export may have lost id_source
            return False
        is_its_row = exported or (self.origin is not None and self.origin.corrects == document.pk)
        return held in (record.id, record.bare_id) or (is_its_row and is_saved_form(record.id, held))

    def came_without_id_as(self, document: Document) -> bool:
        """Whether the document came from this record, in a release that did not know its column of ids."""
        return "id" in self.record.earlier and not document.external_id and self.equals(document)

    def is_like(self, document: Document, content: Content) -> bool:
        return self.equals(document) or resembles(self.record, entry_of(document, content))

    def is_export_of(self, document: Document) -> bool:
        """Whether this library wrote the record for that document, whatever has been edited in it since."""
        record = self.record
        return record.held_as == document.pk and record.held_check == check_of(document.pk, document.created_at)

    def may_be_export_of(self, document: Document, content: Content) -> bool:
        """Without its check, a number may come from any library."""
        record = self.record
        unchecked = record.held_as == document.pk and not (record.held_check or record.id)
        return unchecked and self.is_like(document, content)

    def corrects(self, document: Document, content: Content) -> bool:
        """Whether it is that document's row in a mended file."""
        if not (self.origin and self.origin.corrects == document.pk):
            return False
        entry = replace(entry_of(document, content), id=document.external_id)
        return self.equals(document) or resembles(self.record, entry, same_place=self.origin.same_place)

    def is_marc_of(self, document: Document, content: Content) -> bool:
        """A MARC record goes out as it came, so its export does not name the source that its import was given."""
        record = self.record
        return (
            bool(record.marc and content.marc)
            and record.source in ("", KOHA)
            and document.source.endswith(record.source)
            and all(
                getattr(document, name) in (getattr(record, name), record.earlier.get(name))
                for name in ("title", "authors", "identifiers")
            )
            and record.date[:4] == document.date[:4]
        )


def _fingerprint(record: Record) -> uuid.UUID:
    """Libraries have stored it, so it must stay as it is."""
    marc = record.marc
    if marc and not record.id:
        from library.formats.records.marc.kept import description

        marc = description(marc)
    fields = [record.text, marc, record.filename, *(getattr(record, name) for name in _FINGERPRINTED)]
    fields.append(record.metadata_with_moved())
    if record.stands_for and not marc:  # brief records may be equal where their documents are not
        fields.append(record.stands_for)
    written = orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)
    if not written.isascii():
        # Some systems write accents as separate marks. It is the same text.
        written = unicodedata.normalize("NFC", written.decode()).encode()
    return uuid.UUID(bytes=hashlib.sha256(written).digest()[:16])


def _as_read_before(record: Record) -> Iterator[Record]:
    """A library may have added its schemes one by one, so any choice of their columns may have been metadata."""
    if record.earlier:
        yield (record := replace(record, **record.earlier, moved={} if "metadata" in record.earlier else record.moved))
    groups = [] if record.id else list(record.as_metadata.values())
    sizes = sorted(range(1, len(groups) + 1), key=lambda size: min(size, len(groups) - size))
    for chosen in islice((chosen for size in sizes for chosen in combinations(groups, size)), _MOST_READINGS):
        yield replace(record, metadata=dict(ChainMap(record.metadata, *chosen)))


def entry_of(document: Document, content: Content) -> Record:
    """A document's catalogue entry and text, to compare a record with."""
    fields = {name: getattr(document, name) for name in CATALOGUE_FIELDS}
    return Record(text=content.text, filename=document.filename, **fields)


def candidates(arrivals: list[Arrival]) -> QuerySet[Document]:
    """Every document that one of the arrivals may be."""
    records = [arrival.record for arrival in arrivals]
    ids = {one for record in records for one in (record.id, record.bare_id) if one}
    fingerprints = {arrival.fingerprint for arrival in arrivals if not arrival.record.id}
    fingerprints |= {former for arrival in arrivals for former in arrival.former_fingerprints}
    fingerprints |= {record.stands_for for record in records if record.stands_for}
    numbers = {record.held_as for record in records} | {item.origin.corrects for item in arrivals if item.origin}
    wanted = (
        Q(external_id__in=ids, source__in={record.source for record in records})
        | Q(external_id__in={record.id for record in records if record.id and record.marc})
        | Q(fingerprint__in=fingerprints)
        | Q(original__in={item.original.pk for item in arrivals if item.original and not item.record.id})
        | Q(pk__in=numbers - {None})
    )
    if deleted := {record.id for record in records if record.deleted and record.id}:
        wanted |= Q(metadata__has_key=OAI_IDENTIFIER, **{f"metadata__{OAI_IDENTIFIER}__in": deleted})
    return Document.objects.filter(wanted)


class Holdings:
    """The documents that a batch of arrivals may be, locked until the transaction ends."""

    def __init__(self, arrivals: Iterable[Arrival]) -> None:
        self.documents = documents = locked(candidates(list(arrivals)))
        self._by_number = {document.pk: document for document in documents}
        self.contents = Content.objects.in_bulk([document.pk for document in documents])
        self._by_id: dict[str, list[Document]] = defaultdict(list)
        self._by_oai_identifier: dict[str, Document] = {}
        self._by_fingerprint: dict[uuid.UUID, list[Document]] = defaultdict(list)
        self._by_file: dict[str | None, list[Document]] = defaultdict(list)
        # Of several equal documents, one that is not in the bin stands for them all.
        for document in sorted(documents, key=lambda document: document.trashed_at is not None):
            self.add(document, self.contents[document.pk])

    def add(self, document: Document, content: Content) -> None:
        self.contents[document.pk] = content
        if document.external_id:
            self._by_id[document.external_id].append(document)
        if isinstance(harvested := document.metadata.get(OAI_IDENTIFIER), str):
            self._by_oai_identifier.setdefault(harvested, document)
        self._by_fingerprint[document.fingerprint].append(document)
        self._by_file[document.original_id].append(document)

    def find(self, arrival: Arrival) -> Document | None:
        found = self._with_id(arrival) if arrival.record.id else self._without_id(arrival)
        if found is None and arrival.origin and (paired := self._by_number.get(arrival.origin.corrects or 0)):
            return paired if arrival.corrects(paired, self.contents[paired.pk]) else None
        return found

    def _with_id(self, arrival: Arrival) -> Document | None:
        record = arrival.record
        assert record.id
        exported = self._by_number.get(record.held_as or 0)
        if exported and arrival.is_export_of(exported) and arrival.has_id_of(exported):
            return exported
        # An update earlier in the batch may have changed an id.
        namesakes = [document for document in self._by_id[record.id] if document.external_id == record.id]
        if found := next(filter(arrival.has_id_of, namesakes), None):
            return found
        if record.deleted:
            return self._by_oai_identifier.get(record.id)
        if exported and not exported.external_id and arrival.is_export_of(exported):
            return exported  # somebody has typed an id into the export
        for document in self._by_id.get(record.bare_id, ()):
            if arrival.has_id_of(document) and arrival.is_like(document, self.contents[document.pk]):
                return document
        formerly = (one for key in arrival.former_fingerprints for one in self._by_fingerprint.get(key, ()))
        if found := next(filter(arrival.came_without_id_as, formerly), None):
            return found
        return next((one for one in namesakes if arrival.is_marc_of(one, self.contents[one.pk])), None)

    def _without_id(self, arrival: Arrival) -> Document | None:
        record = arrival.record
        # An update earlier in the batch may have changed a fingerprint.
        fingerprints = (arrival.fingerprint, *arrival.former_fingerprints)
        equals = [one for key in fingerprints for one in self._by_fingerprint.get(key, ()) if one.fingerprint == key]
        exported = self._by_number.get(record.held_as or 0)
        # No two documents without an id may have the same file.
        sha256 = arrival.original.pk if arrival.original else ""
        holders = [one for one in self._by_file.get(sha256, ()) if one.original_id == sha256]
        has_anothers_file = sha256 and equals and exported not in (*equals, *holders)
        if exported and exported.external_id and not arrival.is_like(exported, self.contents[exported.pk]):
            exported = None  # the row's id was emptied to make a new document of it
        if exported and arrival.is_export_of(exported) and not has_anothers_file:
            return exported
        if record.stands_for:
            for document in self._by_fingerprint[record.stands_for]:
                if arrival.has_title_of(document, self.contents[document.pk]):
                    return document
        if equals or holders:  # a document keeps its fingerprint when it is given another main file
            return (equals or holders)[0]
        return exported if exported and arrival.may_be_export_of(exported, self.contents[exported.pk]) else None
