"""The lookup `in_array`, which is `in` for many ids. Django spends more on each of them than the database does."""

from collections.abc import Iterable
from typing import Any

import orjson
from django.core.exceptions import EmptyResultSet
from django.db import models


def literal(numbers: Iterable[int]) -> str:
    """An array as PostgreSQL writes it."""
    return "{" + orjson.dumps(list(numbers))[1:-1].decode() + "}"


@models.IntegerField.register_lookup
@models.ForeignObject.register_lookup
class InArray(models.Lookup):
    lookup_name = "in_array"

    def get_prep_lookup(self) -> str:
        return literal(self.rhs)

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        if self.rhs == "{}":
            raise EmptyResultSet
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s::bigint[])", [*parameters, self.rhs]
