"""Driving a running `serve` through its API, for the benchmarks that measure the whole service."""

import gzip
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import quantiles
from typing import Any

import orjson

from tests.service import Service, wait_for

HOURS = 4 * 3600


def write_records(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    with gzip.open(path, "wb", compresslevel=1) if path.suffix == ".gz" else path.open("wb") as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)
    return path


def start_import(service: Service, path: Path) -> int:
    with path.open("rb") as file:
        reply = service.post("imports/", files={"file": file})
    reply.raise_for_status()
    return int(reply.json()["id"])


def finish_import(service: Service, import_id: int) -> dict[str, Any]:
    def ended() -> dict[str, Any] | None:
        state = service.get(f"imports/{import_id}/").json()
        return state if state["status"] in ("done", "failed") else None

    state = wait_for(ended, "the import", HOURS, pause=0.25)
    if state["status"] != "done" or state["failed"]:
        raise SystemExit(f"The import did not succeed: {state}")
    return dict(state)


def timed_import(service: Service, path: Path) -> float:
    """Seconds from the upload's first byte until every document is filed and searchable."""
    assert service.token  # made by a command, which is no part of the import
    return seconds(lambda: finish_import(service, start_import(service, path)))


def wait_for_model(service: Service, documents: int) -> dict[str, Any]:
    """The active model, once it has learned from so many documents."""

    def trained() -> list[dict[str, Any]]:
        if failed := service.get("jobs/?status=failed").json()["results"]:
            raise SystemExit(f"A job failed: {failed[0]}")
        models = service.get("models/?active=true").json()["results"]
        return [model for model in models if model["documents"] >= documents]

    return dict(wait_for(trained, "the model", HOURS, pause=0.5)[0])


def wait_until_idle(service: Service) -> None:
    wait_for(lambda: not service.sql("SELECT 1 FROM library_work LIMIT 1"), "the workers", HOURS, pause=0.5)


def timed_upload(service: Service, name: str, text: str) -> float:
    """Seconds from sending one file until its status is final."""

    def upload() -> None:
        document = service.post("documents/", files={"file": (name, text.encode())}).json()
        if document["duplicate"]:
            raise SystemExit(f"{name} was already in the library, so there was nothing to time.")
        path = f"documents/{document['id']}/"
        wait_for(lambda: service.get(path).json()["status"] != "pending", "the upload", pause=0.02)

    return seconds(upload)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def percentile_95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1]
