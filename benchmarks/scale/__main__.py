import argparse
import shutil
import sys
import time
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


def grow(service: Service, documents: Recombined, size: int, folder: Path) -> Iterator[Figure]:
    count = size - documents.made
    path = served.write_records(folder / "grow.jsonl", documents.take(count))
    yield "Import, documents a second", count / served.timed_import(service, path)
    skip_keywords(service)
    start, peak = time.perf_counter(), 0.0
    job = service.post("models/", json={}).json()["id"]
    trainers = service.processes("training")
    while (state := service.get(f"jobs/{job}/").json())["status"] in ("pending", "running"):
        trainers = [process for process in trainers if process.is_running()] or service.processes("training")
        peak = max(peak, *(peak_megabytes(process) for process in trainers))
        time.sleep(0.5)
    if state["status"] != "done":
        raise SystemExit(f"The training failed: {state['error']}")
    yield "Training, s", time.perf_counter() - start
    yield "Training, peak MB", peak
    served.wait_until_idle(service)
    service.sql("VACUUM ANALYZE")  # as autovacuum will have, a minute after an import
    for name, milliseconds in pages.page_times(service, size).items():
        yield f"{name}, ms", milliseconds
    yield "All of `serve` when idle, MB", sum(map(shared_megabytes, service.processes()))


def skip_keywords(service: Service) -> None:
    """What follows filing at low priority takes longer than the import, and would disturb every figure."""
    service.sql("DELETE FROM library_work WHERE stage <> 'filing'")


def peak_megabytes(process: psutil.Process) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return 0


def shared_megabytes(process: psutil.Process) -> float:
    """Its memory, with pages that several processes share counted once in all."""
    with suppress(psutil.Error):
        return float(process.memory_full_info().pss / 2**20)
    return 0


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
    yield "Merging a topic, ms for 1,000 documents", 1e6 * (time.perf_counter() - start) / moved


def under_load(service: Service, documents: Recombined, count: int, folder: Path) -> Iterator[Figure]:
    texts = [record["text"] for record in documents.take(20)]
    importing = served.start_import(service, served.write_records(folder / "more.jsonl", documents.take(count)))
    job = service.post("models/", json={}).json()["id"]
    time.sleep(2)
    uploads = [served.timed_upload(service, f"{number}.txt", text) for number, text in enumerate(texts)]
    yield "Slowest of 20 uploads during an import and a training, s", max(uploads)
    service.post(f"jobs/{job}/cancel/")
    served.finish_import(service, importing)
    skip_keywords(service)
    start = time.perf_counter()
    service.post(f"imports/{importing}/undo/").raise_for_status()
    wait_for(lambda: service.get(f"imports/{importing}/").json()["undone_at"], "the undo", served.HOURS, 0.25)
    yield f"Undoing an import of {count:,}, s", time.perf_counter() - start
    skip_keywords(service)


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
                steps = grow(service, documents, size, folder), under_load(service, documents, sizes[0] // 3, folder)
                for name, value in (figure for step in (*steps, keep(service, folder)) for figure in step):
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
