"""Queries that are built and planned once. For one suggestion, that costs more than running them or the model."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

import psycopg
from django.db import connection
from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)


def rows(statement: str, *parameters: Any) -> list[tuple[Any, ...]]:
    """Run a statement that each connection keeps the plan of. Its text must not vary."""
    with connection.cursor() as cursor:
        # Django's own kind of cursor never prepares, whatever the threshold.
        cursor.cursor, connection.connection.prepare_threshold = psycopg.Cursor(connection.connection), 0
        cursor.execute(statement, parameters)
        return cursor.fetchall()


class Prepared(Generic[Row]):
    """A queryset, narrowed by an SQL `condition` on its columns. It must have no ordering, limit or JSON field."""

    def __init__(self, build: Callable[[], QuerySet[Row]], condition: str) -> None:
        self._build, self._condition = build, condition

    @cached_property
    def _compiled(self) -> tuple[type[Row], str, list[str], list[str]]:
        queryset = self._build()
        compiler = queryset.query.get_compiler(connection=connection)
        select = connection.ops.compose_sql(*compiler.as_sql()).replace("%", "%%")  # type: ignore[attr-defined]
        fields = [column.target.attname for column, _sql, alias in compiler.select if not alias]
        statement = f"SELECT * FROM ({select}) prepared WHERE {self._condition}"
        return queryset.model, statement, fields, list(queryset.query.annotation_select)

    def matching(self, *parameters: Any) -> list[Row]:
        model, statement, fields, annotations = self._compiled
        found = []
        for row in rows(statement, *parameters):
            found.append(model.from_db(connection.alias, fields, row[: len(fields)]))
            vars(found[-1]).update(zip(annotations, row[len(fields) :], strict=True))
        return found
