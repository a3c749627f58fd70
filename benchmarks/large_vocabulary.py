"""What one change costs all processes together, with the 100,000 concepts of `tib` and its records.

    python -m benchmarks.large_vocabulary [--records 41000] [--program PATH/TO/classmark]

Each change is followed by a wait in which every process notices it. What an idle wait costs is taken off. The schedule
runs as usual, but the retraining that it would ask for is put off.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import median

import psutil

from benchmarks import corpora
from benchmarks.served import timed_import, wait_until_idle, write_records
from benchmarks.tables import print_table
from tests.service import Service

WAIT = 8  # seconds; the schedule looks more often than this
REPEATS = 5
SETTLING = 45  # seconds, for the workers that the import left to end or be replaced
PAGES = {
    "Topics page": "topics/",
    "Its last page": "topics/?page=999999",
    "Topics page, search for `law`": "topics/?q=law",
    "Picker, `e`": "topic-picker/?q=e",
    "Picker, `housing pol`": "topic-picker/?q=housing+pol",
}


def cpu_seconds(service: Service) -> float:
    """Of the living processes, the database's too, and of those that they have waited for."""
    total = 0.0
    for process in service.processes():
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def cost(service: Service, action: Callable[[], object], wait: float = WAIT) -> float:
    before = cpu_seconds(service)
    action()
    time.sleep(wait)
    return cpu_seconds(service) - before


def fill(service: Service, records: int) -> None:
    service.run("import_topics", corpora.FOLDER / "tib" / "vocabulary.tsv", "--language", "en")
    # Retraining waits until labels have stopped changing, so a change that is dated tomorrow puts it off.
    service.sql("INSERT INTO library_labelchange (language, created_at) VALUES ('en', now() + interval '1 day')")
    fields = ("id", "title", "text", "language", "topics")
    chosen = ({name: record[name] for name in fields} for record in corpora.records("tib", "train")[:records])
    timed_import(service, write_records(service.home.parent / "records.jsonl", chosen))
    wait_until_idle(service)


def measure(service: Service) -> list[tuple[str, str]]:
    browser = service.signed_in()
    rows = service.sql("SELECT id, topics[1] FROM library_document ORDER BY id LIMIT %s", [REPEATS + 1])
    other = service.sql("SELECT max(id) FROM library_topic")[0][0]
    uri = service.get(f"topics/{other}/").json()["uri"]

    def show(path: str) -> None:
        browser.get(f"{service.url}/admin/{path}").raise_for_status()

    def rename(document: int, topic: int) -> None:
        service.patch(f"topics/{topic}/", json={"name": f"Renamed {document}"}).raise_for_status()

    def correct(document: int, topic: int) -> None:
        service.patch(f"documents/{document}/", json={"topics": [uri]}).raise_for_status()

    # A process reads the tree, and indexes it, when it first needs to.
    first = cost(service, lambda: [rename(*rows[0]), correct(*rows[0]), *map(show, PAGES.values())], SETTLING)
    # In turn, so that whatever else goes on falls on all three alike.
    rounds = [
        [cost(service, action) for action in (lambda: None, partial(rename, *row), partial(correct, *row))]
        for row in rows[1:]
    ]
    idle, renaming, correcting = map(median, zip(*rounds, strict=True))
    figures = {
        "First use of all the below": first - idle * SETTLING / WAIT,
        f"Idle for {WAIT} s": idle,
        "Rename a topic": renaming - idle,
        "Correct a document": correcting - idle,
    }
    figures |= {name: cost(service, partial(show, path), wait=0) for name, path in PAGES.items()}
    memory = sum(process.memory_full_info().pss for process in service.processes())
    return [*((name, f"{value:.2f} s") for name, value in figures.items()), ("Memory, idle", f"{memory / 1e6:,.0f} MB")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=41_000)
    parser.add_argument("--program", help="another installation's `classmark`, to compare with")
    options = parser.parse_args()
    with Service(program=options.program and [options.program]) as service:
        fill(service, options.records)
        print_table(f"100,000 concepts, {options.records:,} records", ["", "All processes"], measure(service))


if __name__ == "__main__":
    main()
