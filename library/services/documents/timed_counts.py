"""How many documents came, and how many were filed, in any periods. Triggers count them by the quarter of an hour."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection

_ARRIVALS, _FILINGS = "library_arrivalcount", "library_filingcount"
_COLUMNS = {_ARRIVALS: "status, language", _FILINGS: "scheme_id, source, account, by_model"}
_SUMS = """
    SELECT width_bucket(quarter, %(bounds)s::timestamptz[]) - 1, {columns}, sum(documents)::bigint FROM {table}
    WHERE quarter >= %(start)s AND quarter < %(end)s
    GROUP BY 1, {columns} HAVING sum(documents) <> 0 ORDER BY 1, {columns}
"""
_FOLD = """
    WITH gone AS (
        DELETE FROM {table} WHERE quarter = ANY(ARRAY(SELECT DISTINCT quarter FROM {table} WHERE NOT folded))
        RETURNING *
    ) INSERT INTO {table} (quarter, {columns}, documents, folded)
    SELECT quarter, {columns}, sum(documents), true FROM gone GROUP BY quarter, {columns} HAVING sum(documents) <> 0
"""


class Arrivals(NamedTuple):
    period: int  # from 0
    status: str  # where they are now, which may be the bin
    language: str
    documents: int


class Filings(NamedTuple):
    """Also of documents that are now in the bin."""

    period: int
    scheme_id: int
    source: str
    account: int | None
    by_model: bool
    documents: int


def arrivals(bounds: Sequence[datetime]) -> list[Arrivals]:
    """`bounds` are the start of each period, and the end of the last."""
    return [Arrivals(*row) for row in _sums(_ARRIVALS, bounds)]


def filings(bounds: Sequence[datetime]) -> list[Filings]:
    return [Filings(*row) for row in _sums(_FILINGS, bounds)]


def _sums(table: str, bounds: Sequence[datetime]) -> list[Any]:
    with connection.cursor() as cursor:
        asked: dict[str, Any] = {"bounds": list(bounds), "start": bounds[0], "end": bounds[-1]}
        cursor.execute(_SUMS.format(table=table, columns=_COLUMNS[table]), asked)
        return cursor.fetchall()


def fold() -> None:
    """Sum the rows of each quarter that has new ones. The caller holds the lock on the counts."""
    with connection.cursor() as cursor:
        for table, columns in _COLUMNS.items():
            cursor.execute(_FOLD.format(table=table, columns=columns))
