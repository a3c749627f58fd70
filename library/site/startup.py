"""From nothing to a library that is ready for use: the data folder, Django, the database, its schema."""

import atexit
import functools
import gc
import os
import sys
import tempfile

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor

from library.formats.limits import limits
from library.machine import broker, home
from library.site.postgres import EmbeddedPostgres

_MIGRATION_LOCK = 0x636C6173736D6B  # any number that no other program uses as an advisory lock
_LONGEST_UPGRADE = "15min"


def start() -> None:
    """All that a script needs before it calls the services. The database is released at exit."""
    set_up_django()
    open_library()


def set_up_django() -> None:
    # By default Python looks for garbage after 700 new objects. A batch makes far more, which then seem long-lived
    # and set off pass after pass over everything, a tree of 100,000 topics included.
    gc.set_threshold(50_000)
    os.environ["DJANGO_SETTINGS_MODULE"] = "library.site.settings"
    django.setup()


@functools.cache
def embedded_database() -> EmbeddedPostgres | None:
    return EmbeddedPostgres(settings.DATA_DIR) if settings.EMBEDDED_DATABASE else None


def open_library() -> None:
    try:
        limits()
    except ValueError as mistyped:
        raise home.StartError(str(mistyped)) from None
    home.prepare(settings.DATA_DIR)
    settings.SECRET_KEY = os.environ.get("CLASSMARK_SECRET_KEY") or home.read_secret_key(settings.DATA_DIR)
    # The system's temporary folder is often small, or held in memory, and is shared with other users.
    tempfile.tempdir = str(settings.SCRATCH_DIR)
    atexit.register(close_library)
    if embedded := embedded_database():
        embedded.open()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        remedy = "" if embedded else "\nCheck DATABASE_URL, and that the server is running."
        raise home.StartError(f"Cannot connect to the database: {str(error).strip()}{remedy}") from error
    if not embedded:
        _check_store()
    _migrate()


def close_library() -> None:
    broker.disconnect()
    connections.close_all()
    if embedded := embedded_database():
        embedded.close()


def _check_store() -> None:
    """A process with a store of its own would keep originals where no other process can find them."""
    from library.services.base import health

    if not health.check().one_store:
        raise home.StartError(
            "This database's workers keep their files in another place than this process would. Give every "
            "process the same CLASSMARK_S3_ settings, or one shared folder as CLASSMARK_HOME."
        )


def _migrate() -> None:
    """Bring the schema up to date, one process at a time on however many machines."""
    with connection.cursor() as cursor:
        cursor.execute("SHOW server_encoding")
        if (encoding := cursor.fetchone()[0]) != "UTF8":
            raise home.StartError(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")
    try:
        # Nearly always there is nothing to do, and then no lock is taken that a paused command could keep.
        if _lacks_migrations() or not broker.is_installed():
            _wait_for_other_upgrades()
            if _lacks_migrations():
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
                _renew_search_index()
            broker.install()
    finally:
        connection.close()  # which releases the lock


def _renew_search_index() -> None:
    from library.services.search import search_index

    search_index.renew_after_upgrade()


def _lacks_migrations() -> bool:
    executor = MigrationExecutor(connection)
    known = executor.loader.disk_migrations
    if any(key[0] == "library" and key not in known for key in executor.loader.applied_migrations):
        raise home.StartError(
            "The database was written by a newer Classmark. Nothing was changed. Upgrade Classmark to open it."
        )
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _wait_for_other_upgrades() -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [_MIGRATION_LOCK])
        if not cursor.fetchone()[0]:
            print("Waiting for another process to bring the database up to date.", file=sys.stderr)
            cursor.execute("SELECT set_config('lock_timeout', %s, true)", [_LONGEST_UPGRADE])
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
