"""Pairing the rows of a mended file with the documents that the earlier import of that file stood for.

The whole file is paired before any row is taken, so that a new row cannot take the document of one further down.
A pair is only a proposal: intake accepts it if the two resemble each other.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from library.formats.record import Record, Row
from library.models import Document, Import
from library.services.base.errors import REFUSALS
from library.services.intake import admitting, old_imports
from library.services.intake.identity import entry_of
from library.services.topics.topic_tree import loose_key

NONE = -1
# The keys by which rows are paired, surest first. Equal rows are paired in their order; by any other key, rows are
# paired only if no further one has it.
_EQUAL = ("record", "entry")
_SURE = ("id", "text", "abstract", "identifiers", "filename")
_LIKELY = ("title and authors", "title", "authors and date")
_KEYS = (*_EQUAL, *_SURE, *_LIKELY)


class _Side:
    """Rows as digests of their keys, so that a million fit in memory, and the partner of each on the other side."""

    def __init__(self) -> None:
        self.keys = {name: array("q") for name in _KEYS}
        self.partners = array("q")

    def add(self, keys: dict[str, object]) -> None:
        for name, digests in self.keys.items():
            digests.append(hash(keys[name]) if keys.get(name) else 0)
        self.partners.append(NONE)

    def unpaired_by(self, key: str) -> dict[int, list[int]]:
        groups = defaultdict(list)
        for place, digest in enumerate(self.keys[key]):
            if digest and self.partners[place] == NONE:
                groups[digest].append(place)
        return groups


def _keys_of(record: Record, fingerprint: object) -> dict[str, object]:
    title, authors = loose_key(record.title), tuple(map(loose_key, record.authors))
    own_id, filename = record.id and (record.source, record.id), record.file.name if record.file else record.filename
    entry = title, authors, record.date, record.publisher, tuple(record.identifiers), record.abstract, record.text
    return {
        "record": (own_id, fingerprint),
        "entry": any(entry) and entry,  # all but the id and the other columns, such as a running number
        "id": own_id,
        "text": record.text,
        "abstract": record.abstract,
        "identifiers": tuple(record.identifiers),
        "filename": filename,
        "title and authors": title and authors and (title, authors),
        "title": title,
        "authors and date": authors and (authors, record.date),
    }


class Pairing:
    def __init__(self, earlier: Import, rows: Iterable[Row]) -> None:
        self._old, self._new = _Side(), _Side()
        self._documents: dict[int, int] = {}  # each one's place on the old side
        # The rows of the earlier import and of each of its mendings, as places on the old side; NONE if they failed.
        lists = [array("q", self._read_import(imported)) for imported in earlier.with_mendings()]
        for row in rows:
            self._new.add(_keys_of_row(row))

        for key in (*_EQUAL, *_SURE):
            self._pair_by(key)
        # A short file may hold only the rows that failed, and one of those may share its title with another book.
        self._is_whole = 2 * len(self._new.partners) > len(self._documents) or NONE not in lists[-1]
        for key in _LIKELY if self._is_whole else ():
            self._pair_by(key)
        self._in_place: set[int] = set()
        for places in lists:
            self._pair_by_place(places)
        self._numbers = list(self._documents)

    def document_of(self, position: int) -> tuple[int | None, bool]:
        """For the row at a position, from 1: its document, and whether it stands where that one's row stood."""
        partner = self._new.partners[position - 1]
        return (None, False) if partner == NONE else (self._numbers[partner], position - 1 in self._in_place)

    def _read_import(self, imported: Import) -> Iterator[int]:
        for numbers in old_imports.documents_of(imported):
            unseen = [number for number in numbers if number and number not in self._documents]
            for document in Document.objects.filter(pk__in_array=unseen).select_related("content").iterator(50):
                entry = entry_of(document, document.content)
                entry.id, entry.source = document.external_id, document.source
                self._documents[document.pk] = len(self._documents)
                self._old.add(_keys_of(entry, document.fingerprint))
            yield from (self._documents.get(number, NONE) for number in numbers)

    def _pair(self, old: int, new: int) -> None:
        self._old.partners[old], self._new.partners[new] = new, old

    def _pair_by(self, key: str) -> None:
        olds = self._old.unpaired_by(key)
        for digest, news in self._new.unpaired_by(key).items():
            if key in _EQUAL or len(news) == len(olds.get(digest, ())) == 1:
                for old, new in zip(olds.get(digest, ()), news, strict=False):
                    self._pair(old, new)

    def _pair_by_place(self, places: Sequence[int]) -> None:
        """Rows that follow the same paired row in both lists are each other's, if there are equally many."""
        partners = self._new.partners
        where = {old: position for position, old in enumerate(places) if old != NONE}
        anchors = [old in where for old in partners]
        for is_paired, group in groupby(range(len(partners)), anchors.__getitem__):
            news = list(group)
            if is_paired:
                self._in_place.update(new for new in news if self._follows_alike(new, where))
                continue
            first = where[partners[news[0] - 1]] + 1 if news[0] else 0
            end = where[partners[news[-1] + 1]] if news[-1] + 1 < len(partners) else len(places)
            olds = places[first:end]
            is_even = len(olds) == len(news)
            free = [old for old in olds if old != NONE and self._old.partners[old] == NONE]
            for old, new in zip(olds if is_even else free, news, strict=False):
                # Where rows were also added or removed, the order is only a guess, and counts for nothing.
                if old != NONE and self._old.partners[old] == partners[new] == NONE and (is_even or self._is_whole):
                    self._pair(old, new)
                    self._in_place.update([new] * is_even)

    def _follows_alike(self, new: int, where: dict[int, int]) -> bool:
        partners = self._new.partners
        before = where.get(partners[new - 1], new - 1) if new else -1
        return where[partners[new]] == before + 1


def _keys_of_row(row: Row) -> dict[str, object]:
    if row.record is None or row.record.deleted:
        return {}
    try:
        return _keys_of(row.record, admitting.receive(row.record, admitting.Terms(dry_run=True)).fingerprint)
    except REFUSALS:  # intake refuses it again, and gives the cause
        return {}
