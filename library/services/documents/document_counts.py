"""Counting documents without reading them. `library/models/counts.py` says how the counts are kept.

Every function takes `values` that narrow the documents: `status`, `filing`, `reason`, `language`, `access` and `year`,
each one value or a list of them, and `topic`, an id, whose subtopics count. The bin is left out unless `status`
names it.
"""

from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from django.db import connection, transaction

from library.models import MAIN, CountChange, DocumentCount, Filing, Status
from library.services.base import locks
from library.services.documents import timed_counts

_ANY_TOPIC, _ANY_YEAR = DocumentCount.ANY_TOPIC, DocumentCount.ANY_YEAR
_AT_ONCE = 2000  # changes folded in one transaction, which whoever moves a topic has to wait for
_GROUPED = "scheme_id, status, filing, reason, language"
_VALUES = f"{_GROUPED}, access"
# Changes, as the rows that they add to the counts.
_AS_COUNTS = f"""
    SELECT {_VALUES}, years.year, topic, documents, CASE WHEN topic = ANY(topics) THEN documents ELSE 0 END AS own
    FROM {{changes}}, LATERAL (VALUES (year), ('{_ANY_YEAR}')) years (year), LATERAL ({{topics}}) under (topic)
"""
_TOTALS = f"SELECT {_ANY_TOPIC} UNION ALL SELECT {DocumentCount.SEVERAL_TOPICS} WHERE cardinality(topics) > 1"
_TOPICS = "SELECT * FROM library_with_broader(topics)"
_SUMS = f"""
    SELECT {{by}}, sum({{column}})::bigint FROM (
        SELECT {_VALUES}, year, topic, documents, own FROM library_documentcount UNION ALL {{changes}}
    ) counts WHERE {{where}} GROUP BY {{by}} HAVING sum({{column}}) > 0 ORDER BY {{by}}
"""
_FOLD = f"""
    WITH folded AS (
        DELETE FROM library_countchange
        WHERE id = ANY(ARRAY(SELECT id FROM library_countchange ORDER BY id LIMIT %s)) RETURNING *
    ), written AS (
        INSERT INTO library_documentcount AS stored ({_VALUES}, year, topic, documents, own)
        SELECT {_VALUES}, year, topic, sum(documents), sum(own)
        FROM ({_AS_COUNTS.format(changes="folded", topics=f"{_TOTALS} UNION ALL {_TOPICS}")}) changes
        GROUP BY {_VALUES}, year, topic HAVING sum(documents) <> 0 OR sum(own) <> 0
        ON CONFLICT ON CONSTRAINT one_count_of_each
        DO UPDATE SET documents = stored.documents + excluded.documents, own = stored.own + excluded.own
        RETURNING id, documents
    ) SELECT (SELECT count(*) FROM folded), ARRAY(SELECT id FROM written WHERE documents = 0)
"""


class Group(NamedTuple):
    status: str
    filing: str
    reason: str
    language: str
    documents: int


def groups(scheme_id: int = MAIN, **values: Any) -> list[Group]:
    """The documents by how they stand in a scheme. One that has no placement there is unfiled."""
    # The main scheme has every document, so the difference is those without a placement.
    compared = [scheme_id] if values.get("topic") else [scheme_id, MAIN]
    placed = {name: _listed(values.pop(name)) for name in ("filing", "reason") if name in values}
    counts: Counter[tuple[str, str, str, str]] = Counter()
    for scheme, status, filing, reason, language, number in _sums(_GROUPED, compared, values):
        if scheme == scheme_id:
            counts[status, filing, reason, language] += number
        if scheme_id != MAIN and MAIN in compared:
            counts[status, Filing.UNFILED.value, "", language] += number if scheme == MAIN else -number
    found = [Group(*key, number) for key, number in counts.items() if number]
    return [group for group in found if all(getattr(group, name) in placed[name] for name in placed)]


def count(scheme_id: int = MAIN, **values: Any) -> int:
    return sum(group.documents for group in groups(scheme_id, **values))


def with_several_topics(scheme_id: int = MAIN, **values: Any) -> int:
    return count(scheme_id, topic=DocumentCount.SEVERAL_TOPICS, **values)


def by_language(scheme_id: int = MAIN, **values: Any) -> Counter[str]:
    """It includes "" if some document's language is not known."""
    counts: Counter[str] = Counter()
    for group in sorted(groups(scheme_id, **values), key=lambda group: group.language):
        counts[group.language] += group.documents
    return counts


def languages() -> list[str]:
    """Those of all the documents, also in the bin."""
    return list(by_language(status=Status.values))


def by_year(scheme_id: int = MAIN, **values: Any) -> Counter[str]:
    """Of the documents that have a date, and a placement in the scheme."""
    rows = _sums("year", [scheme_id], values)
    return Counter({year: number for year, number in rows if year not in ("", _ANY_YEAR)})


def by_topic(
    scheme_id: int = MAIN, *, own: bool = False, only: Collection[int] | None = None, **values: Any
) -> Counter[int]:
    """A document counts once under each broader topic too, unless `own`. `only` names the topics that are wanted."""
    values = values if only is None else {**values, "topic": only}
    return Counter(dict(_sums("topic", [scheme_id], values, "own" if own else "documents")))


def _sums(by: str, scheme_ids: list[int], values: dict[str, Any], column: str = "documents") -> list[Any]:
    """In one statement, so that a fold in between neither loses a change nor counts it twice."""
    usual = {"status": [status for status in Status.values if status != Status.TRASHED], "scheme_id": scheme_ids}
    totals = {name: value for name, value in (("topic", _ANY_TOPIC), ("year", _ANY_YEAR)) if name != by}
    chosen = {name: _listed(value) for name, value in (usual | totals | values).items()}
    where = [f"{connection.ops.quote_name(name)} = ANY(%s)" for name in chosen]
    if by == "topic":
        where.append(f"topic > {_ANY_TOPIC}")
    topics = _TOTALS if chosen.get("topic") in ([_ANY_TOPIC], [DocumentCount.SEVERAL_TOPICS]) else _TOPICS
    changes = _AS_COUNTS.format(changes="library_countchange", topics=topics)
    with connection.cursor() as cursor:
        cursor.execute(
            _SUMS.format(by=by, column=column, changes=changes, where=" AND ".join(where)), [*chosen.values()]
        )
        return cursor.fetchall()


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | int) else list(value)


def fold() -> None:
    """Add the changes to the counts. It costs what changed, however large the library is."""
    more = CountChange.objects.exists()
    while more:
        with transaction.atomic(), connection.cursor() as cursor:
            if not locks.try_to_take(locks.Lock.COUNTS):
                return
            cursor.execute(_FOLD, [_AT_ONCE])
            folded, emptied = cursor.fetchone()
            DocumentCount.objects.filter(pk__in_array=emptied).delete()
            if not (more := folded == _AT_ONCE):
                timed_counts.fold()
