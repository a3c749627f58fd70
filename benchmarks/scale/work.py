"""What the library's work costs at its present size: imports, corrections, uploads, training and rest."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from statistics import median

import psutil

from benchmarks import served
from benchmarks.scale.documents import Recombined
from benchmarks.scale.growing import take_in
from benchmarks.scale.library import SCHEMES, Figure, Library
from benchmarks.scale.pages import Visitor
from tests.service import wait_for

IMPORTED, CORRECTIONS, UPLOADS = 10_000, 30, 10
IDLE_SECONDS = 65  # a worker gives its memory back after a minute without work
_PLAIN_TABLE = """
    CREATE TABLE plain (
        id text PRIMARY KEY, title text, abstract text, authors text[], date text, access text, topics text[],
        words tsvector GENERATED ALWAYS AS (to_tsvector('english', title || ' ' || abstract)) STORED
    );
    CREATE INDEX ON plain USING gin (words); CREATE INDEX ON plain USING gin (topics); CREATE INDEX ON plain (date)
"""


def importing(library: Library, records: Recombined, keywords_every: int) -> Iterator[Figure]:
    """A small import first has the workers read the vocabulary and the models."""
    take_in(library, records.take(library.next_number(), IMPORTED // 5), keywords_every)
    new = list(records.take(library.next_number(), IMPORTED))
    cost = take_in(library, new, keywords_every)
    yield "Import until filed and searchable, records a second", IMPORTED / cost.seconds
    yield "The same, a CPU second", IMPORTED / cost.cpu

    with library.connect() as database:
        database.execute(_PLAIN_TABLE)
        backend = psutil.Process(database.info.backend_pid)
        before = sum(backend.cpu_times()[:2])
        with database.cursor().copy("COPY plain FROM STDIN") as copy:
            for one in new:
                topics = [*one.get("topics", ()), *(key for own in one.get("schemes", {}).values() for key in own)]
                fields = (one[name] for name in ("id", "title", "abstract", "authors", "date", "access"))
                copy.write_row([*fields, topics])
        used = sum(backend.cpu_times()[:2]) - before
        yield "`COPY` into an empty table with a full-text index, a CPU second", IMPORTED / used
        database.rollback()


def correcting(library: Library) -> Iterator[Figure]:
    """A librarian asks for the next document and files it, while automatic retraining is on."""
    desk, times = Visitor(library, "staff"), []
    topic = library.value("SELECT topics[1] FROM library_document WHERE filing = 'confirmed' ORDER BY id LIMIT 1")
    desk.visit("POST /admin/review/next/")
    library.wait_until_quiet()
    with _as_if_just_trained(library), library.measuring() as rest:
        time.sleep(15)
    with _as_if_just_trained(library), library.measuring() as cost:
        for _ in range(CORRECTIONS):
            card = desk.visit("POST /admin/review/next/").json()["cards"][0]
            form = {"document": card["id"], "revision": card["revision"], "action": "file", "chosen-1": topic}
            start = time.perf_counter()
            desk.visit("POST /admin/review/decide/", form).raise_for_status()
            times.append(1000 * (time.perf_counter() - start))
        time.sleep(15)
        library.wait_for_jobs()
    yield "A correction at the desk, median ms", median(times)
    used = cost.cpu - cost.seconds * rest.cpu / rest.seconds
    yield "The same with the next three cards and all that follows, CPU ms", 1000 * used / CORRECTIONS


@contextmanager
def _as_if_just_trained(library: Library) -> Iterator[None]:
    """Otherwise the labels that came while it grew would start a training."""
    library.sql("DELETE FROM library_labelchange; UPDATE library_trainedmodel SET read_at = now()")
    library.patch("settings/", json={"retrain_automatically": True}).raise_for_status()
    try:
        yield
    finally:
        library.patch("settings/", json={"retrain_automatically": False}).raise_for_status()


def beside(library: Library, records: Recombined) -> Iterator[Figure]:
    """Each long job is stopped as soon as the uploads and a small import have been timed beside it."""
    numbers = count(library.next_number() + 10**7, 10**5)

    def start_import() -> int:
        path = served.write_records(library.scratch / "long.jsonl", records.take(next(numbers), 5 * IMPORTED))
        return int(library.value("SELECT job_id FROM library_import WHERE id = %s", served.start_import(library, path)))

    def start_edit() -> int:
        asked = {"filters": {"access": "public"}, "action": "set_field", "field": "publisher", "value": "Press"}
        edit = library.post("bulk_edits/", json=asked).json()["id"]
        library.wait_for_jobs()
        library.post(f"bulk_edits/{edit}/apply/").raise_for_status()
        return _latest_job(library)

    def start_backup() -> int:
        Visitor(library, "staff").visit("POST /admin/backups/start/", {"kind": "backup"}).raise_for_status()
        return _latest_job(library)

    starts: dict[str, Callable[[], int]] = {
        "an import": start_import,
        "a training": lambda: int(library.post("models/", json={}).json()["id"]),
        "a backup": start_backup,
        "a bulk edit": start_edit,
    }
    for name, start in starts.items():
        with _running(library, start()):
            texts = [record["abstract"] for record in records.take(next(numbers), UPLOADS)]
            slowest = max(served.timed_upload(library, "upload.txt", text) for text in texts)
            path = served.write_records(library.scratch / "small.jsonl", records.take(next(numbers), 100))
            small = served.timed_import(library, path)
        yield f"Beside {name}: the slowest of {UPLOADS} uploads until filed, s", slowest
        yield f"Beside {name}: an import of 100 records, s", small
        served.wait_until_idle(library)


def _latest_job(library: Library) -> int:
    return int(library.value("SELECT max(id) FROM library_job"))


@contextmanager
def _running(library: Library, job: int) -> Iterator[None]:
    def is_running() -> bool:
        return bool(library.value("SELECT status = 'running' FROM library_job WHERE id = %s", job))

    wait_for(is_running, "the job to begin")
    yield
    if not is_running():
        raise SystemExit(f"Job {job} ended too soon for anything to be timed beside it.")
    library.post(f"jobs/{job}/cancel/").raise_for_status()
    library.wait_for_jobs()


def resting(library: Library) -> Iterator[Figure]:
    for scheme in SCHEMES:  # so that the web server has used each model too
        library.post(f"classify/?scheme={scheme}", json=[{"text": "The economics of housing"}]).raise_for_status()
    time.sleep(IDLE_SECONDS)
    with library.measuring() as cost:
        time.sleep(60)
    yield "Idle with all models loaded, MB", library.megabytes()
    yield "Of which PostgreSQL, MB", library.megabytes("postgres")
    yield "Idle, % of a core", 100 * cost.cpu / cost.seconds


def training(library: Library, scheme: str) -> Iterator[Figure]:
    job, peak = library.post("models/", json={"scheme": scheme}).json()["id"], 0.0
    with library.measuring() as cost:
        while library.value("SELECT status IN ('pending', 'running') FROM library_job WHERE id = %s", job):
            peak = max(peak, 0, *map(_peak_megabytes, library.processes("training worker")))
            time.sleep(2)
    library.finish(job)
    yield f"Training {scheme}, s", cost.seconds
    yield f"Training {scheme}, CPU s", cost.cpu
    yield f"Training {scheme}, peak MB", peak


def _peak_megabytes(process: psutil.Process) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return 0
