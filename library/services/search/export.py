"""The catalogue, or a filtered part of it, on its way out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from django.db.models import QuerySet

from library.formats.record import History, Record, Subject
from library.models import (
    ACCESS_FIELDS,
    CATALOGUE_FIELDS,
    MAIN,
    BulkEditRow,
    BulkOutcome,
    Document,
    Keywords,
    Label,
    LabelSource,
    Placement,
    Scheme,
    Version,
)
from library.models.documents import check_of
from library.services.base.errors import LibraryError
from library.services.documents import unknown_headings
from library.services.files.export_files import attachment_of
from library.services.search.document_filters import DocumentFilter
from library.services.search.listing import Listing
from library.services.search.scheme_mappings import scheme_mappings
from library.services.topics import decimal_style
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import current_tree

BATCH_ROWS = 1000
BATCH_BYTES = 8_000_000


def chosen(filters: Mapping[str, Any]) -> QuerySet[Document]:
    """The documents that the list of documents shows for the same filters."""
    return _filter_of(filters).qs


def count(filters: Mapping[str, Any]) -> int:
    return Listing(_filter_of(filters)).count()


def _filter_of(filters: Mapping[str, Any]) -> DocumentFilter:
    found = DocumentFilter(filters, Document.objects.all())
    if not found.is_valid():
        raise LibraryError(" ".join(f"{name}: {' '.join(map(str, why))}" for name, why in found.errors.items()))
    if topic := found.form.cleaned_data.get("topic"):
        current_tree(found.scheme_id).get(topic)  # a misspelt topic must not pass for an empty one
    return found


def records_of(documents: QuerySet[Document]) -> Iterator[Record]:
    """In the order in which they came. No transaction stays open, however slowly they are taken."""
    import numpy as np

    # The filter runs once, whatever it costs; its answer takes 16 bytes a document.
    listing = documents.order_by("id").values_list("id", "size").iterator(10_000)
    places = np.fromiter(listing, np.dtype((np.int64, 2)))
    schemes = all_schemes()  # once, since a table has the same columns from its first row to its last
    while len(places):
        ahead = places[:BATCH_ROWS]
        count = max(1, int(np.searchsorted(ahead[:, 1].cumsum(), BATCH_BYTES)))
        batch = Document.objects.filter(pk__in_array=ahead[:count, 0].tolist()).order_by("id")
        yield from _records(list(batch.values(*_FIELDS)), schemes)
        places = places[count:]


_FIELDS = (
    *CATALOGUE_FIELDS,
    *ACCESS_FIELDS,
    *("id", "external_id", "source", "topics", "label_source", "original_id", "filename", "further_files"),
    *("fingerprint", "created_at", "content__text", "content__marc", "edited_fields", "language_detected"),
)


class _Subjects(dict[tuple[int, str], Subject]):
    def __init__(self, scheme: Scheme) -> None:
        self.tree = current_tree(scheme.pk)
        self._style = decimal_style.style_of(scheme, self.tree)

    def __missing__(self, key: tuple[int, str]) -> Subject:
        topic = self.tree.topics[key[0]]
        name = self.tree.name(*key)
        clear = topic.uri or not self.tree.is_ambiguous(name)
        languages = sorted({"", *(code for above in self.tree.lineage(topic.pk) for code in above.names)})
        paths = tuple((code, self.tree.path(topic.pk, code)) for code in languages)
        names = (topic.name, *topic.names.values(), *chain(*topic.alternative_names.values()), topic.uuid.urn)
        if number := decimal_style.exported_name(topic, self.tree, self._style):
            self[key] = Subject(number, "", topic.notation, number, all_names=names)
            return self[key]
        subject = Subject(self.tree.path(*key), topic.uri, topic.notation, name if clear else "", all_names=names)
        self[key] = (
            replace(subject, translations=paths) if any(path != subject.name for _code, path in paths) else subject
        )
        return self[key]

    def live(self, topic_ids: list[int], language: str) -> list[Subject]:
        return [self[topic, language] for topic in self.tree.live_ids(topic_ids)]

    def former(self, topic_id: int, language: str) -> Subject:
        """Merging or retiring a topic does not make a record's class number wrong."""
        subject = self[topic_id, language]
        return subject if self.tree.live(topic_id) == topic_id else replace(subject, notation="")


# By document and scheme: the topics, and how they came.
_Labels = dict[tuple[int, int], tuple[list[int], str]]


