"""Reading the library for a backup while it is in use: every table as of one moment, and the files that they name."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from typing import Any

import psycopg
from django.db import connection
from psycopg.sql import SQL, Composable, Identifier

from library.machine.storage import FileArchived
from library.models import DocumentChange, Fault, Hold, InstalledEncoder, LoginAttempt, Submission, TextVector
from library.services.backups import archive
from library.services.base import locks
from library.services.files import stored_files

# These matter for minutes only, or can be made again.
_LEFT_OUT = [
    model._meta.db_table for model in (DocumentChange, Hold, LoginAttempt, Submission, InstalledEncoder, TextVector)
]
_NO_TIMEOUTS = "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0"
_COLUMNS = """
    SELECT table_name::text, array_agg(column_name::text ORDER BY ordinal_position) FROM information_schema.columns
    WHERE table_schema = current_schema() AND is_generated = 'NEVER' GROUP BY 1 ORDER BY 1
"""
# One process reads a table in order, and no statement here is worth compiling.
_PLAINLY = "SET max_parallel_workers_per_gather = 0; SET jit = off"

# Keeps the bytes that it is given, and returns their SHA-256.
Keep = Callable[[Iterable[bytes]], str]


class Source:
    def __init__(self, database: psycopg.Connection[Any], manifest: archive.Manifest) -> None:
        self.database, self._manifest = database, manifest

    @contextmanager
    def moment(self) -> Iterator[dict[str, str]]:
        """The transaction in which tables are read. It fills in the manifest, and yields each needed file's SHA-256."""
        database, manifest = self.database, self._manifest
        with database.transaction():
            manifest.columns = {
                table: columns
                for table, columns in database.execute(_COLUMNS)
                if archive.TABLE.fullmatch(table) and table not in _LEFT_OUT
            }
            # A migration waits until the tables are copied.
            database.execute(SQL("LOCK {} IN ACCESS SHARE MODE").format(_listed(manifest.columns)))
            applied = database.execute("SELECT name FROM django_migrations WHERE app = 'library' ORDER BY id")
            manifest.migrations = [name for (name,) in applied]
            [(manifest.documents,)] = database.execute("SELECT count(*) FROM library_document")
            for table in (table for table, columns in manifest.columns.items() if "id" in columns):
                [(last,)] = database.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [table])
                manifest.last_ids |= {table: last} if last else {}
            yield dict(
                row for query in stored_files.needed() for row in database.execute(*query.query.sql_with_params())
            )

    def copy_rows(self, table: str, keep: Keep, chosen: Composable | None = None) -> str:
        selection = SQL("WHERE {} ORDER BY ctid").format(chosen) if chosen else SQL("")
        statement = SQL("COPY (SELECT {} FROM {} {}) TO STDOUT").format(
            _listed(self._manifest.columns[table]), Identifier(table), selection
        )
        # A COPY that is left half read keeps the connection locked, and the rollback would wait for ever.
        with closing(self._blocks(statement)) as blocks:
            return keep(blocks)

    def copy_file(self, name: str, sha256: str, keep: Keep) -> None:
        """A faulty file does not stop a backup: it is noted, and what can be read of it is kept."""
        chunks = stored_files.chunks(name)
        try:
            first = next(chunks, b"")
        except FileNotFoundError:
            self._manifest.faulty[name] = Fault.MISSING
        except FileArchived:
            self._manifest.faulty[name] = Fault.ARCHIVED
        else:
            self._manifest.sha256[name] = keep(chain([first], chunks))
            if self._manifest.sha256[name] != sha256:
                self._manifest.faulty[name] = Fault.DAMAGED

    def _blocks(self, statement: Any) -> Generator[bytes, None, None]:
        block = bytearray()
        with self.database.cursor().copy(statement) as copy:
            for row in copy:
                block += row
                if len(block) >= archive.CHUNK:
                    yield bytes(block)
                    block.clear()
        yield bytes(block)


@contextmanager
def opened(manifest: archive.Manifest) -> Iterator[Source]:
    """Read the library on a second, read-only connection, which leaves Django's free to record progress."""
    from library.services.search import search_segments  # numpy, which most commands do without

    search_segments.drop_purged()  # a worker would do it within seconds, but a backup keeps what it finds
    parameters: dict[str, Any] = {**connection.get_connection_params(), "application_name": locks.BACKUP_APPLICATION}
    with psycopg.connect(**parameters) as database:
        database.autocommit, database.read_only = True, True
        database.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        database.execute(f"SET DateStyle = ISO; SET extra_float_digits = 3; {_NO_TIMEOUTS}; {_PLAINLY}")
        # Before the transaction begins, so that no file that its rows name can be removed.
        locks.share_until_closed(locks.Lock.FILES, database)
        yield Source(database, manifest)


def _listed(names: Iterable[str]) -> Composable:
    return SQL(", ").join(map(Identifier, names))
