"""Whether the library is working: its database, its workers, its schedule, its disk and its store of files.

A running worker keeps one named connection open, and speaks on it now and then. PostgreSQL's own list of
connections is then the list of workers: a killed one leaves it at once, and nothing is written to disk.
"""

import hashlib
import shutil
import socket
import time
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.conf import settings
from django.db import Error, connection
from django.utils.translation import gettext as _

from library.machine import home
from library.machine.broker import Queue
from library.machine.storage import store

SCHEDULE = "schedule"
ROLES = (*(queue.value for queue in Queue), SCHEDULE)
SECONDS_BETWEEN_BEATS = 15
# Generous, because one long computation can keep a worker's other threads from running.
SILENT_SECONDS = 60
MIN_FREE_BYTES = 32 * 2**20

_PREFIX = "classmark heartbeat "
_BEATING = """
    SELECT application_name FROM pg_stat_activity
    WHERE datname = current_database() AND starts_with(application_name, %s)
      AND state_change > now() - make_interval(secs => %s)
"""


@dataclass(frozen=True)
class Heartbeat:
    role: str
    machine: str
    store: str


@dataclass(frozen=True)
class Health:
    database: bool
    workers: dict[str, int]  # how many are running, for each queue
    schedule: bool
    disk: bool  # the data folder has room
    one_store: bool  # every process keeps originals and models in the same place

    @property
    def running(self) -> bool:
        return self.database and self.schedule and all(self.workers.values())

    @cached_property
    def storage_trouble(self) -> str:
        """Why the store of files cannot be used. Checked only on demand, as it takes a request to the S3 server."""
        return str(store.trouble() or "")

    @property
    def ok(self) -> bool:
        return self.running and self.disk and self.one_store and not self.storage_trouble

    @property
    def problems(self) -> list[str]:
        """What is wrong, in sentences for the dashboard."""
        found = [] if self.disk else [_("The disk is full. Nothing can be added until there is room.")]
        if self.storage_trouble:
            found.append(self.storage_trouble)
        if not self.database:
            return [*found, _("The database cannot be reached.")]
        if idle := [queue for queue, count in self.workers.items() if not count]:
            found.append(_("No worker is running for: %(queues)s.") % {"queues": ", ".join(idle)})
        if not self.schedule:
            found.append(_("The schedule is not running."))
        if not self.one_store:
            found.append(_("Some workers keep their files in another place than this process does."))
        return found


def has_room() -> bool:
    return shutil.disk_usage(settings.DATA_DIR).free >= MIN_FREE_BYTES


def this_machine() -> str:
    return _digest(socket.gethostname())


def this_store() -> str:
    """An id of this process's store of files. For a folder it comes from the key, as paths differ by machine."""
    options = settings.STORAGES["default"].get("OPTIONS", {})
    if "bucket_name" in options:
        return _digest(f"{options['bucket_name']}/{options.get('location', '')}")
    return _digest(home.read_secret_key(settings.DATA_DIR) or "")


def heartbeats() -> list[Heartbeat]:
    with connection.cursor() as cursor:
        cursor.execute(_BEATING, [_PREFIX, SILENT_SECONDS])
        return [Heartbeat(*name.removeprefix(_PREFIX).split()) for (name,) in cursor.fetchall()]


def runs_only_elsewhere(role: str) -> bool:
    machines = {beat.machine for beat in heartbeats() if beat.role == role}
    return bool(machines) and this_machine() not in machines


def beat(role: str) -> None:
    """Say that a queue's worker, or the schedule, is alive. Call it from a thread that does nothing else."""
    try:
        name = f"{_PREFIX}{role} {this_machine()} {this_store()}"
        with connection.cursor() as cursor:
            cursor.execute("SELECT set_config('application_name', %s, false)", [name])
    except (Error, OSError):
        connection.close()


def check(patience: float = 0) -> Health:
    """The present state. `patience` is how many seconds to allow a worker that is just being replaced."""
    give_up = time.monotonic() + patience
    health = _look()
    while health.database and not health.running and time.monotonic() < give_up:
        time.sleep(0.1)
        health = _look()
    return health


def _look() -> Health:
    try:
        beats, database = heartbeats(), True
    except Error:
        connection.close()
        beats, database = [], False
    roles = Counter(beat.role for beat in beats)
    return Health(
        database=database,
        workers={queue.value: roles[queue] for queue in Queue},
        schedule=roles[SCHEDULE] > 0,
        disk=has_room(),
        one_store={beat.store for beat in beats} <= {this_store()},
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]  # a connection's name has room for 63 characters
