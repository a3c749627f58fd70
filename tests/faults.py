"""Faults for the real processes, and the check that the library came through one unharmed.

A trial imports a collection while single documents are being uploaded, lets the fault strike part of the way
through, and then does nothing but start `serve` again if that was killed.
"""

import contextlib
import hashlib
import itertools
import json
import os
import random
import shutil
import subprocess
import threading
import time
from collections import Counter
from dataclasses import dataclass

import psutil
import psycopg
import requests

from library.machine.broker import Queue
from library.machine.waits import FACTOR_VARIABLE
from tests.service import CHECKOUT, wait_for

DEMO = CHECKOUT / "library/demo/en.jsonl"
LABELLED = [record for record in map(json.loads, DEMO.read_text().splitlines()) if record.get("topics")]
# Work has resumed when every lease from the time of the fault is gone, or was renewed by a living worker.
LATEST_LEASE_END = "SELECT now() + %s * interval '1 second'"
OLD_LEASES = """
    SELECT 1 FROM library_work WHERE lease_until <= %(end)s
    UNION SELECT 1 FROM library_job WHERE lease_until <= %(end)s
"""
BUSY = "SELECT 1 FROM library_work UNION SELECT 1 FROM library_job WHERE finished_at IS NULL"


def lease_seconds(env):
    return 30 * float(env.get(FACTOR_VARIABLE, 1))


def latest_lease_end(service):
    def ask():
        with contextlib.suppress(psycopg.OperationalError):
            return service.sql(LATEST_LEASE_END, [lease_seconds(service.env)])

    return wait_for(ask, "the database")[0][0]


def await_resuming(service, end):
    wait_for(lambda: not service.sql(OLD_LEASES, {"end": end}), "the work to resume", pause=0.5)


def text(chance):
    words = chance.choice(LABELLED)["text"].split()
    return " ".join(chance.sample(words, min(len(words), 25)))


def kill(processes):
    assert processes, "there was nothing to kill"
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def kill_process(title):
    return lambda service: kill(service.processes(title)[:1])


def kill_serve(service):
    service.process.kill()
    killed_at = time.monotonic()
    service.process.wait()
    wait_for(lambda: not service.processes(), "serve's processes to end by themselves")
    service.start()
    return killed_at


def kill_everything(service):
    """As near to a power cut as processes can come: all are frozen first, so none sees another die."""
    for process in (everything := service.processes()):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.suspend()
    kill(everything)
    killed_at = time.monotonic()
    service.process.wait()
    service.start()
    return killed_at


def kill_training(service):
    trainer = wait_for(lambda: service.processes("classmark training worker"), "the training worker")
    job = service.post("models/", json={"language": "en"}).json()["id"]
    status = "SELECT status FROM library_job WHERE id = %s"
    wait_for(lambda: service.sql(status, [job]) != [("pending",)], "the training to begin", pause=0.01)
    kill(trainer)
    assert service.sql(status, [job]) == [("running",)], "the training had ended before the kill"


def wipe_messages(service):
    """The workers are held, so that there are messages to lose."""
    workers = [process for process in service.processes(" worker") if process.cmdline()[0].startswith("classmark")]
    for worker in workers:
        worker.suspend()
    try:
        wait_for(lambda: service.sql("SELECT 1 FROM pgmq.q_uploads"), "a message")
        for queue in Queue:
            service.sql(
                f"DELETE FROM pgmq.q_{queue} WHERE msg_id IN (SELECT msg_id FROM pgmq.q_{queue} FOR UPDATE SKIP LOCKED)"
            )
    finally:
        for worker in workers:
            worker.resume()


def fill_disk(service, seconds=12):
    """For a library on `small_disk`. The disk is kept full, whatever is freed meanwhile."""
    disk, until = service.home.parent, time.monotonic() + seconds
    assert disk.is_mount(), "only a filesystem of the test's own is filled"
    with (disk / "ballast").open("wb", buffering=0) as ballast:
        while time.monotonic() < until:
            try:
                ballast.write(bytes(2**20))
            except OSError:
                time.sleep(0.02)
        assert not service.is_healthy()
    (disk / "ballast").unlink()


@contextlib.contextmanager
def small_disk(folder, megabytes=600):
    """Mounts a filesystem in memory on `folder`. Yields False where that is not allowed."""
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=711", "classmark-test", folder]
    mounted = os.geteuid() == 0 and shutil.which("mount") and subprocess.run(command).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


KILLS = {
    "import worker": kill_process("classmark jobs worker"),
    "filing worker": kill_process("classmark filing worker"),
    "upload worker": kill_process("classmark uploads worker"),
    "keyword worker": kill_process("classmark keywords worker"),
    "training": kill_training,
    "schedule": kill_process("classmark schedule"),
    "web server": kill_process("classmark web server"),
    "PostgreSQL": lambda service: kill([p for p in service.processes("/bin/postgres") if p.name() == "postgres"]),
    "serve": kill_serve,
    "every process": kill_everything,
}


@dataclass
class Outcome:
    acknowledged: int
    resumed_after: float  # seconds from the kill, or the end of another fault, until all its work was taken up again
    problems: list[str]


def stop_backups(service):
    """One that falls due on a full disk rightly fails."""
    service.run("shell", "-c", "from library.services.promise import preferences; preferences.change(backup_days=0)")


