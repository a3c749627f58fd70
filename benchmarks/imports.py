"""Collections: the rate of each format, and the time and memory of import, export and undo as they grow."""

import argparse
import csv
import os
import random
import shutil
import subprocess
import sys
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import orjson
import psutil

from library.formats.record import Record, Subject
from library.formats.records import WRITERS, read_rows
from tests.service import CHECKOUT, reachable_folder

FORMATS = ("jsonl", "jsonl.gz", "csv", "xlsx", "zip")
UNDO = """
from library.site.startup import start
start()
from library.models import Import
from library.services.base import jobs
first = Import.objects.filter(dry_run=False).earliest("id")
assert jobs.run(jobs.create_here("undo_import", {"imported": first.pk})).result["binned"] == first.created
"""


def records(count: int, words: int) -> Iterator[Record]:
    """Distinct records, drawn from the words of the Turkish demo."""
    demo = (CHECKOUT / "library" / "demo" / "tr.jsonl").read_bytes().splitlines()
    known = sorted({word for line in demo for word in orjson.loads(line)["text"].split()})
    draw = random.Random(0)
    for number in range(count):
        title, text = (" ".join(draw.choices(known, k=length)) for length in (4, words))
        yield Record(str(number), "", title, text, [Subject(f"Konu {number % 10}")], language="tr", date="2020-12-31")


def save(path: Path, key: str, written: Iterable[Record]) -> None:
    with path.open("wb") as file:
        file.writelines(WRITERS[key].write(written))


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def read_all(path: Path, count: int) -> None:
    assert sum(row.record is not None for row in read_rows(path, path.name)) == count


def parse_only(key: str, path: Path) -> None:
    """What the format's own library takes for the same file."""
    if key == "xlsx":
        import openpyxl

        deque(openpyxl.load_workbook(path, read_only=True).worksheets[0].values, 0)
    elif key == "zip":
        with zipfile.ZipFile(path) as archive:
            deque(map(archive.read, archive.infolist()), 0)
    elif key == "csv":
        with path.open(encoding="utf-8", newline="") as table:
            deque(csv.reader(table), 0)
    else:
        import gzip

        with gzip.open(path) if key == "jsonl.gz" else path.open("rb") as lines:
            deque(map(orjson.loads, lines), 0)


def formats(folder: Path, count: int) -> None:
    print(
        f"| {count:,} records of 300 words | Written a CPU second | Read a CPU second | Parsed only, by its library |"
    )
    print("|---|--:|--:|--:|")
    articles = list(records(count, 300))
    for key in FORMATS:
        path = folder / f"articles.{key}"
        works = partial(save, path, key, articles), partial(read_all, path, count), partial(parse_only, key, path)
        print(f"| {key} |", " | ".join(f"{count / cpu_seconds(work):,.0f}" for work in works), "|", flush=True)


def measured(home: Path, *arguments: object) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes of the command's own process.

    It is sampled, since the system's totals for a child include the PostgreSQL that the child started.
    """
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    start = time.monotonic()
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=CHECKOUT,
        env=environment | {"CLASSMARK_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    cpu = peak = 0.0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            cpu, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss / 2**20)
        time.sleep(0.02)
    assert process.returncode == 0, arguments
    return time.monotonic() - start, cpu, peak


def steps(folder: Path, count: int, exports: list[str]) -> dict[str, tuple[float, float, float]]:
    save(path := folder / "short.jsonl", "jsonl", records(count, 20))
    run = partial(measured, folder / f"home-{count}")
    run("manage.py", "create_token", "admin")  # makes the database
    commands: dict[str, list[object]] = {
        "Dry run": ["manage.py", "import_documents", path, "--dry-run"],
        "Import, until filed": ["manage.py", "import_documents", path],
        "The same again": ["manage.py", "import_documents", path],
        **{f"Export as {key}": ["manage.py", "export_documents", folder / f"out.{key}"] for key in exports},
        "Undo": ["-c", UNDO],
    }
    results = {}
    for name, command in commands.items():
        results[name] = run(*command)
        print(f"{count:,}: {name}: {results[name][0]:.0f} s, {results[name][2]:.0f} MB", file=sys.stderr)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=30_000, help="the smaller size; the larger is ten times it")
    parser.add_argument("--exports", nargs="*", choices=FORMATS, default=["jsonl", "csv", "xlsx", "zip"])
    options = parser.parse_args()
    folder = reachable_folder()
    try:
        small, large = (steps(folder, options.records * times, options.exports) for times in (1, 10))
        print(
            f"| {options.records:,} / {options.records * 10:,} records of 20 words | Seconds | CPU seconds | Peak MB |"
        )
        print("|---|--:|--:|--:|")
        for name in small:
            pairs = zip(small[name], large[name], strict=True)
            print(f"| {name} |", " | ".join(f"{one:,.0f} / {other:,.0f}" for one, other in pairs), "|")
        print()
        formats(folder, options.records // 6)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
