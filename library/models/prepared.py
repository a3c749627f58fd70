"""Queries whose SQL is built once. For one suggestion, building it costs more than running it or the model."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)


class Prepared(Generic[Row]):
    """Only the statement is kept, never its rows. The queryset must have no ordering or limit."""

    def __init__(self, build: Callable[[], QuerySet[Row]]) -> None:
        self._build = build

    @cached_property
    def _statement(self) -> tuple[type[Row], str, tuple[Any, ...]]:
        queryset = self._build()
        return queryset.model, *queryset.query.sql_with_params()

    def all(self) -> list[Row]:
        model, sql, parameters = self._statement
        return list(model._default_manager.raw(sql, parameters))

    def in_bulk(self, ids: Collection[int]) -> dict[int, Row]:
        model, sql, parameters = self._statement
        chosen = f"SELECT * FROM ({sql}) prepared WHERE id = ANY(%s::bigint[])"
        return {row.pk: row for row in model._default_manager.raw(chosen, [*parameters, list(ids)])} if ids else {}
