"""Which version of each row a table holds now. It is found without reading any row's values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import psycopg
from numpy.typing import NDArray
from psycopg.sql import SQL, Composable, Composed, Identifier

Numbers = NDArray[np.int64]

_PLACE = """
    SELECT system_identifier, pg_relation_filepath(oid), pg_table_size(oid),
           ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = oid AND attnum > 0 ORDER BY attnum),
           pg_relation_size(oid) / current_setting('block_size')::int
    FROM pg_control_system(), pg_class WHERE oid = %s::regclass
"""
_VERSIONS = """
    SELECT string_agg(tidsend(ctid), ''), string_agg(xidsend(xmin), '') FROM {}
    WHERE ctid >= {} AND ctid < {}
"""
_BLOCKS_AT_ONCE = 2**14
_ADDRESS = np.dtype([("block", ">u4"), ("item", ">u2")])
_ITEM_BITS = 16
_DOCUMENTS = "library_document"


@dataclass(frozen=True)
class RowVersions:
    """A row's place is its position in these arrays, which are in the order of the addresses."""

    table: str
    origin: str  # addresses can be compared only while this stays the same
    size: int  # of the table, in bytes
    addresses: Numbers
    writers: Numbers

    @classmethod
    def read(cls, database: psycopg.Connection[Any], table: str, migrations: list[str]) -> "RowVersions":
        [(server, file, size, columns, blocks)] = database.execute(_PLACE, [table])
        addresses, writers = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for first in range(0, blocks, _BLOCKS_AT_ONCE):
            bounds = [f"({block},0)" for block in (first, first + _BLOCKS_AT_ONCE)]
            statement = SQL(_VERSIONS).format(Identifier(table), *bounds)
            [(packed, transactions)] = _binary(database, statement)
            found = np.frombuffer(packed or b"", _ADDRESS)
            numbers = found["block"].astype(np.int64) << _ITEM_BITS | found["item"]
            order = numbers.argsort(kind="stable")
            addresses.append(numbers[order])
            writers.append(np.frombuffer(transactions or b"", ">u4")[order].astype(np.int64))
        # A restored library may repeat another's addresses and transactions, so the server is named too.
        origin = repr((server, file, columns, migrations))  # Django's own migrations may add a column
        return cls(table, origin, size, np.concatenate(addresses), np.concatenate(writers))

    def places_of(self, addresses: Numbers, writers: Numbers) -> Numbers:
        """-1 for a version that the table no longer holds."""
        if not len(self.addresses):
            return np.full(len(addresses), -1)
        places = np.searchsorted(self.addresses, addresses).clip(max=len(self.addresses) - 1)
        return np.where((self.addresses[places] == addresses) & (self.writers[places] == writers), places, -1)

    def condition(self, places: Numbers) -> Composable:
        """Chooses the rows at these places, which are in rising order."""
        if places[-1] - places[0] + 1 == len(places):
            return SQL("ctid BETWEEN {} AND {}").format(*_written(self.addresses[places[[0, -1]]]))
        listed = '","'.join(_written(self.addresses[places]))
        return SQL("ctid = ANY({}::tid[])").format(f'{{"{listed}"}}')

    def documents_of(self, database: psycopg.Connection[Any], places: Numbers, columns: list[str]) -> Numbers:
        """The document that each of the rows belongs to, or 0."""
        column = "id" if self.table == _DOCUMENTS else "document_id"
        if column not in columns:
            return np.zeros(len(places), np.int64)
        chosen = SQL("FROM {} WHERE {} ORDER BY ctid").format(Identifier(self.table), self.condition(places))
        return _numbers(database, SQL("SELECT coalesce({}, 0) {}").format(Identifier(column), chosen))


def document_ids(database: psycopg.Connection[Any]) -> Numbers:
    return np.sort(_numbers(database, SQL("SELECT id FROM {}").format(Identifier(_DOCUMENTS))))


def _numbers(database: psycopg.Connection[Any], select: Composable) -> Numbers:
    statement = SQL("SELECT string_agg(int8send(number), '') FROM ({}) chosen (number)").format(select)
    [(packed,)] = _binary(database, statement)
    return np.frombuffer(packed or b"", ">i8").astype(np.int64)


def _binary(database: psycopg.Connection[Any], statement: Composed) -> list[tuple[Any, ...]]:
    """The connection's own kind of cursor would fetch bytes as hex."""
    return psycopg.Cursor(database).execute(statement, prepare=False, binary=True).fetchall()


def _written(addresses: Numbers) -> list[str]:
    return [f"({address >> _ITEM_BITS},{address % 2**_ITEM_BITS})" for address in addresses.tolist()]
