"""What a daily backup costs beside the first one, after 1% of the records of `tib` were added or edited.

    python -m benchmarks.backups [--size 20000] [--days 6] [--files]

The edits fall at random all over the catalogue: half correct a title, and half give other subjects. The library has the
100,000 concepts, and no model. CPU seconds include PostgreSQL's.
"""

import argparse
import io
import os
import random
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from statistics import fmean
from typing import Any

import psutil

from benchmarks import corpora
from benchmarks.tables import print_table
from library.site import startup
from tests.service import reachable_folder

ADDED_SHARE = {"half added, half edited": 0.5, "all edited": 0.0, "all added": 1.0}
Cost = tuple[float, float, float]  # seconds, CPU seconds and megabytes


def add(records: Sequence[dict[str, Any]], *, as_files: bool) -> None:
    from library.formats.record import Attachment, Record, Subject
    from library.services.intake.admitting import Terms, admit

    def entry(record: dict[str, Any]) -> Record:
        topics = [Subject(uri, uri) for uri in record["topics"]]
        made = Record(id=record["id"], title=record["title"], abstract=record["text"], language="en", topics=topics)
        if as_files:  # bytes that stand for a scan of the text: backups neither read nor compress an original
            scan = random.Random(record["id"]).randbytes(200_000)
            made.text, made.file = record["text"], Attachment("scan.pdf", partial(io.BytesIO, scan))
        return made

    for first in range(0, len(records), 500):
        admit(list(map(entry, records[first : first + 500])), Terms())


def edit(count: int, chance: random.Random) -> None:
    from library.models import Document
    from library.services.documents import editing, labels

    labelled = dict(Document.objects.order_by("id").values_list("id", "topics"))
    ids = list(labelled)
    for number, key in enumerate(chance.sample(ids, count)):
        document = Document.objects.get(pk=key)
        if number % 2:
            editing.edit(document, {"title": f"{document.title} : a correction"}, None)
        else:
            labels.confirm(document, labelled[chance.choice(ids)], None)


def cpu_seconds() -> float:
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            if "autovacuum" not in " ".join(process.cmdline()):
                total += sum(process.cpu_times()[:4])
    return total


def back_up() -> Cost:
    """Once the workers, and PostgreSQL's own tidying, have done all that follows from the changes."""
    from django.db import connection

    from library.services.base import jobs
    from library.services.documents import document_counts
    from library.services.filing import after_filing, filing_batches

    while filing_batches.file_next_batch() or after_filing.do_next_batch():
        pass
    document_counts.fold()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    used, start = cpu_seconds(), time.perf_counter()
    job = jobs.run(jobs.create_here("backup", {}))
    seconds = time.perf_counter() - start
    time.sleep(0.2)  # until the backup's connection has ended, and its time is counted
    return seconds, cpu_seconds() - used, job.result["size"] / 1e6


def measure(size: int, days: int, *, as_files: bool) -> Iterator[list[str]]:
    from django.core.management import call_command

    def row(name: str, cost: Cost) -> list[str]:
        return [name, *(f"{own:,.2f}, 1/{whole / own:.0f}" for own, whole in zip(cost, first, strict=True))]

    call_command("import_topics", corpora.FOLDER / "tib" / "vocabulary.tsv", language="en", stdout=io.StringIO())
    records = iter(corpora.records("tib", "train") + corpora.records("tib", "test"))
    add(list(islice(records, size)), as_files=as_files)
    first = back_up()
    yield ["The first", *(f"{figure:,.2f}" for figure in first)]
    chance, costs = random.Random(0), []
    for day, (name, share) in zip(range(1, days + 1), cycle(ADDED_SHARE.items())):
        added = round(share * size / 100)
        add(list(islice(records, added)), as_files=as_files)
        edit(size // 100 - added, chance)
        costs.append(back_up())
        yield row(f"Day {day}: {name}", costs[-1])
    yield row("The mean day", (*map(fmean, zip(*costs, strict=True)),))  # type: ignore[arg-type]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=20_000, help="records; up to about 45,000")
    parser.add_argument("--days", type=int, default=6)
    parser.add_argument("--files", action="store_true", help="give each document an original of 200 KB")
    options, folder = parser.parse_args(), reachable_folder()
    for name in [name for name in os.environ if name.startswith(("CLASSMARK_", "CELERY_", "DATABASE_URL"))]:
        del os.environ[name]
    os.environ["CLASSMARK_HOME"] = str(folder / "home")
    try:
        startup.start()
        rows = measure(options.size, options.days, as_files=options.files)
        print_table(f"Backups of {options.size:,} records", ["", "Seconds", "CPU seconds", "MB"], rows)
    finally:
        startup.close_library()
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
