"""When a record is a document that the library already holds."""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import orjson
from django.db.models import Q

from library.formats.record import Record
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
        fields = [record.text, record.marc, *(getattr(record, name) for name in CATALOGUE_FIELDS)]
        digest = hashlib.sha256(orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)).digest()
        return cls(record, None, uuid.UUID(bytes=digest[:16]))

    def conflicts_with(self, document: Document, content: Content) -> bool:
        """Whether title and text both differ. Two missing titles are no sign of the same document."""
        record = self.record
        return not (
            self.fingerprint == document.fingerprint
            or (record.title and record.title == document.title)
            or (record.text and record.text == content.text)
        )

    def changes(self, document: Document, content: Content) -> dict[str, Any]:
        """The values that this record would change. What it leaves out stays as it is."""
        held = {name: getattr(document, name) for name in CATALOGUE_FIELDS}
        held |= {"text": content.text, "marc": content.marc}
        stated = {name: getattr(self.record, name) for name in held}
        stated["metadata"] = {**document.metadata, **self.record.metadata}
        return {name: value for name, value in stated.items() if value and value != held[name]}


class Holdings:
    """The documents that a batch of arrivals may be, locked until the transaction ends."""

    def __init__(self, arrivals: Iterable[Arrival]) -> None:
        arrivals = list(arrivals)
        ids = {arrival.record.id for arrival in arrivals if arrival.record.id}
        sources = {arrival.record.source for arrival in arrivals}
        fingerprints = {arrival.fingerprint for arrival in arrivals if not arrival.record.id}
        wanted = Q(external_id__in=ids, source__in=sources) | Q(fingerprint__in=fingerprints)
        documents = locked(Document.objects.filter(wanted))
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
        # An update earlier in the batch may have changed a fingerprint.
        equals = self._by_fingerprint[arrival.fingerprint]
        return next((document for document in equals if document.fingerprint == arrival.fingerprint), None)
