"""The library's processes. `serve` runs them all; on several machines, each runs some of them."""

import argparse
import contextlib
import logging
import shutil
import socket
import time
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import OutputWrapper

from library.machine import cores
from library.machine.broker import Queue
from library.machine.home import StartError
from library.services.accounts.first_account import USERNAME, give_first_password
from library.site import startup
from workers import schedule, web, worker
from workers.supervisor import Child, Supervisor

logger = logging.getLogger(__name__)

_SCRATCH_LIFETIME_SECONDS = 24 * 3600


def add_address_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s; 0 takes any free port")


def add_workers_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers",
        type=int,
        choices=range(1, 33),
        metavar="N",
        default=cores.usual_processes(),
        help="processes that file imported documents, and as many that find keywords (default: one a core, up to 4)",
    )


def web_server(listener: socket.socket) -> Child:
    return Child("web server", partial(web.run, listener), listener=listener)


def celery_workers(queues: Iterable[Queue], bulk_workers: int) -> list[Child]:
    return [
        Child(f"{queue} worker", partial(worker.run, queue))
        for queue in queues
        for _ in range(bulk_workers if queue in (Queue.FILING, Queue.KEYWORDS) else 1)
    ]


def the_schedule() -> Child:
    return Child("schedule", schedule.run)


def announce(out: OutputWrapper, listener: socket.socket) -> None:
    lines = [f"Classmark is running at {web.address(listener)}"]
    if password := give_first_password():
        lines += [
            "Sign in with this account. Its password is shown only this once:",
            f"  Username: {USERNAME}",
        ]
        lines += [f"  Password: {password}"]
    out.write("\n".join([*lines, f"The data folder is {settings.DATA_DIR}. Ctrl-C stops everything."]))
    out.flush()


def supervise(
    children: list[Child], meanwhile: Callable[[], object] = lambda: None, private: list[Any] | None = None
) -> None:
    for package in ("library", "workers"):
        logging.getLogger(package).setLevel(logging.INFO)
    if len(children) > 1:
        _load_what_is_shared()
    next_cleaning = 0.0

    def look_after() -> object:
        nonlocal next_cleaning
        if embedded := startup.embedded_database():
            try:
                embedded.revive()
            except (OSError, StartError) as error:
                logger.warning("The database cannot be started again: %s", error)
                time.sleep(2)
        if time.monotonic() >= next_cleaning:
            next_cleaning = time.monotonic() + 3600
            clean_scratch()
            if embedded:
                embedded.shorten_log()
        return meanwhile()

    Supervisor(children, private=private).run(look_after)


def _load_what_is_shared() -> None:
    """Before forking: NumPy, SciPy and the language identifier are then in memory once, and nobody waits."""
    from classifier.languages.detection import identifier

    for module in ("filing.filing_batches", "filing.after_filing", "search.matching"):
        import_module(f"library.services.{module}")
    identifier()


def clean_scratch() -> None:
    """Remove the temporary files that killed processes left."""
    for entry in settings.SCRATCH_DIR.glob("*"):
        with contextlib.suppress(OSError):
            if entry.lstat().st_mtime < time.time() - _SCRATCH_LIFETIME_SECONDS:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
