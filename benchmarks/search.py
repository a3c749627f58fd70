"""Lists, searches, topic and evaluation pages in a throwaway library that grows from one size to the next."""

import argparse
import os
import random
import statistics
import tempfile
import time
from collections.abc import Iterator

import psutil

from benchmarks import corpora
from benchmarks.tables import print_table
from library.site import startup

BATCH = 1000
LIST = "/admin/documents/"


def pages(size: int) -> dict[str, str]:
    from library.models import Topic

    topic = Topic.objects.order_by("id")[0].pk
    return {
        "Dashboard": "/admin/",
        "Review desk": "/admin/review/",
        "Accept many": "/admin/review/many/",
        "Document": f"{LIST}{size // 2}/",
        "Export": "/admin/export/",
        "List": LIST,
        "List, middle page": f"{LIST}?page={size // 40}",
        "List of a topic and year, page 20": f"{LIST}?topic_id={topic}&year=2001&page=20",
        "Rare word": f"{LIST}?q=pittsburgh",
        "Two words without accents": f"{LIST}?q=bong+da",
        "Commonest word": f"{LIST}?q=và",
        "Commonest word, middle page": f"{LIST}?q=và&page={size // 50}",
        "Commonest word in a topic": f"{LIST}?q=và&topic_id={topic}",
        "Common phrase": f'{LIST}?q="việt+nam"',
        "Rare phrase of common words": f'{LIST}?q="và+của+là"',
        "API list": "/api/v1/documents/",
        "API, commonest word with facets": "/api/v1/documents/?q=và&facets=true",
        "Topics": "/admin/topics/",
        "Topic": f"/admin/topics/{topic}/",
        "Evaluation": "/admin/evaluation/",
    }


def grow(start: int, size: int, records: list[dict]) -> None:
    """Each document is the first half of one article and the second half of another of its topic."""
    from library.formats.record import Record, Subject
    from library.services import filing, intake

    chance = random.Random(start)
    by_topic: dict[str, list[str]] = {}
    for record in records:
        by_topic.setdefault(record["topics"][0], []).append(record["text"].replace("\0", ""))

    def made(number: int) -> Record:
        topic = chance.choice(records)["topics"][0]
        one, other = chance.choices(by_topic[topic], k=2)
        text = f"{one[: len(one) // 2]} {other[len(other) // 2 :]}"
        year = str(1990 + number % 30)
        return Record(id=str(number), title=text[:60], text=text, language="vi", date=year, topics=[Subject(topic)])

    for first in range(start, size, BATCH):
        intake.admit([made(number) for number in range(first, min(first + BATCH, size))], intake.Terms())
        while filing.file_next_batch():
            pass


def measure(size: int, rounds: int) -> Iterator[tuple[str, float, float]]:
    """Each page's name, its 95th percentile and its mean CPU time with the database's, in milliseconds."""
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    from library.services import tallies

    tallies.fold()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")  # as autovacuum will have, a minute after an import
        cursor.execute("SELECT pg_backend_pid()")
        database = psutil.Process(cursor.fetchone()[0])
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get_or_create(username="admin", is_staff=True, is_superuser=True)[0])

    def cpu() -> float:
        return time.process_time() + sum(database.cpu_times()[:2])

    for name, url in pages(size).items():
        assert client.get(url).status_code == 200, url
        before, times = cpu(), []
        for _ in range(rounds):
            started = time.perf_counter()
            client.get(url)
            times.append(time.perf_counter() - started)
        yield name, 1000 * statistics.quantiles(times, n=20, method="inclusive")[-1], 1000 * (cpu() - before) / rounds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30_000, 300_000])
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--quick", action="store_true", help="500 and 2,000 documents")
    options = parser.parse_args()
    sizes, rounds = ([500, 2000], 3) if options.quick else (options.sizes, options.rounds)
    records = corpora.records("vntc10", "train", every=30 if options.quick else 1)
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o711)  # noqa: PTH101
        os.environ["CLASSMARK_HOME"] = f"{folder}/home"
        for setting in ("DATABASE_URL", "CELERY_BROKER_URL"):
            os.environ.pop(setting, None)
        startup.start()
        from library.services import jobs

        try:
            columns = []
            for start, size in zip([0, *sizes], sizes, strict=False):
                grow(start, size, records)
                if not start:
                    jobs.run(jobs.create_here("train", {"language": "vi"}))
                columns.append(list(measure(size, rounds)))
        finally:
            startup.close_library()
    rows = (
        [row[0][0], *(f"{wall:.0f} ({cpu:.0f})" for _name, wall, cpu in row), f"{row[-1][1] / row[0][1]:.1f}"]
        for row in zip(*columns, strict=True)
    )
    print_table("Milliseconds: 95th percentile (CPU)", ["Page", *(f"{size:,}" for size in sizes), "Ratio"], rows)


if __name__ == "__main__":
    main()
