import socket
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import Error

from library.machine import file_locks, home
from library.machine.broker import Queue
from library.services.base import health
from workers import processes, web
from workers.management.base import ProcessCommand
from workers.supervisor import Child

_LONGEST_WAIT_FOR_WORKERS = 30


class Command(ProcessCommand):
    help = "Run the library: its database, workers, schedule and web server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False  # the entry point looks for `--demo`, spelled out, to choose the folder
        processes.add_address_options(parser)
        processes.add_workers_option(parser)
        parser.add_argument("--demo", action="store_true", help="run a small sample library, kept apart")

    def handle(self, *, host: str, port: int, workers: int, demo: bool, **options: Any) -> None:
        listener = web.listen(host, port)
        try:
            lock = file_locks.acquire(settings.DATA_DIR / home.SERVE_LOCK, seconds=0)
        except BlockingIOError:
            raise CommandError(f"Classmark is already serving the library in {settings.DATA_DIR}.") from None

        children = [
            processes.web_server(listener),
            *processes.celery_workers(Queue, workers),
            processes.the_schedule(),
        ]
        if demo:
            children.append(Child("demo loader", self._load_demo, once=True))
        self._announce_by: float | None = time.monotonic() + _LONGEST_WAIT_FOR_WORKERS
        processes.supervise(children, lambda: self._announce_when_ready(listener), private=[lock])

    def _announce_when_ready(self, listener: socket.socket) -> bool:
        """Returns whether that is still to be done."""
        if self._announce_by and (health.check().running or time.monotonic() > self._announce_by):
            with suppress(Error):
                processes.announce(self.stdout, listener)
                self._announce_by = None
        return self._announce_by is not None

    def _load_demo(self) -> None:
        from library.services.demo import load_demo

        if notice := load_demo():
            self.stdout.write(str(notice))
