"""When a record is a document that the library already holds."""

import hashlib
import unicodedata
import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import orjson
from django.db.models import Q, QuerySet

from library.formats.record import Record
from library.formats.records.titles import title_or_opening
from library.models import CATALOGUE_FIELDS, Content, Document, Original
from library.services.labels import locked


@dataclass(frozen=True)
class Arrival:
    """A record whose file, if it has one, is stored."""

    record: Record
    original: Original | None
    fingerprint: uuid.UUID

    @classmethod
    def of(cls, record: Record, original: Original | None) -> "Arrival":
        if original:
            return cls(record, original, uuid.UUID(original.sha256[:32]))
        marc = record.marc
        if marc and not record.id:
            from library.formats.records.marc.kept import description

            marc = description(marc)
        fields = [record.text, marc, record.filename, *(getattr(record, name) for name in CATALOGUE_FIELDS)]
        if record.stands_for and not marc:  # brief records may be equal where their documents are not
            fields.append(record.stands_for)
        written = orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)
        if not written.isascii():
            # Some systems write accents as separate marks. It is the same text.
            written = unicodedata.normalize("NFC", written.decode()).encode()
        digest = hashlib.sha256(written).digest()
        return cls(record, None, uuid.UUID(bytes=digest[:16]))

    def conflicts_with(self, document: Document, content: Content) -> bool:
        """Whether title and text both differ. Two missing titles are no sign of the same document."""
        record = self.record
        return not (
            self.fingerprint == document.fingerprint
            or self.has_title_of(document, content)
            or (record.text and record.text == content.text)
            # A catalogue record may have nothing but a summary.
            or (not (record.title or record.text) and record.abstract and record.abstract == document.abstract)
        )

    def has_title_of(self, document: Document, content: Content) -> bool:
        """Its own title or, if it has none, the one that a MARC or Dublin Core export makes up for it."""
        held = Record(title=document.title, text=content.text, abstract=document.abstract, filename=document.filename)
        one, other = (unicodedata.normalize("NFC", title) for title in (self.record.title, title_or_opening(held)))
        return one.split() == other.split()

    def is_export_of(self, document: Document, content: Content) -> bool:
        record = self.record
        return (
            self.original is None
            and (record.text, record.marc, record.filename) == (content.text, content.marc, document.filename)
            and all(getattr(record, name) == getattr(document, name) for name in CATALOGUE_FIELDS)
        )

    def changes(self, document: Document, content: Content) -> dict[str, Any]:
        """The values that this record would change. What it leaves out stays as it is."""
        held = {name: getattr(document, name) for name in CATALOGUE_FIELDS}
        held |= {"text": content.text, "marc": content.marc}
        stated = {name: getattr(self.record, name) for name in held}
        if not document.title and self.has_title_of(document, content):
            del stated["title"]
        stated["metadata"] = {**document.metadata, **self.record.metadata}
        return {name: value for name, value in stated.items() if value and value != held[name]}


def candidates(arrivals: list[Arrival]) -> QuerySet[Document]:
    """Every document that one of the arrivals may be."""
    ids = {arrival.record.id for arrival in arrivals if arrival.record.id}
    sources = {arrival.record.source for arrival in arrivals}
    fingerprints = {arrival.fingerprint for arrival in arrivals if not arrival.record.id}
    fingerprints |= {arrival.record.stands_for for arrival in arrivals if arrival.record.stands_for}
    numbers = {arrival.record.held_as for arrival in arrivals if arrival.record.held_as}
    wanted = Q(external_id__in=ids, source__in=sources) | Q(fingerprint__in=fingerprints) | Q(pk__in=numbers)
    return Document.objects.filter(wanted)


class Holdings:
    """The documents that a batch of arrivals may be, locked until the transaction ends."""

    def __init__(self, arrivals: Iterable[Arrival]) -> None:
        documents = locked(candidates(list(arrivals)))
        self._by_number = {document.pk: document for document in documents}
        self.contents = Content.objects.in_bulk([document.pk for document in documents])
        self._by_id: dict[tuple[str, str], Document] = {}
        self._by_fingerprint: dict[uuid.UUID, list[Document]] = defaultdict(list)
        # Of several equal documents, one that is not in the bin stands for them all.
        for document in sorted(documents, key=lambda document: document.trashed_at is not None):
            self.add(document, self.contents[document.pk])

    def add(self, document: Document, content: Content) -> None:
        self.contents[document.pk] = content
        if document.external_id:
            self._by_id[document.source, document.external_id] = document
        self._by_fingerprint[document.fingerprint].append(document)

    def find(self, arrival: Arrival) -> Document | None:
        if arrival.record.id:
            return self._by_id.get((arrival.record.source, arrival.record.id))
        # Reading fills in a document's language and text, so its export has another fingerprint than it came with.
        exported = self._by_number.get(arrival.record.held_as or 0)
        if exported and arrival.is_export_of(exported, self.contents[exported.pk]):
            return exported
        if arrival.record.stands_for:
            for document in self._by_fingerprint[arrival.record.stands_for]:
                if arrival.has_title_of(document, self.contents[document.pk]):
                    return document
        # An update earlier in the batch may have changed a fingerprint.
        equals = self._by_fingerprint[arrival.fingerprint]
        return next((document for document in equals if document.fingerprint == arrival.fingerprint), None)
