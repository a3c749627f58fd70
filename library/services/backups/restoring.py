"""Restoring a backup into an empty library.

The tables are built as they were at the time, filled, and then migrated, all in one transaction. So a restore that
fails or is killed leaves the library empty, and can be run again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, OperationalError, ProgrammingError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F
from django.utils.translation import gettext as _
from psycopg.sql import SQL, Identifier

from library.models import UNFINISHED, Action, Document, Fault, Import, Job, JobStatus, Topic, TrainedModel, Work
from library.services.backups import archive
from library.services.base import audit, locks
from library.services.base.errors import LibraryError
from library.services.base.jobs import Watcher
from library.services.documents import publications
from library.services.search import search_index

_TRIES_TO_LOCK = 60
_MISFITS = (DataError, IntegrityError, ProgrammingError)
_ROUTINES = """
    SELECT oid::regprocedure::text FROM pg_proc
    WHERE pronamespace = current_schema()::regnamespace AND starts_with(proname, 'library_')
"""
# For each foreign key, plain index and trigger, the statements that take it away and that bring it back.
_ROW_BY_ROW = """
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
           format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%(tables)s::regclass[])
    UNION ALL
    SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM pg_index WHERE NOT (indisunique OR indisexclusion) AND indrelid = ANY(%(tables)s::regclass[])
    UNION ALL
    SELECT format('DROP TRIGGER %%I ON %%s', tgname, tgrelid::regclass), pg_get_triggerdef(oid)
    FROM pg_trigger WHERE NOT tgisinternal AND tgrelid = ANY(%(tables)s::regclass[])
"""


def restore(
    path: Path, progress: Watcher = lambda share, step: None, *, skip_damaged: bool = False
) -> archive.Manifest:
    _refuse_if_in_use()
    with archive.reading(path) as backup:
        check(backup, lambda share, step: progress(share / 4, step), skip_damaged=skip_damaged)
        with transaction.atomic():
            locks.share(locks.Lock.FILES)
            _lock_tables()
            _refuse_if_in_use()
            _drop_tables()
            _migrate(backup.manifest.migrations)
            _fill_tables(backup, progress)
            _migrate()
            _store_files(backup, progress)
            _take_over_work()
            publications.stamp_all()  # harvesters may hold later versions
            audit.record(Action.RESTORE_BACKUP, path.name, made=backup.manifest.created_at)
    search_index.renew_after_upgrade()
    return backup.manifest


def check(backup: archive.Reader, progress: Watcher, *, skip_damaged: bool = False) -> None:
    """Read all of it, and raise unless it is whole and this version can restore it.

    With `skip_damaged`, a damaged original or model is noted in the manifest as missing instead.
    """
    known = {name for app, name in MigrationExecutor(None).loader.disk_migrations if app == "library"}
    if not known.issuperset(backup.manifest.migrations):
        raise archive.too_new(backup.path)
    members = backup.manifest.members
    for done, name in enumerate(members):
        progress(done / len(members), _("Checking the backup"))
        try:
            for _chunk in backup.chunks(name):
                pass
        except LibraryError as damage:
            if name.startswith("tables/"):
                raise
            if not skip_damaged:
                raise LibraryError(f"{damage} {_('With --skip-damaged, all the rest is restored.')}") from None
            del backup.manifest.sha256[name]
            backup.manifest.faulty[name] = Fault.MISSING


def _refuse_if_in_use() -> None:
    # The one account that a new library makes for itself does not count.
    if User.objects.count() > 1 or any(model.objects.exists() for model in (Document, Topic, Import, TrainedModel)):
        raise LibraryError(
            _(
                "This library is in use: it holds documents, topics or accounts. Nothing was changed. "
                "Set CLASSMARK_HOME to a new folder and, if you use DATABASE_URL, name an empty database."
            )
        )


def _tables() -> list[str]:
    return [name for name in connection.introspection.table_names() if archive.TABLE.fullmatch(name)]


def _lock_tables() -> None:
    """Lock every table against a running service. On a conflict, release all and try again, to avoid a deadlock."""
    for tries_left in reversed(range(_TRIES_TO_LOCK)):
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute(f"SET LOCAL lock_timeout = 300; LOCK {', '.join(_tables())}")
                cursor.execute("SET LOCAL lock_timeout = '30s'; SET LOCAL statement_timeout = 0")
                return
        except OperationalError as error:
            busy = isinstance(error.__cause__, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected)
            if not (busy and tries_left):
                raise


def _drop_tables() -> None:
    Session.objects.all().delete()
    with connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE {', '.join(name for name in _tables() if name != 'auth_user')} CASCADE")
        cursor.execute("TRUNCATE auth_user CASCADE")
        cursor.execute("DELETE FROM django_migrations WHERE app = 'library'")
        cursor.execute(_ROUTINES)
        for (routine,) in cursor.fetchall():
            cursor.execute(f"DROP ROUTINE {routine}")


def _migrate(names: list[str] | None = None) -> None:
    """Apply these migrations of the library's, or all of them."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    targets = [("library", name) for name in names] if names else graph.leaf_nodes("library")
    executor.migrate(targets)


def _fill_tables(backup: archive.Reader, progress: Watcher) -> None:
    manifest, part = backup.manifest, "tables"
    try:
        with connection.cursor() as cursor, connection.wrap_database_errors:
            cursor.execute(f"TRUNCATE {', '.join(_tables())} CASCADE")  # a migration may have put rows in
            with _bare_tables():
                for done, (table, columns) in enumerate(manifest.columns.items()):
                    progress(0.25 + done / len(manifest.columns) / 2, _("Restoring the database"))
                    part, names = f"tables/{table}", SQL(", ").join(map(Identifier, columns))
                    with cursor.copy(SQL("COPY {} ({}) FROM STDIN").format(Identifier(table), names)) as copy:
                        for chunk in backup.chunks(part):
                            copy.write(chunk)
                part = "tables"
            for table, last in manifest.last_ids.items():
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
            cursor.execute(f"ANALYZE {', '.join(_tables())}")
    except _MISFITS:
        raise archive.damaged(backup.path, part) from None


@contextmanager
def _bare_tables() -> Iterator[None]:
    """What triggers wrote is in the backup already. Indexes and foreign keys are quicker done once, at the end."""
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL maintenance_work_mem = '256MB'")
        cursor.execute(_ROW_BY_ROW, {"tables": _tables()})
        statements = cursor.fetchall()
        for drop, _make in statements:
            cursor.execute(drop)
        yield
        for _drop, make in statements:
            cursor.execute(make)


def _store_files(backup: archive.Reader, progress: Watcher) -> None:
    names = backup.manifest.files
    for done, name in enumerate(names):
        progress(0.75 + done / len(names) / 4, _("Restoring the files"))
        # A store that outlived its database may have a better copy than the damaged one.
        if not (name in backup.manifest.faulty and default_storage.exists(name)):
            with backup.open(name) as stream:
                default_storage.save(name, File(stream))


def _take_over_work() -> None:
    """Let workers resume what was running when the backup was made, and cancel the backup's own job."""
    unfinished = Job.objects.filter(status__in=UNFINISHED)
    unfinished.filter(kind="backup").update(
        status=JobStatus.CANCELLED, finished_at=F("started_at"), step="", lease=None, lease_until=None
    )
    unfinished.update(lease=None, lease_until=None)
    Work.objects.exclude(lease=None).update(lease=None, lease_until=None)
