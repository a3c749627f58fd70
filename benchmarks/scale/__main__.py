import argparse
import shutil
import sys
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import scale, served
from benchmarks.scale import pages
from benchmarks.scale.documents import Recombined
from benchmarks.tables import print_table
from tests.service import Service, reachable_folder, wait_for

Figure = tuple[str, float]
FILE_EVERY = 20  # one document in so many is a file, so that backups and `verify` have originals to read
IDLE_SECONDS = 65  # a worker gives its memory back after a minute without work


def grow(service: Service, documents: Recombined, size: int, folder: Path) -> Iterator[Figure]:
    files = (size - service.get("documents/").json()["count"]) // FILE_EVERY
    with zipfile.ZipFile(folder / "files.zip", "w") as archive:
        for record in documents.take(files):
            archive.writestr(f"{record['id']}.txt", record["text"])
    yield "Import of text files, a second", files / served.timed_import(service, folder / "files.zip")
    served.wait_until_idle(service)

    count = size - service.get("documents/").json()["count"]
    path = served.write_records(folder / "grow.jsonl", documents.take(count))
    filing = served.timed_import(service, path)
    yield "Import of records until filed and searchable, a second", count / filing
    rest = served.seconds(lambda: served.wait_until_idle(service))
    yield "The same until keywords and near-duplicates are found too", count / (filing + rest)

    start, peak = time.perf_counter(), 0.0
    job = service.post("models/", json={}).json()["id"]
    trainers = service.processes("training")
    while (state := service.get(f"jobs/{job}/").json())["status"] in ("pending", "running"):
        trainers = [process for process in trainers if process.is_running()] or service.processes("training")
        peak = max(peak, 0, *(peak_megabytes(process) for process in trainers))
        time.sleep(0.5)
    if state["status"] != "done":
        raise SystemExit(f"The training failed: {state['error']}")
    yield "Training, s", time.perf_counter() - start
    yield "Training, peak MB", peak
    served.wait_until_idle(service)


def browse(service: Service, size: int) -> Iterator[Figure]:
    start = time.monotonic()
    yield from pages.page_times(service, pages.addresses(service, size))
    service.post("classify/", json=[{"text": "bóng đá"}]).raise_for_status()  # so the web server holds the model too
    time.sleep(max(0, start + IDLE_SECONDS - time.monotonic()))
    yield "All of `serve` when idle, MB", sum(map(shared_megabytes, service.processes()))


def peak_megabytes(process: psutil.Process) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return 0


def shared_megabytes(process: psutil.Process) -> float:
    """Its memory, with pages that several processes share counted once in all."""
    with suppress(psutil.Error):
        return float(process.memory_full_info().pss / 2**20)
    return 0


def under_load(service: Service, documents: Recombined, count: int, folder: Path) -> Iterator[Figure]:
    """Uploads, one after another, for as long as an import lasts; then that import is undone and purged."""
    path = served.write_records(folder / "more.jsonl", ({**record, "topics": []} for record in documents.take(count)))
    job, importing, uploads = service.post("models/", json={}).json()["id"], served.start_import(service, path), []
    while service.get(f"imports/{importing}/").json()["status"] in ("pending", "running"):
        uploads.append(served.timed_upload(service, "upload.txt", next(documents.take(1))["text"]))
        time.sleep(0.5)
    if service.get(f"jobs/{job}/").json()["status"] != "running":
        raise SystemExit("The training ended before the import did, so the uploads were not timed beside both.")
    yield "Slowest upload during an import and a training, s", max(uploads)
    service.post(f"jobs/{job}/cancel/")
    served.wait_until_idle(service)

    service.post(f"imports/{importing}/undo/").raise_for_status()
    yield "Undoing an import of a fifth of the library, s", served.seconds(lambda: wait_for_jobs(service))
    served.wait_until_idle(service)
    yield from pages.page_times(service, pages.bin_addresses(count), "The bin's first request, ms")
    pages.Browser(service).visit("POST /admin/bin/empty/", {"until": "2100-01-01"}).raise_for_status()
    yield "Emptying the bin of them, s", served.seconds(lambda: wait_for_jobs(service))


def wait_for_jobs(service: Service) -> None:
    unfinished = "SELECT 1 FROM library_job WHERE status IN ('pending', 'running')"
    wait_for(lambda: not service.sql(unfinished), "the jobs", served.HOURS, 0.25)
    if failed := service.get("jobs/?status=failed").json()["results"]:
        raise SystemExit(f"A job failed: {failed[0]}")


def keep(service: Service, folder: Path) -> Iterator[Figure]:
    for command, file in (("export_documents", "export.jsonl"), ("backup", "library.backup"), ("verify", None)):
        arguments = [command, folder / file] if file else [command]
        yield f"`{command}`, s", served.seconds(lambda: service.run(*arguments))  # noqa: B023
    empty = Service()
    try:
        yield "`restore`, s", served.seconds(lambda: empty.run("restore", folder / "library.backup"))
    finally:
        empty.close()
        (folder / "library.backup").unlink()
    *_, into, merged = service.get("topics/").json()["results"]
    start = time.perf_counter()
    moved = service.post(f"topics/{merged['id']}/merge/", json={"into": into["id"]}).json()["documents"]
    yield "Merging a topic, ms for each 1,000 documents", 1e6 * (time.perf_counter() - start) / moved


def main() -> None:
    parser = argparse.ArgumentParser(description=scale.__doc__)
    parser.add_argument("--size", type=int, default=30_000, help="the smaller size; the larger is ten times it")
    parser.add_argument("--crowd", type=float, default=300, help="seconds of concurrent clients")
    options = parser.parse_args()
    sizes, folder = [options.size, 10 * options.size], reachable_folder()
    documents, columns = Recombined(every=max(1, 10_000 // options.size)), [{}, {}]
    try:
        with Service("--workers", "2") as service:
            service.patch("settings/", json={"retrain_automatically": False}).raise_for_status()
            for size, column in zip(sizes, columns, strict=True):
                steps = [grow(service, documents, size, folder), browse(service, size)]
                steps += [under_load(service, documents, size // 5, folder), keep(service, folder)]
                for name, value in (figure for step in steps for figure in step):
                    column[name] = value
                    print(f"{size:,}: {name}: {value:,.1f}", file=sys.stderr, flush=True)
            texts = [record["text"] for record in documents.take(200)]
            replies = pages.crowd(service, sizes[1], texts, options.crowd)
    finally:
        shutil.rmtree(folder)
    small, large = columns
    rows = (
        [name, *(f"{value:,.{int(value < 20)}f}" for value in (one, large[name], large[name] / one))]
        for name, one in small.items()
    )
    print_table("Documents in the library", ["Measure", *(f"{size:,}" for size in sizes), "Ratio"], rows)
    print(f"\n{pages.CLIENTS} clients for {options.crowd:.0f} s: {dict(replies)}")


main()
