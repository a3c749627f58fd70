"""Writing a backup while the library is in use: every table as of one moment, and the files that they refer to."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from psycopg.sql import SQL, Identifier

from library.formats.records.fields import storable
from library.models import Action, Backup, Fault, Hold, LoginAttempt
from library.services import audit, locks, stored_files
from library.services.backups import archive, earlier
from library.services.errors import LibraryError
from library.services.jobs import Watcher
from library.site import durable
from library.site.release import release

APPLICATION = "classmark backup"
# These matter for minutes only.
_LEFT_OUT = [model._meta.db_table for model in (Hold, LoginAttempt)]
_COLUMNS = """
    SELECT table_name::text, array_agg(column_name::text ORDER BY ordinal_position) FROM information_schema.columns
    WHERE table_schema = current_schema() AND is_generated = 'NEVER' GROUP BY 1 ORDER BY 1
"""
Database = psycopg.Connection[Any]


def back_up(path: Path, progress: Watcher = lambda share, step: None, *, rotated: bool = False) -> Backup:
    """An earlier file of that name is replaced only by a whole new one. A faulty stored file does not stop it."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise LibraryError(_("%(file)s is a folder or a device. Name a file, such as library.zip.") % {"file": path})
    manifest = archive.Manifest(timezone.now().isoformat(), release())
    try:
        earlier.remove_unfinished(path.parent)
        with _own_connection() as database, durable.writing(path, path.parent, earlier.UNFINISHED_PREFIX) as file:
            # Before the snapshot, so that no file that it names can be removed.
            locks.share_until_closed(locks.Lock.FILES, database)
            with archive.writing(file, manifest) as writer:
                files = _write_tables(database, writer, progress)
                for done, (name, sha256) in enumerate(files):
                    progress(0.5 + done / len(files) / 2, _("Copying the files"))
                    _write_file(writer, name, sha256)
            earlier.make_way(path, manifest)
    except OSError as error:
        message = _("The backup %(file)s could not be written: %(cause)s.")
        cause = f"{error.strerror or error}" + (f" ({error.filename})" if error.filename else "")
        raise LibraryError(message % {"file": path, "cause": cause}) from error
    with transaction.atomic():
        audit.record(Action.BACKUP, path)
        return Backup.objects.create(
            path=storable(str(path)),
            size=path.stat().st_size,
            documents=manifest.documents,
            faulty=len(manifest.faulty),
            rotated=rotated,
        )


def _own_connection() -> Database:
    """The snapshot cannot be written to, so progress needs the usual connection for itself."""
    parameters: dict[str, Any] = {**connection.get_connection_params(), "application_name": APPLICATION}
    database = psycopg.connect(**parameters)
    database.autocommit, database.read_only = True, True
    database.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
    database.execute("SET DateStyle = ISO; SET extra_float_digits = 3; SET statement_timeout = 0")
    return database


def _write_tables(database: Database, writer: archive.Writer, progress: Watcher) -> list[tuple[str, str]]:
    """Returns the name and SHA-256 of each file that the snapshot needs."""
    manifest = writer.manifest
    with database.transaction():
        manifest.columns = {
            table: columns
            for table, columns in database.execute(_COLUMNS)
            if archive.TABLE.fullmatch(table) and table not in _LEFT_OUT
        }
        # A migration waits until the tables are copied.
        database.execute(SQL("LOCK {} IN ACCESS SHARE MODE").format(SQL(", ").join(map(Identifier, manifest.columns))))
        applied = database.execute("SELECT name FROM django_migrations WHERE app = 'library' ORDER BY id")
        manifest.migrations = [name for (name,) in applied]
        [(manifest.documents,)] = database.execute("SELECT count(*) FROM library_document")
        for done, (table, columns) in enumerate(manifest.columns.items()):
            progress(done / len(manifest.columns) / 2, _("Copying the database"))
            # A COPY that is left half read keeps the connection locked, and the rollback would wait for ever.
            with closing(_rows(database, table, columns)) as rows:
                writer.add(f"tables/{table}", rows)
            if "id" in columns:
                [(last,)] = database.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [table])
                manifest.last_ids |= {table: last} if last else {}
        return [row for query in stored_files.needed() for row in database.execute(*query.query.sql_with_params())]


def _rows(database: Database, table: str, columns: list[str]) -> Generator[bytes, None, None]:
    statement = SQL("COPY {} ({}) TO STDOUT").format(Identifier(table), SQL(", ").join(map(Identifier, columns)))
    block = bytearray()
    with database.cursor().copy(statement) as copy:
        for row in copy:
            block += row
            if len(block) >= archive.CHUNK:
                yield bytes(block)
                block.clear()
    yield bytes(block)


def _write_file(writer: archive.Writer, name: str, sha256: str) -> None:
    if not default_storage.exists(name):
        writer.manifest.faulty[name] = Fault.MISSING
    elif writer.add(name, stored_files.chunks(name)) != sha256:
        writer.manifest.faulty[name] = Fault.DAMAGED
