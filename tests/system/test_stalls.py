"""Somebody holds a lock and does not let go: a paused command, or a program on the same database."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from library.machine import file_locks
from library.services.base.locks import Lock
from library.site import binaries
from tests.service import PATIENCE, SHORT_WAITS, Service, wait_for

pytestmark = pytest.mark.slow
BUSY = "The library is busy"
WAITING = "SELECT count(*) FROM pg_locks WHERE NOT granted"
# An import in the middle of a batch: it has written rows, and is not running a statement.
MID_BATCH = """
    SELECT 1 FROM pg_stat_activity JOIN pg_locks USING (pid)
    WHERE application_name = 'classmark' AND state = 'idle in transaction' AND locktype = 'advisory' AND objid = %s
      AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'library_document'::regclass AND mode = 'RowExclusiveLock')
      AND pid NOT IN (SELECT pid FROM pg_locks WHERE relation = 'library_job'::regclass)
      AND EXISTS (SELECT 1 FROM library_job WHERE kind = 'import' AND status = 'running' AND progress < 0.5)
      AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = x'436C6D6C'::int) -- claim_import
"""


@pytest.fixture(scope="module")
def service():
    with Service(env=SHORT_WAITS) as running:
        yield running


@contextmanager
def holding(service, statement, parameters=None):
    with service.connect() as database:
        database.execute(statement, parameters)
        yield


def pause_mid_batch(service, command):
    def is_caught():
        assert command.poll() is None, command.communicate()
        command.send_signal(signal.SIGSTOP)
        if service.sql(MID_BATCH, [int(Lock.TOPICS_IN_USE)]):
            return True
        command.send_signal(signal.SIGCONT)
        return False

    wait_for(is_caught, "the import to be within a batch", pause=0.02)


def new_topics(service, *names):
    return [service.post("topics/", json={"name": name}).json()["id"] for name in names]


def filed(service, text):
    document = service.post("documents/", json={"text": text}).json()["id"]
    wait_for(lambda: service.get(f"documents/{document}/").json()["status"] != "pending", "filing")
    return document


def test_a_paused_import_stops_a_merge_and_nothing_else_and_then_goes_on(service, tmp_path):
    one, other = new_topics(service, "Rivers", "Streams")
    rows = [{"id": f"r{number}", "text": f"Report number {number} on the harvest."} for number in range(3000)]
    (tmp_path / "list.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with (
        service.running("import_documents", tmp_path / "list.jsonl", "--json") as command,
        ThreadPoolExecutor(8) as pool,
    ):
        pause_mid_batch(service, command)
        merge = pool.submit(service.post, f"topics/{one}/merge/", json={"into": other})
        wait_for(lambda: service.sql(WAITING) != [(0,)], "the merge to wait")
        uploads = [pool.submit(service.post, "documents/", json={"text": f"Upload {n}."}) for n in range(7)]

        assert service.is_healthy()
        assert service.signed_in().get(f"{service.url}/admin/imports/").status_code == 200
        assert (merge.result().status_code, BUSY in merge.result().json()["detail"]) == (503, True)
        assert [upload.result().status_code for upload in uploads] == [201] * 7

        # As after half a minute's pause. A worker does a later job, and leaves this one alone.
        service.sql("UPDATE library_job SET lease_until = now() WHERE kind = 'import'")
        later = service.post("imports/", json=[{"text": "A later import."}]).json()["id"]
        wait_for(lambda: service.get(f"imports/{later}/").json()["status"] == "done", "the later import")
        command.send_signal(signal.SIGCONT)
        output, errors = command.communicate(timeout=PATIENCE)

    assert (command.returncode, "taken over" in errors) == (0, False), errors
    assert (json.loads(output)["created"], json.loads(output)["failed"]) == (3000, 0)
    assert service.sql("SELECT count(*) FROM library_document WHERE external_id LIKE 'r%'") == [(3000,)]
    assert service.post(f"topics/{one}/merge/", json={"into": other}).status_code == 200


def test_reading_and_logging_in_go_on_while_every_writer_waits_and_each_is_told(service):
    document, [topic] = filed(service, "A row that somebody has locked."), new_topics(service, "Locked")
    browser = service.signed_in()
    page = {"Accept": "text/html", "X-CSRFToken": browser.cookies["csrftoken"]}
    with (
        holding(service, "SELECT 1 FROM library_document WHERE id = %s FOR UPDATE", [document]),
        ThreadPoolExecutor(41) as pool,
    ):
        address = f"{service.url}/admin/documents/{document}/act/"
        form = pool.submit(browser.post, address, {"action": "trash"}, headers=page, timeout=PATIENCE)
        wait_for(lambda: service.sql(WAITING) != [(0,)], "the form to wait")
        writers = [pool.submit(service.patch, f"documents/{document}/", json={"title": "New"}) for _ in range(40)]
        wait_for(lambda: service.sql(WAITING)[0][0] >= 6, "the writers to wait")

        assert service.is_healthy()
        assert service.signed_in().get(f"{service.url}/admin/documents/{document}/").status_code == 200
        assert service.get(f"topics/{topic}/").status_code == 200
        assert service.post("classify/", json=[{"text": "Only a question."}]).status_code == 200
        assert not all(writer.done() for writer in writers)
        for reply in (waiting.result() for waiting in [form, *writers]):
            assert (reply.status_code, BUSY in reply.text, "Retry-After" in reply.headers) == (503, True, True)
    assert "<h1>" in form.result().text
    assert service.get(f"documents/{document}/").json()["title"] == ""


def test_a_worker_that_gives_up_on_a_lock_counts_it_against_no_document(service):
    with holding(service, "LOCK library_searchentry IN EXCLUSIVE MODE"):
        document = service.post("documents/", json={"text": "It waits to be filed."}).json()["id"]
        attempts = "SELECT attempts FROM library_work WHERE document_id = %s AND lease IS NOT NULL"
        wait_for(lambda: service.sql(attempts, [document]) == [(1,)], "a worker to try")
        wait_for(lambda: service.sql(attempts, [document]) == [(0,)], "the attempt to be given back")
    wait_for(lambda: service.get(f"documents/{document}/").json()["status"] == "review", "filing")


def test_a_command_gives_up_on_a_locked_table_with_a_plain_message(service, tmp_path):
    (tmp_path / "topics.tsv").write_text("<http://example.org/1>\tLakes\n")
    with holding(service, "LOCK library_topic IN EXCLUSIVE MODE"):
        done = service.run("import_topics", tmp_path / "topics.tsv", check=False)
    assert (done.returncode, done.stderr.startswith(BUSY), "Traceback" in done.stderr) == (1, True, False)


def test_a_command_paused_while_it_opens_the_database_stops_no_process_from_being_replaced(service):
    with file_locks.acquire(service.home / "postgres/control.lock"):
        for _ in range(2):
            [worker] = service.processes("classmark uploads worker")
            worker.kill()
            wait_for(lambda: set(service.processes("classmark uploads worker")) - {worker}, "a new worker", 30)  # noqa: B023


def test_filing_goes_on_when_a_worker_is_replaced_during_pg_dump(service):

    # Nobody reads its output, so it stays in its transaction, with a lock on every table.
    pg_dump = binaries.program("pg_dump")
    filed(service, "Enough to fill a pipe. " * 20_000)
    with subprocess.Popen([pg_dump, service.database_address], stdout=subprocess.PIPE) as dump:
        try:
            dump.stdout.read(1)
            [worker] = service.processes("classmark uploads worker")
            for process in service.processes(" worker"):
                if process.cmdline()[0].startswith("classmark"):
                    process.kill()
            wait_for(lambda: not worker.is_running() and service.is_healthy(), "new workers")
            filed(service, "Sent during the dump.")
            assert service.sql("SELECT 1 FROM pg_locks WHERE relation = 'pgmq.q_uploads'::regclass AND granted")
            assert dump.poll() is None
        finally:
            dump.kill()