def teach(service):
    """Give the library a model, so that the documents of a trial are really scored."""
    service.run("shell", "-c", "from library.services.promise.model_versions import set_target; set_target(0.8)")
    service.post("imports/", json=LABELLED).raise_for_status()
    wait_for(lambda: service.sql("SELECT 1 FROM library_trainedmodel WHERE active"), "the first model")


class Trial:
    def __init__(self, service, name, documents, seed=0):
        self.service, self.name, self.documents = service, name, documents
        self.random = random.Random(seed)
        self.uploaded = {}  # the id and the bytes of each acknowledged upload, by its title
        self.problems = []

    def run(self, fault, at):
        """Let `fault` strike when the share `at` of the import's reading and filing is done."""
        [(self.first_id,)] = self.service.sql("SELECT coalesce(max(id), 0) + 1 FROM library_document")
        if fault is fill_disk:
            stop_backups(self.service)
        with self._uploading():
            imported = self.service.post("imports/", files={"file": ("collection.jsonl", self._collection())})
            assert imported.status_code == 202, imported.text
            wait_for(lambda: self._progress() >= at, "the moment to strike", seconds=900, pause=0.2)
            if self._progress() >= 1:
                self.problems.append("the import had ended before the fault, so this trial shows nothing")
            struck = fault(self.service) or time.monotonic()  # starting `serve` again counts as waiting
            end = latest_lease_end(self.service)
            wait_for(self.service.is_healthy, "every process to be back")
        await_resuming(self.service, end)
        resumed_after = time.monotonic() - struck
        path = f"imports/{imported.json()['id']}/"
        wait_for(lambda: not self.service.sql(BUSY), "all work to end", seconds=900, pause=0.5)
        self._check(self.service.get(path).json())
        return Outcome(self.documents + len(self.uploaded), resumed_after, self.problems)

    def _collection(self):
        """Half of the records have an id. The others are known only by their content."""
        titles = [f"{self.name} record {number}" for number in range(self.documents)]
        records = [{"title": title, "text": text(self.random), "language": "en"} for title in titles]
        for record in records[::2]:
            record["id"] = record["title"]
        return "\n".join(map(json.dumps, records))

    @contextlib.contextmanager
    def _uploading(self):
        enough = threading.Event()

        def upload():
            for number in itertools.count():
                name = f"{self.name}-upload-{number}.txt"
                content = f"{LABELLED[number % len(LABELLED)]['text']} {name}".encode()
                with contextlib.suppress(requests.RequestException):
                    reply = self.service.post("documents/", files={"file": (name, content)})
                    if reply.ok:
                        self.uploaded[name] = (reply.json()["id"], content)
                    elif reply.status_code != 503:
                        self.problems.append(f"an upload was answered with {reply.status_code}")
                if enough.wait(0.2):
                    return

        uploader = threading.Thread(target=upload)
        uploader.start()
        try:
            yield
        finally:
            enough.set()
            uploader.join()

    def _progress(self):
        [(read, filed)] = self.service.sql(
            "SELECT count(*), count(*) FILTER (WHERE status <> 'pending') FROM library_document"
            " WHERE id >= %s AND filename = ''",
            [self.first_id],
        )
        return (read + filed) / (2 * self.documents)

    def _check(self, imported):
        def expect(what, found, wanted):
            if found != wanted:
                self.problems.append(f"{what}: {found}, not {wanted}")

        counts = [imported[name] for name in ("status", "created", "updated", "duplicates", "failed")]
        expect("the import's report", counts, ["done", self.documents, 0, 0, 0])
        rows = self.service.sql(
            "SELECT id, coalesce(nullif(filename, ''), title), status FROM library_document WHERE id >= %s",
            [self.first_id],
        )
        held = Counter(name for _, name, _ in rows)
        acknowledged = {f"{self.name} record {number}" for number in range(self.documents)} | self.uploaded.keys()
        expect("documents lost", len(acknowledged - held.keys()), 0)
        expect("documents doubled", sum(count > 1 for count in held.values()), 0)
        expect("states other than archived and review", {state for *_, state in rows} - {"archived", "review"}, set())
        for name, (document, content) in self.uploaded.items():
            digest = hashlib.sha256(content).hexdigest()
            file = self.service.home / "files/originals" / digest[:2] / digest
            kept = self.service.sql("SELECT original_id FROM library_document WHERE id = %s", [document])
            expect(f"the original of {name} is intact", kept == [(digest,)] and file.read_bytes() == content, True)
        expect("documents filed twice by one model", filed_twice(self.service), 0)
        # The first daily backup may have begun just now.
        ended_badly = "SELECT kind, error FROM library_job WHERE status <> 'done' AND finished_at IS NOT NULL"
        expect("failed jobs", self.service.sql(ended_badly), [])
        expect("active models", self.service.sql("SELECT count(*) FROM library_trainedmodel WHERE active"), [(1,)])
        expect("stray processes", self._strays(), [])

    def _strays(self):
        """Processes that do not descend from the running `serve`."""
        everything = self.service.processes()
        serve = psutil.Process(self.service.process.pid)
        family = {serve, *serve.children(recursive=True)}
        return [process.cmdline() for process in everything if process not in family and process.is_running()]


def filed_twice(service):
    repeated = "SELECT 1 FROM library_label WHERE source = 'model' GROUP BY document_id, model_id HAVING count(*) > 1"
    return len(service.sql(repeated))
