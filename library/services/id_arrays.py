"""Hundreds of thousands of documents' ids, to and from the database as one value. Rows would cost ten times as much."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson
import psycopg
from django.db import connection
from django.db.models import BooleanField, Func, QuerySet, Value
from numpy.typing import NDArray

from library.models import Document

Ids = NDArray[np.int64]


def literal(numbers: Iterable[int]) -> str:
    """An array as PostgreSQL writes it. Adapting a list costs more a number than the database's work on it."""
    return "{" + orjson.dumps(list(numbers))[1:-1].decode() + "}"


def with_ids(documents: QuerySet[Document], ids: Ids) -> QuerySet[Document]:
    """As `pk__in`, whose cost for each id would exceed the database's."""
    among = Func(
        "id",
        Value(literal(ids.tolist())),
        arg_joiner=" = ANY(",
        template="%(expressions)s::bigint[])",
        output_field=BooleanField(),
    )
    return documents.filter(among)


def ids_of(rows: QuerySet[Any]) -> Ids:
    select = rows.order_by().values("pk").query.sql_with_params()
    return selected(connection.ops.compose_sql(*select))  # type: ignore[attr-defined]


def selected(select: str) -> Ids:
    """The ids that a statement selects."""
    [(packed,)] = binary_rows(f"SELECT string_agg(int8send(id), '') FROM ({select}) chosen (id)")
    return np.frombuffer(packed or b"", ">i8").astype(np.int64)


def binary_rows(statement: str) -> Sequence[tuple[Any, ...]]:
    """Django's cursor would have the database spell each byte out in hex."""
    with connection.cursor(), connection.wrap_database_errors:
        return psycopg.Cursor(connection.connection).execute(statement.encode(), prepare=False, binary=True).fetchall()
