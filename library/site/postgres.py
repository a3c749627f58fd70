"""The embedded PostgreSQL: made on first use, started on demand, stopped after its last user."""

import contextlib
import hashlib
import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path
from typing import BinaryIO

import psycopg

from library.machine import durable, file_locks
from library.machine.home import StartError
from library.site import binaries, keeper

USER = "classmark"
DATABASE = "postgres"

# Root's server runs under an id that belongs to no account and lies in no range that systems hand out, so
# no other program shares its rights. initdb insists on an account, and borrows `nobody` for a second.
_UNPRIVILEGED_UID = 60917
_NOBODY = 65534

CLUSTER_OPTIONS = [f"--username={USER}", "--auth=trust", "--locale=C.UTF-8", "--encoding=UTF8"]
SERVER_SETTINGS = {
    "listen_addresses": "",  # no TCP: the only way in is the socket, in a private folder
    "max_connections": "300",  # a worker holds up to six
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "128MB",
    "max_wal_size": "2GB",
    "random_page_cost": "1.1",
    "io_method": "sync",  # saves PostgreSQL's three processes for input and output
    "log_checkpoints": "off",
    # Statements and error details quote documents, and must stay out of the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}
_MAX_LOG_BYTES = 10_000_000
_FAILED_START_SECONDS = 30


class EmbeddedPostgres:
    def __init__(self, home: Path) -> None:
        self.folder = home / "postgres"
        self.cluster = self.folder / keeper.CLUSTER
        self.log = self.folder / "server.log"
        self.sockets = self.folder / "sockets"
        # A socket's path has room for about 100 bytes, and libpq reads a comma in it as a list.
        if not re.fullmatch(r"[\w/.-]{1,85}", str(self.sockets), re.ASCII):
            self.sockets = Path(f"/tmp/classmark-{hashlib.sha256(bytes(home)).hexdigest()[:16]}")
        self._uid = os.geteuid() or _UNPRIVILEGED_UID
        self._use: BinaryIO | None = None
        self._keeper: subprocess.Popen[bytes] | None = None

    def connection_settings(self) -> dict[str, str]:
        return {"HOST": str(self.sockets), "PORT": "5432", "USER": USER, "NAME": DATABASE}

    @property
    def address(self) -> str:
        """The server's address, as psycopg takes it."""
        return psycopg.conninfo.make_conninfo(host=str(self.sockets), port=5432, user=USER, dbname=DATABASE)

    def open(self) -> None:
        """Become one of the server's users, and return when it accepts connections."""
        self._check_usable()
        durable.make_folder(self.folder)
        self.folder.chmod(0o711)  # for root's server to pass through, also in a copy that lost this
        try:
            with self._control():
                self._use = self._use or file_locks.acquire(self.folder / keeper.USERS_LOCK, shared=True)
                self._ensure_keeper()
        except BlockingIOError as held:
            raise StartError(f"Cannot open the database in {self.folder}: {held.strerror}.") from None
        self._wait_until_ready()

    def revive(self) -> None:
        """Replace the keeper if it was killed. Cheap enough to call every second, and never waits."""
        with contextlib.suppress(BlockingIOError), self._control(seconds=0):
            self._ensure_keeper()

    def shorten_log(self) -> None:
        """Set a long log aside, in place of the one before. It is copied, since a running server keeps it open."""
        with contextlib.suppress(OSError):
            if self.log.stat().st_size > _MAX_LOG_BYTES:
                shutil.copy(self.log, self.log.with_suffix(".old"))
                os.truncate(self.log, 0)

    def close(self) -> None:
        """Stop being a user. The last user returns only when the server has stopped."""
        if self._use is None or not self.folder.exists():
            return
        users = self.folder / keeper.USERS_LOCK
        use, self._use = self._use, None
        with use, contextlib.suppress(BlockingIOError), self._control():
            use.close()
            # Free, or already taken by the keeper: either way no user is left.
            if not file_locks.is_held(users) or file_locks.is_held(users, exclusively=True):
                file_locks.acquire(self.folder / keeper.KEEPER_LOCK).close()
                if self._keeper:
                    self._keeper.wait()

    def _control(self, seconds: float = file_locks.USUAL_SECONDS) -> BinaryIO:
        return file_locks.acquire(self.folder / "control.lock", seconds=seconds)

    def _check_usable(self) -> None:
        home = self.folder.parent
        if self.folder.exists() and (owner := self.folder.stat().st_uid) != os.geteuid():
            raise StartError(
                f"The library in {home} belongs to another user (id {owner}). Run Classmark as that user, or "
                f"stop it and take the folder over with: chown -R {os.geteuid()} {shlex.quote(str(home))}"
            )
        if os.geteuid() == 0:
            for folder in (*reversed(home.parents), home):
                if not folder.stat().st_mode & stat.S_IXOTH:
                    raise StartError(
                        f"PostgreSQL does not run as root, and no other user may enter {folder}. Set "
                        "CLASSMARK_HOME to a folder elsewhere, such as /var/lib/classmark, or let others "
                        f"pass through with: chmod o+x {shlex.quote(str(folder))}"
                    )
        recorded = self.cluster / "PG_VERSION"
        if recorded.exists() and (major := recorded.read_text().strip()) != binaries.MAJOR_VERSION:
            raise StartError(
                f"The database in {home} is PostgreSQL {major}, and this Classmark runs PostgreSQL "
                f"{binaries.MAJOR_VERSION}. Nothing was changed. Make a backup with the Classmark that wrote "
                "it, and restore that into a new data folder."
            )

    def _ensure_keeper(self) -> None:
        try:
            lock = file_locks.acquire(self.folder / keeper.KEEPER_LOCK, seconds=0)
        except BlockingIOError:
            return
        with lock:
            programs = binaries.server_programs(self.folder, self._uid)
            if not self.cluster.exists():
                self._create_cluster(programs)
            elif self.cluster.stat().st_uid != self._uid:  # the folder was copied here
                self._hand_over(self.cluster, self._uid)
            self._make_socket_folder()
            self.shorten_log()
            server: list[str | Path] = [programs / "postgres", "-D", self.cluster, "-k", self.sockets, "-p", "5432"]
            server += [f"--{name}={value}" for name, value in SERVER_SETTINGS.items()]
            with os.fdopen(os.open(self.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as log:
                self._keeper = subprocess.Popen(
                    [sys.executable, "-S", "-m", keeper.__name__, self.folder, self.sockets, *server],
                    stdin=lock,  # the keeper holds its lock from its first instant to its last
                    stdout=log,
                    stderr=log,
                    cwd="/",
                    env=_environment() | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONSAFEPATH": "1"},
                    start_new_session=True,  # so that Ctrl-C in one command does not stop the server under the others
                )

    def _create_cluster(self, programs: Path) -> None:
        # Built aside and renamed, so that an interrupted first start leaves no half-made database.
        for abandoned in self.folder.glob("new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        partial = self.folder / f"new-{os.getpid()}"
        partial.mkdir(0o700)
        builder = os.geteuid() or _NOBODY
        self._hand_over(partial, builder)
        done = subprocess.run(
            [programs / "initdb", "-D", partial, *CLUSTER_OPTIONS],
            capture_output=True,
            text=True,
            cwd="/",
            env=_environment(),
            **keeper.as_user(builder),
        )
        if done.returncode:
            raise StartError(f"The database could not be created in {self.folder}:\n{done.stderr.strip()}")
        self._hand_over(partial, self._uid)
        partial.rename(self.cluster)
        durable.sync_folder(self.folder)

    def _make_socket_folder(self) -> None:
        self.sockets.mkdir(0o700, exist_ok=True)
        found = self.sockets.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid not in (os.geteuid(), self._uid):
            raise StartError(f"{self.sockets} is needed for the database, but is somebody else's. Remove it.")
        self._hand_over(self.sockets, self._uid)

    @staticmethod
    def _hand_over(folder: Path, uid: int) -> None:
        folder.chmod(0o700)
        if uid != os.geteuid():
            for path in (*folder.rglob("*"), folder):
                os.chown(path, uid, uid, follow_symlinks=False)

    def _wait_until_ready(self) -> None:
        give_up = time.monotonic() + _FAILED_START_SECONDS
        while (state := psycopg.pq.PGconn.ping(self.address.encode())) != psycopg.pq.Ping.OK:
            # A server that answers "not yet" is recovering from a crash, which is worth a longer wait.
            if time.monotonic() > give_up + (600 if state == psycopg.pq.Ping.REJECT else 0):
                ending = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
                raise StartError(f"The database did not start. Is the disk full? {self.log} ends:\n{ending}")
            time.sleep(0.03)


def _environment() -> dict[str, str]:
    """This process's environment, without variables that were meant for some other PostgreSQL."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PG")} | {"LC_ALL": "C"}
