"""Indexing and searching a large catalogue: `python -m benchmarks.search_speed [--size N] [--copies N]`.

Each record joins halves of two tib abstracts. Times are the CPU time of this process and PostgreSQL together.
With `--copies`, the segments are then repeated, so that ranking works on that many times the postings.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import search_library
from benchmarks.corpora import records
from benchmarks.tables import print_table

BATCH = 500
QUESTION = "what are the effects of climate change on the water supply of cities?"
LISTS = {
    "Rare word": {"q": "zebrafish"},
    "Commonest word": {"q": "the"},
    "Two common words": {"q": "system analysis"},
    "Operators and a prefix": {"q": "(water OR soil) manag* -city"},
    "A phrase": {"q": '"climate change"'},
    "A word within years": {"q": "theory year:2000..2005"},
    "A question, `match=best`": {"q": QUESTION, "match": "best"},
    "Commonest word, by title": {"q": "the", "ordering": "title"},
    "No query, by author": {"ordering": "author"},
}
_COPY = """
    WITH copied AS (
        INSERT INTO library_searchsegment SELECT id + %(shift)s, gen_random_uuid(), document_count, posting_count,
        documents FROM library_searchsegment WHERE id < 1000000
    ) INSERT INTO library_searchpage (segment_id, first_term, last_term, terms, sizes, postings)
    SELECT segment_id + %(shift)s, first_term, last_term, terms, sizes, postings FROM library_searchpage
    WHERE segment_id < 1000000
"""


def cpu_seconds(work: Callable[[], object]) -> float:
    from django.db import connection

    connection.ensure_connection()
    statistics = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")

    def used() -> float:
        return time.process_time() + int(statistics.read_text().split()[0]) / 1e9

    before = used()
    work()
    return used() - before


def batches(size: int) -> Iterator[list[dict[str, Any]]]:
    source, chance = records("tib", "train"), random.Random(0)

    def drawn(number: int) -> dict[str, Any]:
        one, other = (record["text"].split() for record in chance.choices(source, k=2))
        return {
            "id": str(number),
            "title": chance.choice(source)["title"],
            "abstract": " ".join(one[: len(one) // 2] + other[len(other) // 2 :]),
            "authors": [f"Author{int(chance.paretovariate(0.3)) % 50_000}, A."],
            "date": str(1990 + number % 35),
            "language": "en",
        }

    for start in range(0, size, BATCH):
        yield list(map(drawn, range(start, min(start + BATCH, size))))


def fill(size: int) -> Iterator[list[str]]:
    from django.db import connection, transaction

    from library.services.documents import document_counts
    from library.services.search import search_index

    writing = merging = 0.0
    for batch in batches(size):
        with transaction.atomic():
            documents = search_library.store(batch)
            writing += cpu_seconds(lambda: search_index.write(search_index.prepare(documents)))  # noqa: B023
        merging += cpu_seconds(search_index.merge_next)
    document_counts.fold()
    connection.cursor().execute("VACUUM ANALYZE")
    yield ["Indexing, ms for 1,000 records", f"{1e6 * writing / size:.0f}"]
    yield ["Merging, in the background", f"{1e6 * merging / size:.0f}"]


def timings() -> Iterator[list[str]]:
    def first_page(filters: dict[str, str]) -> None:
        search_library.listed(**filters)[:20]

    works: dict[str, Callable[[], object]] = {name: partial(first_page, own) for name, own in LISTS.items()}
    works["A question, with the closest"] = lambda: search_library.listed(q=QUESTION).closest(20)
    works["Did you mean"] = lambda: search_library.listed(q="enviroment").corrected()
    works["Commonest word's facets"] = lambda: search_library.listed(q="the").facets(subtopics_only=True, named=1000)
    for name, work in works.items():
        yield [f"{name}, ms", f"{1000 * median(cpu_seconds(work) for _ in range(5)):.0f}"]


def copy_segments(copies: int) -> None:
    from django.db import connection

    with connection.cursor() as cursor:
        for copy in range(1, copies):
            cursor.execute(_COPY, {"shift": copy * 1_000_000})
        cursor.execute("VACUUM ANALYZE library_searchpage")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--copies", type=int, default=1)
    asked = parser.parse_args()
    with search_library.opened():
        print_table(f"{asked.size:,} records", ["Measure", "CPU time"], [*fill(asked.size), *timings()])
        if asked.copies > 1:
            copy_segments(asked.copies)
            print_table(f"The postings of {asked.copies * asked.size:,}", ["Measure", "CPU time"], timings())
