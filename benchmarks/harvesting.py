"""A whole harvest of `tib` over OAI-PMH: by the client oaipmh-scythe in each format, and by a second Classmark.

    python -m benchmarks.harvesting [--home FOLDER] [--only oai_dc marcxml classmark]

With `--home` the library is kept, and the next run need not import it again. The rate limit is lifted.
"Processor" is what the harvested library's web server and database used.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from oaipmh_scythe import Scythe

from benchmarks import corpora
from benchmarks.served import HOURS, timed_import, write_records
from benchmarks.tables import print_table
from tests.service import Service, wait_for

WAYS = ("oai_dc", "marcxml", "classmark")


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


def by_client(url: str, prefix: str) -> int:
    with Scythe(url) as client:
        return len({record.header.identifier for record in client.list_records(metadata_prefix=prefix)})


def by_classmark(url: str) -> int:
    """From starting it until every record is stored."""
    with Service() as second:
        second.patch("settings/", json={"retrain_automatically": False}).raise_for_status()
        second.sql("UPDATE library_preferences SET backup_days = 0")
        path = f"repositories/{second.post('repositories/', json={'url': url}).json()['id']}/"

        def is_stored() -> bool:
            state = second.get(path).json()
            if state["failure"]:
                raise SystemExit(state["failure"])
            return bool(state["harvested_at"]) and sum(state["totals"].values()) == state["records"]

        wait_for(is_stored, "the harvest", HOURS, pause=1)
        return int(second.sql("SELECT count(*) FROM library_document")[0][0])


def used_by(service: Service) -> float:
    """With their children that have ended: a harvest outlasts some of the database's connections."""
    total = 0.0
    for process in [*service.processes("web"), *service.processes("postgres")]:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def measure(service: Service, way: str, harvest: Callable[[], int], public: int) -> list[str]:
    start, used = time.perf_counter(), used_by(service)
    if (count := harvest()) != public:
        raise SystemExit(f"{way} gave {count} of {public} records.")
    seconds, used = time.perf_counter() - start, used_by(service) - used
    return [way, f"{count:,}", f"{seconds:.0f}", f"{count / seconds:,.0f}", f"{used:.1f}", f"{count / used:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--only", nargs="+", choices=WAYS, default=WAYS)
    options = parser.parse_args()
    with Service(home=options.home, env={"CLASSMARK_PUBLIC_RATE": "100000"}) as service:
        if not service.sql("SELECT 1 FROM library_document LIMIT 1"):
            fill(service)
        [(public,)] = service.sql(
            "SELECT count(*) FROM library_document WHERE (access, status) = ('public', 'archived')"
        )
        url = f"{service.url}/oai"
        ways = {way: partial(by_classmark, url) if way == "classmark" else partial(by_client, url, way) for way in WAYS}
        columns = ["Harvest", "Records", "Seconds", "A second", "Processor, s", "A second of it"]
        print_table("tib", columns, (measure(service, way, ways[way], public) for way in options.only))


if __name__ == "__main__":
    main()
