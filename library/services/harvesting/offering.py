"""The records that harvesters may take, in the order in which they last changed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from django.db.models import Min, Q, QuerySet

from library.formats.record import Record
from library.models import Document, Publication
from library.models.documents import check_of
from library.services.documents import document_counts
from library.services.documents.visibility import Visibility
from library.services.search import export
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import TopicTree, current_tree

IDENTIFIER_PREFIX = "oai:classmark:"
KEY = re.compile("[0-9]{1,18}-k[0-9a-f]{12}")
_COUNTED_AT_ONCE = 2000


@dataclass(frozen=True)
class Selection:
    since: datetime | None = None
    until: datetime | None = None  # inclusive
    topic: int | None = None
    after: tuple[datetime, int] | None = None  # the datestamp and number at which the last page ended


def selected(selection: Selection, settled: datetime) -> QuerySet[Publication]:
    """Nothing from `settled` on: a commit that is under way may yet put a record before those, behind a page's end."""
    rows = Publication.objects.filter(datestamp__lt=settled).order_by("datestamp", "pk")
    if selection.until:
        rows = rows.filter(datestamp__lte=selection.until)
    if selection.since:
        rows = rows.filter(datestamp__gte=selection.since)
    if selection.after:
        datestamp, number = selection.after
        rows = rows.filter(Q(datestamp__gt=datestamp) | Q(pk__gt=number), datestamp__gte=datestamp)
    if selection.topic is not None:
        tree = next((tree for tree in _trees() if selection.topic in tree.topics), None)
        if tree is None or (topic := tree.live(selection.topic)) is None:
            return rows.none()
        rows = rows.filter(topics__overlap=[one for own in tree.with_subtopics(topic) for one in tree.with_merged(own)])
    return rows


def key_of(row: Publication) -> str:
    """No other library has it, and it names no host, so it lasts when the library moves."""
    return f"{row.pk}-{check_of(row.pk, row.created_at)}"


def with_keys(keys: Iterable[str]) -> dict[str, Publication]:
    """For those of the keys that are this library's."""
    wanted = set(filter(KEY.fullmatch, keys))
    rows = Publication.objects.filter(pk__in=[key.partition("-")[0] for key in wanted])
    return {key: row for row in rows if (key := key_of(row)) in wanted}


def earliest() -> datetime | None:
    return Publication.objects.aggregate(first=Min("datestamp"))["first"]


def records_of(rows: list[Publication], visible: Visibility) -> dict[int, Record]:
    """By number, for those that are public."""
    documents = visible.documents(Document.objects.filter(pk__in_array=[row.pk for row in rows]))
    shown = documents.in_bulk()
    return {
        record.held_as: visible.record(record, shown[record.held_as])
        for record in export.records_of(documents)
        if record.held_as is not None and record.held_as in shown
    }


def sets_of(rows: list[Publication]) -> dict[int, list[int]]:
    """By number: its topics, and all that are broader."""
    trees = _trees()
    return {
        row.pk: sorted(
            {
                broader
                for tree in trees
                for topic in tree.live_ids(own for own in row.topics if own in tree.topics)
                for broader in tree.with_broader(topic)
            }
        )
        for row in rows
    }


def sets(visible: Visibility, after: int = 0) -> Iterator[tuple[int, str]]:
    """The topics that have public records, with their names, in the order of their ids."""
    schemes = {scheme: current_tree(scheme.pk) for scheme in all_schemes()}
    ids = iter(sorted(topic for tree in schemes.values() for topic in tree.topics if topic > after))
    while some := list(islice(ids, _COUNTED_AT_ONCE)):
        names = {}
        for scheme, tree in schemes.items():
            for topic in +document_counts.by_topic(scheme.pk, only=some, **visible.values):
                if topic in tree.topics and tree.live(topic) == topic:
                    path = " > ".join(node.label_in("") for node in tree.lineage(topic))
                    names[topic] = path if scheme.is_main else f"{scheme.name}: {path}"
        yield from sorted(names.items())


def _trees() -> list[TopicTree]:
    return [current_tree(scheme.pk) for scheme in all_schemes()]
