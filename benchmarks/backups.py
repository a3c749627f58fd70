"""What a daily backup costs beside the first one, after 1% of the documents were added or edited."""

import argparse
import io
import os
import random
import shutil
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from benchmarks import corpora
from benchmarks.tables import print_table
from library.site import startup
from tests.service import reachable_folder


def add(records: Sequence[dict[str, Any]], *, as_files: bool) -> None:
    from library.formats.record import Attachment, Record
    from library.services.filing import after_filing, filing_batches
    from library.services.intake.admitting import Terms, admit

    for first in range(0, len(records), 500):
        batch = []
        for record in records[first : first + 500]:
            # Bytes that stand for a scan of the text: backups neither read nor compress an original.
            scan = random.Random(record["text"]).randbytes(200_000) if as_files else b""
            file = Attachment("scan.pdf", partial(io.BytesIO, scan)) if scan else None
            batch.append(Record(title=record["title"], text=record["text"], language=record["language"], file=file))
        admit(batch, Terms())
    while filing_batches.file_next_batch() or after_filing.do_next_batch():
        pass


def back_up() -> tuple[float, float]:
    """Seconds and megabytes."""
    from library.services.base import jobs

    start = time.perf_counter()
    job = jobs.run(jobs.create_here("backup", {}))
    return time.perf_counter() - start, job.result["size"] / 1e6


def measure(count: int, *, as_files: bool) -> list[list[str]]:
    from library.models import Document
    from library.services.documents import editing

    records = corpora.records("vntc10", "train")[: count + count // 200]
    add(records[:count], as_files=as_files)
    first = back_up()
    add(records[count:], as_files=as_files)
    for key in random.Random(0).sample(range(1, count), count // 200):
        if document := Document.objects.filter(pk=key).first():
            editing.edit(document, {"authors": ["A corrected name"]}, None)
    add([], as_files=as_files)
    return [
        [unit, f"{whole:,.2f}", f"{daily:,.2f}", f"1/{whole / daily:.0f}"]
        for unit, whole, daily in zip(("Seconds", "MB"), first, back_up(), strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5000)
    parser.add_argument("--files", action="store_true", help="give each document an original of 200 KB")
    options, folder = parser.parse_args(), reachable_folder()
    for name in [name for name in os.environ if name.startswith(("CLASSMARK_", "CELERY_", "DATABASE_URL"))]:
        del os.environ[name]
    os.environ["CLASSMARK_HOME"] = str(folder / "home")
    try:
        startup.start()
        rows = measure(options.size, as_files=options.files)
        print_table(f"Backups of {options.size:,} documents", ["", "First", "After 1% changed", "Ratio"], rows)
    finally:
        startup.close_library()
        shutil.rmtree(folder)


main()
