"""Hundreds of thousands of documents' ids, from the database as one value. Rows would cost ten times as much."""

import base64
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import psycopg
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet
from numpy.typing import NDArray

Ids = NDArray[np.int64]


def ids_of(rows: QuerySet[Any], column: str = "pk") -> Ids:
    return ids_in_order(rows.order_by().values(column))


def ids_in_order(rows: QuerySet[Any, Any]) -> Ids:
    """Of rows that have one column."""
    try:
        select = rows.query.sql_with_params()
    except EmptyResultSet:
        return np.empty(0, np.int64)
    return selected(connection.ops.compose_sql(*select))  # type: ignore[attr-defined]


def selected(select: str) -> Ids:
    """The ids that a statement selects."""
    [(packed,)] = binary_rows(f"SELECT string_agg(int8send(id), '') FROM ({select}) chosen (id)")
    return np.frombuffer(packed or b"", ">i8").astype(np.int64)


def as_text(ids: Ids) -> str:
    """Ids in a form short enough for a job's arguments: the differences between neighbours, compressed."""
    steps = np.diff(np.sort(ids), prepend=0).astype("<i8")
    return base64.b64encode(zlib.compress(steps.tobytes())).decode()


def from_text(text: str) -> Ids:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i8").cumsum()


def binary_rows(statement: str, parameters: Any = None) -> Sequence[tuple[Any, ...]]:
    """A statement's rows in PostgreSQL's binary format. Django's cursor would fetch bytes as hex, at twice the size."""
    with connection.cursor(), connection.wrap_database_errors:
        cursor = psycopg.Cursor(connection.connection)
        return cursor.execute(statement.encode(), parameters, prepare=False, binary=True).fetchall()
