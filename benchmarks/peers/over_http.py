"""The running service beside Annif's server, a plain COPY and pyvi, on the same documents."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
import requests

from benchmarks import served
from benchmarks.corpora import records
from benchmarks.peers.contestants import Records, whole
from benchmarks.peers.in_process import ONE_THREAD, Result
from library.site.postgres import EmbeddedPostgres
from tests.service import Service, wait_for

CORPUS = "vntc10"
CORES = os.cpu_count() or 1
QUIET_SECONDS = 30  # for profiles and autovacuum, which neither server should share its cores with
HEADER = "| Work | Classmark | Beside | Ratio |\n|---|---|---|---|"


def rows(annif: Result, python: Path, work: Path, every: int) -> Iterator[str]:
    training, test = records(CORPUS, "train", every), records(CORPUS, "test", every)
    with Service("--workers", str(CORES)) as service:
        service.patch("settings/", json={"retrain_automatically": False}).raise_for_status()
        floor = _copy_rate(service, training)
        rate = len(training) / served.timed_import(service, served.write_records(work / "train.jsonl", training))
        yield _row("Import with topics, documents a second", rate, floor, "COPY with a full-text index")
        yield _row("Keywords, documents a second", _keyword_rate(service), _pyvi_rate(training), f"pyvi, {CORES} cores")
        service.post("models/", json={}).raise_for_status()
        served.wait_for_model(service, len(training))

        unlabelled = [{**record, "topics": [], "id": None} for record in test[: len(training)]]
        rate = len(unlabelled) / served.timed_import(service, served.write_records(work / "test.jsonl", unlabelled))
        yield _row("Import and file, documents a second", rate, floor, "COPY with a full-text index")
        yield _row("Import and file, documents a second", rate, annif.wall_rate, "Annif svc, suggesting only")

        served.wait_until_idle(service)
        time.sleep(QUIET_SECONDS)
        ours = requests.Session()
        ours.headers["Authorization"] = f"Token {service.token}"
        with _annif_server(python, annif.folder) as address, requests.Session() as theirs:

            def suggest(batch: Records) -> requests.Response:
                if len(batch) == 1:
                    return theirs.post(f"{address}/suggest", data={"text": whole(batch[0])})
                return theirs.post(f"{address}/suggest-batch", json={"documents": [{"text": whole(r)} for r in batch]})

            for size in (1, 32):
                peer = _request_rate(suggest, test, size)
                for query, name in (("", ""), ("?explain=false", " without explanations")):

                    def classify(batch: Records, query: str = query) -> requests.Response:
                        sent = [{key: record[key] for key in ("title", "text", "language")} for record in batch]
                        return ours.post(f"{service.url}/api/v1/classify/{query}", json=sent)

                    work_name = f"`classify/`{name}, {size} a request, documents a second"
                    yield _row(work_name, _request_rate(classify, test, size), peer, "Annif's server")

        unseen = served.write_records(work / "unseen.jsonl", ({**record, "topics": []} for record in test))
        for options in ([], ["--no-explain"]):
            took = served.seconds(partial(service.run, "classify", unseen, "--json", *options))
            work_name = f"`{' '.join(['classmark classify', *options])}`, with its start, documents a second"
            yield _row(work_name, len(test) / took, annif.wall_rate, "Annif svc, already loaded")

        (work / "one.txt").write_text(test[0]["text"])
        for arguments in (["--help"], ["classify", work / "one.txt"]):
            took = sorted(served.seconds(partial(service.run, *arguments)) for _ in range(3))[1]
            yield f"| `classmark {arguments[0]}`, seconds | {took:.2f} | | |"


def _row(work: str, ours: float, theirs: float, peer: str) -> str:
    return f"| {work} | {ours:,.0f} | {theirs:,.0f} ({peer}) | {ours / theirs:.2f} x |"


def _copy_rate(service: Service, documents: Records) -> float:
    with psycopg.connect(EmbeddedPostgres(service.data_folder).address, autocommit=True) as database:
        vector = "tsvector GENERATED ALWAYS AS (to_tsvector('simple', text)) STORED"
        database.execute(f"CREATE TABLE floor (id serial PRIMARY KEY, text text, terms {vector})")
        database.execute("CREATE INDEX ON floor USING gin (terms)")
        start = time.perf_counter()
        with database.cursor().copy("COPY floor (text) FROM STDIN") as copy:
            for record in documents:
                copy.write_row([whole(record).replace("\0", "")])
        took = time.perf_counter() - start
        database.execute("DROP TABLE floor")
    return len(documents) / took


def _keyword_rate(service: Service) -> float:
    """Of those left when an import has been filed. The same workers first finish looking for near-duplicates."""
    [(waiting,)] = service.sql("SELECT count(*) FROM library_work WHERE stage = 'keywords'")
    return float(waiting / served.seconds(lambda: served.wait_until_idle(service)))


def _pyvi_rate(documents: Records) -> float:
    """Its rate on one core, taken to scale perfectly to all."""
    from pyvi import ViTokenizer

    sample = documents[:: max(1, len(documents) // 1000)]
    return CORES * len(sample) / served.seconds(lambda: [ViTokenizer.tokenize(whole(record)) for record in sample])


def _request_rate(send: Callable[[Records], requests.Response], documents: Records, size: int) -> float:
    """One client, one request at a time, after a few to warm the server."""
    batches = [documents[first : first + size] for first in range(0, min(len(documents), 40 * size + 400), size)]
    for batch in batches[:3]:
        send(batch).raise_for_status()
    took = served.seconds(lambda: [send(batch).raise_for_status() for batch in batches[3:]])
    return sum(map(len, batches[3:])) / took


@contextmanager
def _annif_server(python: Path, folder: Path) -> Iterator[str]:
    """As Annif's manual runs it in production: gunicorn with a uvicorn worker."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    settings: dict[str, Any] = {"ANNIF_PROJECTS": str(folder / "projects.cfg"), "ANNIF_DATADIR": str(folder / "data")}
    command = ["-m", "gunicorn", "annif:create_app()", "-k", "uvicorn.workers.UvicornWorker", "-b", address]
    with subprocess.Popen(
        [python, *command], env=os.environ | ONE_THREAD | settings, cwd=folder, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_for(lambda: _answers(f"http://{address}/v1/projects"), "Annif's server")
            yield f"http://{address}/v1/projects/peer"
        finally:
            server.terminate()


def _answers(url: str) -> bool:
    with suppress(requests.ConnectionError):
        return requests.get(url, timeout=60).ok
    return False
