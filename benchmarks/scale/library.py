"""The library that is measured: a running `serve` on a folder that is kept from run to run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks import served
from tests.service import Service, wait_for

Figure = tuple[str, float]
SCHEMES = ("main", "ddc", "type")


@dataclass
class Cost:
    seconds: float = 0
    cpu: float = 0  # of every process of the library, PostgreSQL's too


class Library(Service):
    def __init__(self, home: Path) -> None:
        super().__init__("--workers", "2", home=home, env={"CLASSMARK_PUBLIC_RATE": "100000"})
        self.scratch = self._folder

    def __enter__(self) -> "Library":
        super().__enter__()
        kept = self.home.with_suffix(".password")  # only the first start prints it
        if self.password:
            kept.write_text(self.password)
        self.password = kept.read_text()
        return self

    def value(self, statement: str, *parameters: object) -> Any:
        return self.sql(statement, parameters or None)[0][0]

    def size(self) -> int:
        return int(self.value("SELECT count(*) FROM library_document"))

    def next_number(self) -> int:
        """Of a record that the library has never held."""
        return int(self.value("SELECT coalesce(max(id), 0) + 1 FROM library_document"))

    def wait_for_jobs(self) -> None:
        unfinished = "SELECT 1 FROM library_job WHERE status IN ('pending', 'running')"
        wait_for(lambda: not self.sql(unfinished), "the jobs", served.HOURS, 0.5)

    def wait_until_quiet(self) -> None:
        """Until its processes together use less than a twentieth of a core."""

        def is_quiet() -> bool:
            with self.measuring() as cost:
                time.sleep(3)
            return cost.cpu < cost.seconds / 20

        wait_for(is_quiet, "the library to come to rest", served.HOURS, 0)

    def finish(self, job: int) -> None:
        status = "SELECT status, error FROM library_job WHERE id = %s AND status NOT IN ('pending', 'running')"
        [(outcome, error)] = wait_for(lambda: self.sql(status, [job]), "the job", served.HOURS, 0.5)
        if outcome != "done":
            raise SystemExit(f"Job {job} ended as {outcome}: {error}")

    def cpu_seconds(self) -> float:
        """A process that has ended is counted with its parent."""
        total = 0.0
        for process in self.processes():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def megabytes(self, title: str = "") -> float:
        """Pages that several processes share are counted once in all."""
        total = 0
        for process in self.processes(title):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total / 2**20

    @contextmanager
    def measuring(self) -> Iterator[Cost]:
        cost, cpu, start = Cost(), self.cpu_seconds(), time.perf_counter()
        yield cost
        cost.seconds, cost.cpu = time.perf_counter() - start, self.cpu_seconds() - cpu
