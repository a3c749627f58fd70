"""Counting documents without reading them, from the tallies that triggers keep."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Count, F, Q, QuerySet, Sum, Value
from django.db.models.functions import Coalesce, Left

from library.models import MAIN, Document, Filing, Status, Tally
from library.services.topics.topic_tree import current_tree

_COLUMNS = "status, filing, reason, language, date, topics"
_LOOSE_ROWS = 500
_FOLD = f"""
    WITH gone AS (DELETE FROM library_tally RETURNING *)
    INSERT INTO library_tally ({_COLUMNS}, documents, folded)
    SELECT {_COLUMNS}, sum(documents), true FROM gone GROUP BY {_COLUMNS} HAVING sum(documents) <> 0
"""
_FOLD_ARRIVALS = """
    WITH gone AS (DELETE FROM library_arrivaltally RETURNING *)
    INSERT INTO library_arrivaltally (quarter, status, documents)
    SELECT quarter, status, sum(documents) FROM gone WHERE quarter > now() - interval '16 days'
    GROUP BY quarter, status HAVING sum(documents) <> 0
"""
_ARRIVALS = """
    SELECT width_bucket(quarter, %s::timestamptz[]), status, sum(documents)::bigint FROM library_arrivaltally
    WHERE quarter >= %s AND status <> 'trashed' GROUP BY 1, 2
"""
_FACETS = """
    SELECT status, language, year, topics, sum(weight)::bigint
    FROM ({}) counted (status, language, topics, year, weight)
    GROUP BY GROUPING SETS (status, language, year, topics) HAVING sum(weight) > 0 ORDER BY status, language, year
"""


@dataclass
class Facets:
    status: Counter[str] = field(default_factory=Counter)
    language: Counter[str] = field(default_factory=Counter)
    year: Counter[str] = field(default_factory=Counter)
    topic: Counter[int] = field(default_factory=Counter)  # a document counts once under each broader topic too
    own_topic: Counter[int] = field(default_factory=Counter)  # without the subtopics
    exact: bool = True  # if not, each count is a lower bound


class Group(NamedTuple):
    status: str
    filing: str
    reason: str
    language: str
    documents: int


def groups(scheme_id: int = MAIN, **values: Any) -> list[Group]:
    """The documents outside the bin, by how they stand in a scheme. One that has no placement there is unfiled.

    `values` narrow them, here and below: `status`, `filing`, `reason` and `language`, each one value or a list of
    them, and `topic`, an id, whose subtopics count.
    """
    rows = _chosen(scheme_id, values).values_list("status", "filed", "why", "language").annotate(Count("id"))
    return [Group(*row) for row in rows]


def count(scheme_id: int = MAIN, **values: Any) -> int:
    return sum(group.documents for group in groups(scheme_id, **values))


def by_language(scheme_id: int = MAIN, **values: Any) -> Counter[str]:
    """It includes "" if some document's language is not known."""
    counts: Counter[str] = Counter()
    for group in groups(scheme_id, **values):
        counts[group.language] += group.documents
    return Counter(dict(sorted(counts.items())))


def by_topic(
    scheme_id: int = MAIN, *, own: bool = False, only: Collection[int] | None = None, **values: Any
) -> Counter[int]:
    """A document counts once under each broader topic too, unless `own`. `only` names the topics that are wanted."""
    tree, counts = current_tree(scheme_id), Counter[int]()
    for topics, number in _chosen(scheme_id, values).values_list(F("its_topics")).annotate(Count("id")):
        ids = tree.live_ids(topics or [])
        counts.update(dict.fromkeys(ids if own else (up.pk for key in ids for up in tree.lineage(key)), number))
    return Counter({key: counts[key] for key in sorted(counts) if only is None or key in only})


def arrivals(starts: Sequence[datetime]) -> dict[int, Counter[str]]:
    """By status, the documents that came in each of these periods, numbered from 1. They go back 16 days."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    with connection.cursor() as cursor:
        cursor.execute(_ARRIVALS, [list(starts), starts[0]])
        for place, status, number in cursor.fetchall():
            counts[place][status] = number
    return counts


def _chosen(scheme_id: int, values: dict[str, Any]) -> QuerySet[Any]:
    rows = Document.objects.live().in_scheme(scheme_id)
    rows = rows.annotate(filed=Coalesce("its_filing", Value(Filing.UNFILED)), why=Coalesce("its_reason", Value("")))
    for name, value in values.items():
        if name == "topic":
            rows = rows.filter(Q(its_topics__overlap=current_tree(scheme_id).with_subtopics(value)))
        else:
            column = {"filing": "filed", "reason": "why"}.get(name, name)
            rows = rows.filter(**{f"{column}__in": [value] if isinstance(value, str) else value})
    return rows


def live() -> QuerySet[Tally]:
    return Tally.objects.exclude(status=Status.TRASHED)


def total(rows: QuerySet[Tally]) -> int:
    return rows.aggregate(total=Sum("documents"))["total"] or 0


def languages(rows: QuerySet[Tally] | None = None) -> list[str]:
    """By default, those of all the documents. It includes "" if some document's language is not known."""
    counted = (
        (Tally.objects if rows is None else rows)
        .values("language")
        .annotate(total=Sum("documents"))
        .filter(total__gt=0)
    )
    return sorted(counted.values_list("language", flat=True))


def facets(rows: QuerySet[Tally] | QuerySet[Document]) -> Facets:
    counts = Facets()
    if rows.query.is_empty():
        return counts
    weight = F("documents") if rows.model is Tally else Value(1)
    chosen = rows.order_by().values("status", "language", "topics", year=Left("date", 4), weight=weight)
    select, parameters = chosen.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(_FACETS.format(select), parameters)
        groups = cursor.fetchall()
    tree = current_tree()
    for status, language, year, topics, count in groups:
        for counter, value in ((counts.status, status), (counts.language, language), (counts.year, year)):
            if value:
                counter[value] = count
        own = tree.live_ids(topics or [])
        counts.own_topic.update(dict.fromkeys(own, count))
        counts.topic.update({above.pk: count for topic in own for above in tree.lineage(topic)})
    # `most_common` leaves equal counts in the order they were added, and the database's order varies.
    for name in ("status", "language", "year", "own_topic", "topic"):
        setattr(counts, name, Counter(dict(sorted(getattr(counts, name).items()))))
    return counts


def fold() -> None:
    """Sum the rows that have the same values, once there are enough of them to slow counting."""
    if Tally.objects.filter(folded=False)[_LOOSE_ROWS:].exists():
        with connection.cursor() as cursor:
            cursor.execute(_FOLD)
            cursor.execute(_FOLD_ARRIVALS)