def _records(rows: list[dict[str, Any]], schemes: list[Scheme]) -> Iterator[Record]:
    ids = [row["id"] for row in rows]
    labels: _Labels = {(row["id"], MAIN): (row["topics"], row["label_source"]) for row in rows}
    if len(schemes) > 1:
        further = Placement.objects.filter(document_id__in_array=ids)
        placed = further.values_list("document_id", "scheme_id", "topics", "label_source")
        labels |= {(key, scheme_id): (topics, source) for key, scheme_id, topics, source in placed}
    # The trees are read after the labels, so that they have every topic that those name.
    subjects = {scheme: _Subjects(scheme) for scheme in schemes}
    mappings, histories = scheme_mappings(schemes), _histories(rows, labels, subjects)
    waiting = unknown_headings.subjects_of(ids)
    keywords = dict(Keywords.objects.filter(document_id__in_array=ids, edited=True).values_list("pk", "texts"))
    by_hand = _chosen_by_hand(
        {key for (key, _scheme), (_topics, source) in labels.items() if source == LabelSource.BULK}
    )
    for row in rows:
        record = _record(row, histories.get(row["id"], History()))
        record.mappings, record.unknown_headings = mappings, waiting.get(row["id"], {})
        record.librarian_keywords = keywords.get(row["id"], [])
        for scheme, known in subjects.items():
            topics, source = labels.get((row["id"], scheme.pk), ([], ""))
            record.set_label(scheme.slug, known.live(topics, row["language"]), source)
            if (chosen := by_hand.get((row["id"], scheme.pk))) and {*known.tree.live_ids(chosen)} >= {*topics}:
                slugs = record.history.chosen_by_hand | {scheme.slug}
                record.history = replace(record.history, chosen_by_hand=slugs)
        yield record


def _chosen_by_hand(ids: set[int]) -> dict[tuple[int, int], set[int]]:
    """By document and scheme: the topics that its last bulk edit left, except those that came from a model."""
    edited = BulkEditRow.objects.filter(
        document_id__in_array=ids, outcome__in=[BulkOutcome.CHANGED, BulkOutcome.SPARED], before__has_key="label"
    )
    chosen: dict[tuple[int, int], set[int]] = {}
    for key, before, after in edited.order_by("id").values_list("document_id", "before__label", "after") if ids else ():
        place, source = (key, before["scheme"]), before["source"]
        doubtful = {*before["topics"]} if source in (LabelSource.MODEL, LabelSource.BULK) else set()
        chosen[place] = {*(after or ())} - (doubtful - chosen.get(place, set()))
    return chosen


def _record(row: dict[str, Any], history: History) -> Record:
    return Record(
        id=row["external_id"],
        source=row["source"],
        held_as=row["id"],
        held_check=check_of(row["id"], row["created_at"]),
        stands_for=None if row["external_id"] else row["fingerprint"],
        text=row["content__text"] or "",
        marc=row["content__marc"] or "",
        filename=row["filename"],
        file=attachment_of(row["original_id"], row["filename"], row["id"], row["title"])
        if row["original_id"]
        else None,
        further_files=[
            attachment_of(file["sha256"], file["name"], row["id"], row["title"]) for file in row["further_files"]
        ],
        history=history,
        access=row["access"],
        embargo_until=str(row["embargo_until"] or ""),
        **{name: row[name] for name in CATALOGUE_FIELDS},
    )


def _histories(rows: list[dict[str, Any]], labels: _Labels, subjects: dict[Scheme, _Subjects]) -> dict[int, History]:
    """Of the documents that have a MARC record."""
    if not (catalogued := {row["id"]: row for row in rows if row["content__marc"]}):
        return {}
    ids = list(catalogued)
    versions = Version.objects.filter(document_id__in=ids, fields__has_key="marc")
    replaced = set(versions.values_list("document_id", flat=True))
    labelled: dict[tuple[int, int], set[int]] = defaultdict(set)
    imported = set()
    earlier = Label.objects.filter(document_id__in=ids).exclude(source=LabelSource.MODEL)
    for key, scheme_id, source, topics, import_id in earlier.values_list(
        "document_id", "scheme_id", "source", "topics", "imported_id"
    ):
        # A librarian's topic is in the record only if that went to the catalogue and came back.
        if source == LabelSource.IMPORT or key in replaced:
            labelled[key, scheme_id].update(topics)
        if source == LabelSource.IMPORT or import_id:
            imported.add((key, scheme_id))
    histories = {}
    for key, row in catalogued.items():
        former = {}
        for scheme, known in subjects.items():
            topics, _source = labels.get((key, scheme.pk), ([], ""))
            gone = (labelled[key, scheme.pk] & known.tree.topics.keys()).difference(known.tree.live_ids(topics))
            former[scheme.slug] = tuple(known.former(topic, row["language"]) for topic in gone)
        histories[key] = History(
            edited_fields=tuple(row["edited_fields"]),
            language_detected=row["language_detected"],
            former_topics=former,
            imported_schemes=frozenset(scheme.slug for scheme in subjects if (key, scheme.pk) in imported),
            marc_replaced=key in replaced,
        )
    return histories
