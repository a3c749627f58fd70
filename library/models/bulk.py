"""Writing many rows in one statement.

Django's `bulk_create` and `bulk_update` build an expression for every value, which costs more than the database's
own work. Here the rows travel as one JSON array, and PostgreSQL converts it to the table's row type.
"""

from collections.abc import Iterable, Sequence

import orjson
from django.db import connection, models

# PostgreSQL may go through the whole list of keys for each row, so a longer statement costs the square of it.
_UPDATE_ROWS = 1000


def reserve_ids(model: type[models.Model], count: int) -> list[int]:
    """Ids for rows that other rows of the same batch must refer to."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass)) FROM generate_series(1, %s)",
            [model._meta.db_table, count],
        )
        return [row[0] for row in cursor.fetchall()]


def insert(objects: Sequence[models.Model]) -> None:
    """Insert objects of one model. Either all have their primary key set, or none has."""
    if not objects:
        return
    meta = objects[0]._meta
    names = [
        field.attname
        for field in meta.concrete_fields
        if not field.generated and not (field.primary_key and objects[0].pk is None)
    ]
    columns = ", ".join(f'"{name}"' for name in names)
    _execute(f"INSERT INTO {meta.db_table} ({columns}) SELECT {columns} FROM {{rows}}", objects, names)


def update(objects: Sequence[models.Model], fields: Iterable[str]) -> None:
    """Write the named fields of objects of one model."""
    if not objects:
        return
    meta = objects[0]._meta
    key = meta.pk.attname
    columns = {field.name: field.attname for field in meta.concrete_fields}
    names = [columns.get(name, name) for name in fields]
    assignments = ", ".join(f'"{name}" = new."{name}"' for name in names)
    # The planner cannot see into the JSON; the list of keys keeps it on the index.
    statement = (
        f"UPDATE {meta.db_table} old SET {assignments} FROM {{rows}} new "
        f"WHERE old.{key} = new.{key} AND old.{key} = ANY(%s)"
    )
    for start in range(0, len(objects), _UPDATE_ROWS):
        part = objects[start : start + _UPDATE_ROWS]
        _execute(statement, part, [key, *names], [item.pk for item in part])


def _execute(statement: str, objects: Sequence[models.Model], names: list[str], *parameters: object) -> None:
    rows = orjson.dumps([{name: item.__dict__[name] for name in names} for item in objects]).decode()
    source = f"json_populate_recordset(NULL::{objects[0]._meta.db_table}, %s)"
    with connection.cursor() as cursor:
        cursor.execute(statement.format(rows=source), [rows, *parameters])  # type: ignore[list-item]
    for item in objects:
        item._state.adding = False
