"""What Classmark's commands share: plain refusals, `--json`, and progress on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson
from django.core.management import BaseCommand, CommandError, CommandParser

from library.formats.record import Row
from library.formats.records import ReadOptions, read_rows
from library.machine import durable
from library.models import Channel, Job
from library.services.base import audit, jobs
from library.services.base.errors import REFUSALS


class LibraryCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }
    _shown_at = 0.0

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            with audit.acting(Channel.COMMAND):
                return super().execute(*args, **options)
        except REFUSALS as refusal:
            raise CommandError(str(refusal)) from refusal
        finally:
            self.end_progress()

    def add_json_argument(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")

    def add_scheme_argument(self, parser: CommandParser) -> None:
        parser.add_argument("--scheme", metavar="SLUG", help="default: the main scheme")

    def print_json(self, value: Any) -> None:
        self.end_progress()
        self.stdout.write(orjson.dumps(value).decode())

    def write_file(self, path: Path, chunks: Iterable[bytes]) -> None:
        """An earlier file of that name is replaced only by a whole new one."""
        try:
            if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
                with path.open("wb") as stream:
                    stream.writelines(chunks)
            else:
                durable.write_file(path.resolve(), chunks, path.resolve().parent)
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror or error}.") from error

    def run_job(self, job: Job) -> Job:
        """Run here a job made by `jobs.create_here`."""
        try:
            return jobs.run(job, self.show_progress)
        except KeyboardInterrupt:
            jobs.cancel(job)  # or a worker would take it over, and finish what nobody wants
            raise
        finally:
            self.end_progress()

    def show_progress(self, share: float, step: str) -> None:
        """One line that is rewritten on a terminal; elsewhere a line now and then, once the work proves long."""
        now, terminal = time.monotonic(), sys.stderr.isatty()
        self._shown_at = self._shown_at or now
        if now - self._shown_at >= (0.2 if terminal else 5):
            self._shown_at = now
            line = f"{share:4.0%} {step}"
            self.stderr.write(f"\r\033[K{line}" if terminal else line, str, "" if terminal else "\n")

    def end_progress(self) -> None:
        if self._shown_at and sys.stderr.isatty():
            self.stderr.write("\r\033[K", str, "")
        self._shown_at = 0.0


def rows_of(paths: Iterable[Path], options: ReadOptions | None = None) -> Iterator[Row]:
    for path in paths:
        if path.exists():
            yield from read_rows(path, path.name, options or ReadOptions(files_beside=True))
        else:
            yield Row(str(path), None, error="There is no such file or folder.")


def place_of(file: str, row: int | None) -> str:
    return f"{file}, row {row}" if row else file
