"""What `serve` costs while nothing happens, with the 100,000 concepts of `tib`, two further schemes and their models.

    python -m benchmarks.idle [--every N] [--seconds 300] [--home FOLDER]

First the web server and the worker for uploads use every model, and the topics' pages are opened. PostgreSQL is
counted too. Memory is the proportional set size, so what processes share counts once.
"""

import argparse
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import corpora
from benchmarks.large_vocabulary import PAGES
from benchmarks.schemes import FIELDS, entry_of, labels_of, write_vocabularies
from benchmarks.served import HOURS, timed_upload, write_records
from benchmarks.tables import print_table
from tests.faults import BUSY
from tests.service import Service, wait_for

SETTLING = 90  # seconds, for the workers that have worked to be replaced


def fill(library: Service, every: int) -> None:
    records = corpora.records("tib", "train", every)
    labels = {record["id"]: labels_of(record) for record in records}
    with TemporaryDirectory() as name:
        for slug, path in write_vocabularies(Path(name), labels, whole=True).items():
            library.run("import_topics", path, "--scheme", slug, "--language", "en")
        entries = (entry_of(record, labels[record["id"]]) for record in records)
        library.run("import_documents", write_records(Path(name) / "records.jsonl", entries))
    for slug in FIELDS:
        library.run("train", "--scheme", slug)


def use(service: Service) -> None:
    text = f"{corpora.records('tib', 'test', 1000)[0]['text']} {time.time()}"
    timed_upload(service, "upload.txt", text)
    for slug in FIELDS:
        service.post(f"classify/?scheme={slug}", json=[{"text": text}]).raise_for_status()
    service.get("documents/?q=housing+policy").raise_for_status()
    browser = service.signed_in()
    for path in ("", *PAGES.values()):
        browser.get(f"{service.url}/admin/{path}").raise_for_status()


def by_role(service: Service) -> tuple[Counter[str], Counter[str]]:
    """CPU seconds so far, with those of children that have ended, and bytes of memory."""
    seconds, memory = Counter[str](), Counter[str]()
    for process in service.processes():
        with suppress(psutil.Error):
            title = " ".join(process.cmdline()).strip()
            role = "PostgreSQL" if "postgres" in title else title.removeprefix("classmark ")
            role = role if role.replace(" ", "").isalpha() else "supervisor and parser"
            seconds[role] += sum(process.cpu_times()[:4])
            memory[role] += process.memory_full_info().pss
    return seconds, memory


def measure(service: Service, seconds: float) -> list[tuple[str, str, str]]:
    wait_for(lambda: not service.sql(BUSY), "the workers", HOURS, pause=2)
    use(service)
    time.sleep(SETTLING)
    wait_for(lambda: not service.sql(BUSY), "the first backup", HOURS, pause=2)
    before = by_role(service)[0]
    time.sleep(seconds)
    after, memory = by_role(service)
    used = {role: after[role] - before[role] for role in sorted(after)} | {"All": after.total() - before.total()}
    memory["All"] = memory.total()
    return [(role, f"{100 * own / seconds:.2f}", f"{memory[role] / 1e6:,.0f}") for role, own in used.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only each Nth record")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--home", type=Path, help="keep the library here, and use it again if it is there")
    options = parser.parse_args()
    with closing(Service("--workers", "2", home=options.home)) as service:
        if not service.home.exists():
            fill(service, options.every)
        service.start()
        service.password = service.password or service.run("reset_password", "admin").stdout.split()[-1]
        print_table("`serve`, idle", ["", "% of a core", "MB"], measure(service, options.seconds))


if __name__ == "__main__":
    main()
