"""How long a stranger waits for each kind of public page, with the records and the vocabulary of `tib`.

    python -m benchmarks.catalogue_pages [--home FOLDER] [--requests 40]

With `--home` the library is kept, and the next run need not import it again. No model is trained. Records, topics and
queries are drawn at random, and none is asked for twice. "Processor" is what the web server and the database used.
"""

import argparse
import random
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import psutil
import requests

from benchmarks import corpora
from benchmarks.served import HOURS, percentile_95, timed_import, wait_until_idle, write_records
from benchmarks.tables import print_table
from classifier.languages import analyser_for
from library.site import startup
from tests.service import Service

WARMING = 3  # requests of each kind that are not timed: a process first reads the vocabulary and the search index


def fill(service: Service) -> None:
    service.patch("settings/", json={"retrain_automatically": False, "public_catalogue": True}).raise_for_status()
    service.sql("UPDATE library_preferences SET backup_days = 0")
    service.run("import_topics", corpora.FOLDER / "tib" / "vocabulary.tsv", "--language", "en")
    records = (
        {name: record.get(name, "") for name in ("id", "title", "language", "topics", "type")}
        | {"abstract": record["text"], "access": "public"}
        for record in corpora.records("tib", "train")
    )
    path = write_records(service.home.parent / "tib.jsonl", records)
    timed_import(service, path)
    path.unlink()


def pages(service: Service, count: int) -> dict[str, list[str]]:
    """Queries are words from titles, and topics those of records, so the common ones come up as often as they are."""
    from library.web.addresses import record_path

    draw, stop_words = random.Random(0), analyser_for("en").stop_words
    rows = service.sql(
        "SELECT id, created_at, title, topics[1] FROM library_document ORDER BY md5(id::text) LIMIT 2000"
    )
    titles = [[word for word in re.findall("[a-z]{3,}", row[2].lower()) if word not in stop_words] for row in rows]
    topics = list(dict.fromkeys(row[3] for row in rows))

    def queries(length: int) -> list[str]:
        return list(dict.fromkeys(" ".join(draw.sample(words, length)) for words in titles if len(words) >= length))

    one, two = queries(1), queries(2)
    found = {
        "First page": ["/catalogue/"] * count,
        "Search, one word": [f"/catalogue/?q={word}" for word in one],
        "Search, two words": [f"/catalogue/?{urlencode({'q': words})}" for words in two],
        "Search, narrowed and sorted": [f"/catalogue/?q={word}&type=Book&ordering=title" for word in one[count:]],
        "All records, any page": [f"/catalogue/?q=&page={draw.randint(1, 2000)}" for _ in range(count)],
        "Topics, any page": [f"/catalogue/topics/?page={draw.randint(1, 200)}" for _ in range(count)],
        "Find a topic": [f"/catalogue/topics/?q={word}" for word in one],
        "A topic with its profile": [f"/catalogue/topics/{topic}/" for topic in topics],
        "A topic's records": [f"/catalogue/?topic_id={topic}" for topic in topics[count:]],
        "A record, with related ones": [record_path(*row[:2]) for row in rows],
        "A part of the sitemap": [f"/sitemap-{draw.randint(0, 15)}.xml" for _ in range(count)],
    }
    return {kind: paths[:count] for kind, paths in found.items()}


def processor_seconds(processes: list[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:2])
    return total


def measure(service: Service, count: int) -> Iterator[tuple[str, ...]]:
    stranger, everything = requests.Session(), []

    def milliseconds(path: str) -> float:
        start = time.perf_counter()
        stranger.get(service.url + path, timeout=HOURS).raise_for_status()
        return 1000 * (time.perf_counter() - start)

    for kind, paths in pages(service, WARMING + count).items():
        for path in paths[:WARMING]:
            milliseconds(path)
        processes = service.processes()
        before = processor_seconds(processes)
        times = list(map(milliseconds, paths[WARMING:]))
        used = 1000 * (processor_seconds(processes) - before) / len(times)
        everything += times
        yield kind, f"{median(times):.0f}", f"{percentile_95(times):.0f}", f"{used:.0f}"
    yield "All of these", f"{median(everything):.0f}", f"{percentile_95(everything):.0f}", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--home", type=lambda name: Path(name).resolve())
    parser.add_argument("--requests", type=int, default=40)
    options = parser.parse_args()
    startup.set_up_django()
    with Service(home=options.home, env={"CLASSMARK_PUBLIC_RATE": "100000"}) as service:
        if not service.sql("SELECT 1 FROM library_document LIMIT 1"):
            fill(service)
        wait_until_idle(service)
        columns = ["Page", "Median", "95th percentile", "Processor, mean"]
        print_table("Public pages on tib, in milliseconds", columns, measure(service, options.requests))


if __name__ == "__main__":
    main()
