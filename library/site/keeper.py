"""The process that keeps the embedded PostgreSQL running for exactly as long as somebody uses it.

Users hold a shared lock on `users.lock`, and the keeper waits for that lock. So the server stops after its
last user even if that user was killed, and a server that dies is started again whichever command needs it.
"""

import contextlib
import math
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any, BinaryIO

from library.machine import file_locks

KEEPER_LOCK = "keeper.lock"
USERS_LOCK = "users.lock"
SERVER_LOCK = "server.lock"
CLUSTER = "data"
SOCKET_LOCK = ".s.PGSQL.5432.lock"
FAST_SHUTDOWN = signal.SIGINT


def as_user(uid: int) -> dict[str, Any]:
    """Arguments for `subprocess` that run a program as `uid`."""
    return {} if uid == os.geteuid() else {"user": uid, "group": uid, "extra_groups": []}


def keep(folder: Path, sockets: Path, command: list[str]) -> None:
    unused = threading.Event()
    stirred = threading.Event()  # the last user has gone, or the server has
    held: list[BinaryIO] = []

    def wait_for_last_user() -> None:
        # Held until the keeper exits, so that new users wait for the server to have stopped.
        held.append(file_locks.acquire(folder / USERS_LOCK, seconds=math.inf))
        unused.set()
        stirred.set()

    def wait_for_end(server: subprocess.Popen[bytes]) -> None:
        server.wait()
        stirred.set()

    threading.Thread(target=wait_for_last_user, daemon=True).start()
    _stop_abandoned_server(folder)
    while not unused.is_set():
        server = _start_server(folder, sockets, command)
        (waiting := threading.Thread(target=wait_for_end, args=[server])).start()
        stirred.wait()
        server.send_signal(FAST_SHUTDOWN)
        waiting.join()
        stirred.clear()
        unused.wait(0.5)
    if sockets.parent != folder:
        with contextlib.suppress(OSError):
            sockets.rmdir()
    os.close(sys.stdin.fileno())  # the keeper's lock, which must be free before the users' lock is


def _start_server(folder: Path, sockets: Path, command: list[str]) -> subprocess.Popen[bytes]:
    # Every server process inherits this lock. Once it is ours none is left, so the pid files are stale for
    # certain; PostgreSQL's own test is fooled when another process has been given the same id.
    with file_locks.acquire(folder / SERVER_LOCK, seconds=math.inf) as lock:
        (folder / CLUSTER / "postmaster.pid").unlink(missing_ok=True)
        (sockets / SOCKET_LOCK).unlink(missing_ok=True)
        owner = (folder / CLUSTER).stat().st_uid
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[lock.fileno()], **as_user(owner))


def _stop_abandoned_server(folder: Path) -> None:
    """Stop the server of a keeper that was killed."""
    if file_locks.is_held(folder / SERVER_LOCK):
        with contextlib.suppress(OSError, ValueError, IndexError):
            os.kill(int((folder / CLUSTER / "postmaster.pid").read_text().split()[0]), FAST_SHUTDOWN)


if __name__ == "__main__":
    # A service manager signals every process at once. The users stop first, and then we do.
    signal.signal(signal.SIGTERM, lambda *_: None)
    keep(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
