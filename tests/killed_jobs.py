"""Each kind of job, killed at its worst moments, and the check that it then ended rightly and did everything once.

A job is too quick to be hit by timing. So a trigger holds its worker at a chosen statement, and there it is killed:
inside the transaction of a batch, and then again when all its work is done but the job has not ended.
"""

import contextlib
import json
import random
import time

from library.services.base.id_arrays import as_text
from tests import faults, remote_repository
from tests.faults import BUSY, LABELLED, Outcome
from tests.service import CHECKOUT, Service, wait_for

STOCK = 2100  # more than one batch of every job
_GATE = 7  # the number of an advisory lock
_TRIGGERS = f"""
    CREATE TABLE gate (kind text, moment text, nth int);
    CREATE SEQUENCE passed;
    CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE chosen int := (
        SELECT nth FROM gate WHERE moment = TG_ARGV[0] AND kind = coalesce(to_jsonb(OLD)->>'kind', kind)
    );
    BEGIN
        IF chosen IS NOT NULL THEN IF nextval('passed') = chosen THEN
            SET LOCAL lock_timeout = 0;
            PERFORM pg_advisory_xact_lock_shared({_GATE});
        END IF; END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER gate_batch AFTER UPDATE OF attempts ON library_job
    FOR EACH ROW WHEN (OLD.lease = NEW.lease) EXECUTE FUNCTION gate('batch');
    CREATE TRIGGER gate_end AFTER UPDATE OF status ON library_job
    FOR EACH ROW WHEN (NEW.status = 'done') EXECUTE FUNCTION gate('end');
    CREATE TRIGGER gate_merge AFTER DELETE ON library_searchsegment FOR EACH ROW EXECUTE FUNCTION gate('merge')
"""
_HELD = f"SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND (classid, objid) = (0, {_GATE}) AND NOT granted"
_OF_STOCK = "source = 'stock'"


@contextlib.contextmanager
def library(env):
    with contextlib.closing(Service(env=env)) as service:
        (folder := service.home.parent / "watched").mkdir()
        service.env |= {"CLASSMARK_WATCH_FOLDER": str(folder), "CLASSMARK_WATCH_SECONDS": "1"}
        service.start()
        faults.stop_backups(service)
        faults.teach(service)
        service.patch("settings/", json={"retrain_automatically": False, "spot_check_share": 0}).raise_for_status()
        service.sql(_TRIGGERS)
        yield Library(service, folder)


class Library:
    """Each method in `TRIALS` makes what it needs, so they may come in any order."""

    def __init__(self, service, watched):
        self.service, self.watched, self.random = service, watched, random.Random(0)
        self.waits, self.problems = [], []

    def run(self, kind):
        self.waits, self.problems = [], []
        first = self.value("SELECT coalesce(max(id), 0) FROM library_job")
        TRIALS[kind](self)
        failed = self.service.sql("SELECT kind, error FROM library_job WHERE status <> 'done' AND id > %s", [first])
        self.expect("jobs that did not end well", failed, [])
        return Outcome(0, max(self.waits), self.problems)

    def expect(self, what, found, wanted):
        if found != wanted:
            self.problems.append(f"{what}: {found}, not {wanted}")

    def value(self, statement, *parameters):
        return self.service.sql(statement, parameters or None)[0][0]

    def count(self, rows, *parameters):
        return self.value(f"SELECT count(*) FROM library_{rows}", *parameters)

    def post(self, path, json=None, **options):
        reply = self.service.post(path, json=json, **options)
        assert reply.ok, reply.text
        return reply.json()

    def settle(self):
        wait_for(lambda: not self.service.sql(BUSY), "all work to end", seconds=900, pause=0.5)

    def submit(self, kind, queue="jobs", **arguments):
        """For a job that the API does not start. The schedule finds its row."""
        self.service.sql(
            "INSERT INTO library_job (kind, arguments, queue, status, progress, step, result, error, cancel_requested,"
            " attempts, created_at) VALUES (%s, %s, %s, 'pending', 0, '', '{}', '', false, 0, now())",
            [kind, json.dumps(arguments), queue],
        )

    def killed(self, kind, start, batch=None):
        """Returns the job's result. With `batch`, it is first killed as it is about to commit that one."""
        first = self.value("SELECT coalesce(max(id), 0) FROM library_job")
        own = "FROM library_job WHERE kind = %s AND id > %s"

        def queue():
            return self.value(f"SELECT queue {own}", kind, first)

        self.kill_at(kind, [*([("batch", batch)] if batch else []), ("end", 1)], start, queue)
        self.settle()
        self.expect("jobs", self.value(f"SELECT count(*) {own}", kind, first), 1)
        return self.value(f"SELECT result {own}", kind, first)

    def kill_at(self, kind, moments, start, queue):
        service = self.service

        def choose(moment, nth):
            service.sql("DELETE FROM gate; SELECT setval('passed', 1, false)")
            service.sql("INSERT INTO gate VALUES (%s, %s, %s)", [kind, moment, nth])

        with service.connect(autocommit=True) as gate:
            gate.execute("SELECT pg_advisory_lock(%s)", [_GATE])
            choose(*moments[0])
            start()
            for following in [*moments[1:], ("never", 0)]:
                [(backend,)] = wait_for(lambda: gate.execute(_HELD).fetchall(), f"{kind} to come to its gate")
                workers = service.processes(f"classmark {queue()} worker")
                faults.kill(workers)
                killed_at, end = time.monotonic(), faults.latest_lease_end(service)
                # Or its statement would go on once the gate opened, as if the kill had come a moment later.
                gate.execute("SELECT pg_terminate_backend(%s, 60000)", [backend])
                choose(*following)
                faults.await_resuming(service, end)
                self.waits.append(time.monotonic() - killed_at)

    def records(self, count, name):
        return [{"id": f"{name}-{n}", "text": faults.text(self.random), "language": "en"} for n in range(count)]

    def imported(self, records, source):
        started = self.post(f"imports/?source={source}", records)
        self.settle()
        return started["id"]

    def stock(self):
        """The ids of the records that trials share."""
        if not self.count(f"document WHERE {_OF_STOCK}"):
            self.imported(self.records(STOCK, "stock"), "stock")
        return [key for (key,) in self.service.sql(f"SELECT id FROM library_document WHERE {_OF_STOCK} ORDER BY id")]

    def waiting(self):
        """How many documents wait for review in Turkish, which has no model."""
        if not self.count("document WHERE language = 'tr'"):
            lines = (CHECKOUT / "library/demo/tr.jsonl").read_text().splitlines()
            self.imported([{"text": json.loads(line)["text"], "language": "tr"} for line in lines], "turkish")
        return self.count("document WHERE language = 'tr' AND status = 'review'")

    def drafted(self, ids):
        change = {"action": "set_field", "field": "publisher", "value": f"Press {self.random.random()}"}
        return f"bulk_edits/{self.post('bulk_edits/', {'documents': ids, **change})['id']}/", change["value"]

    def binned(self):
        """Puts 600 new documents in the bin, and returns how many it holds."""
        name = f"binned{self.random.random()}"
        self.post(f"imports/{self.imported(self.records(600, name), name)}/undo/")
        self.settle()
        return self.count("document WHERE status = 'trashed'")

    def now(self):
        return self.value("SELECT now()").isoformat()


def _import(own):
    name = f"import{own.random.random()}"
    own.killed("import", lambda: own.post(f"imports/?source={name}", own.records(1100, name)), batch=2)
    own.expect("documents", own.count("document WHERE source = %s", name), 1100)
    counted = own.service.sql("SELECT created, duplicates FROM library_import ORDER BY id DESC LIMIT 1")
    own.expect("its counts", counted, [(1100, 0)])


def _undo_import(own):
    name = f"undone{own.random.random()}"
    imported = own.imported(own.records(1100, name), name)
    result = own.killed("undo_import", lambda: own.post(f"imports/{imported}/undo/"), batch=2)
    own.expect("binned", (result["binned"], result["spared"]), (1100, 0))
    own.expect(
        "binned once", own.count("document WHERE source = %s AND status = 'trashed' AND revision = 1", name), 1100
    )


def _preview_edit(own):
    ids, made = own.stock(), []
    own.killed("preview_edit", lambda: made.append(own.drafted(ids)[0]))
    own.expect("the preview", own.service.get(made[0]).json()["preview"]["outcomes"], {"changed": STOCK})


def _bulk_edit(own):
    path, value = own.drafted(own.stock()[:600])
    versions = own.count("version")
    result = own.killed("bulk_edit", lambda: own.post(f"{path}apply/"), batch=2)
    own.expect("changed", (result["changed"], own.count("document WHERE publisher = %s", value)), (600, 600))
    own.expect("new versions", own.count("version") - versions, 600)
    own.expect("its rows", own.service.get(f"{path}documents/").json()["count"], 600)


def _undo_edit(own):
    path, value = own.drafted(own.stock()[:600])
    own.post(f"{path}apply/")
    own.settle()
    versions = own.count("version")
    result = own.killed("undo_edit", lambda: own.post(f"{path}undo/"), batch=2)
    own.expect("put back", (result["restored"], own.count("document WHERE publisher = %s", value)), (600, 0))
    own.expect("new versions", own.count("version") - versions, 600)


def _harvest(own):
    name = own.random.random()
    with remote_repository.serving() as remote:
        entries = [remote_repository.entry(number, f"Harvested {name} {number}") for number in range(20)]
        remote.pages = {
            "": remote_repository.page(*entries[:10], token="on"),
            "on": remote_repository.page(*entries[10:]),
        }
        result = own.killed("harvest", lambda: own.post("repositories/", {"url": remote.url, "every_days": 0}))
    repository = own.service.get("repositories/").json()["results"][-1]
    own.expect("records, and imports", (result["records"], len(repository["imports"])), (20, 1))
    own.expect("documents", own.count("document WHERE starts_with(title, %s)", f"Harvested {name} "), 20)


def _read_again(own):
    name = f"read{own.random.random()}"
    own.imported(own.records(5, name), name)
    # As an earlier release left a text in a font from before Unicode.
    misread = "Céng hoµ x· héi chñ nghÜa ViÖt Nam ®éc lËp tù do h¹nh phóc, nh÷ng d©n téc häc tËp"
    own.service.sql("UPDATE library_document SET abstract = %s WHERE source = %s", [misread, name])
    result = own.killed("read_again", lambda: own.post(f"documents/read_again/?source={name}"), batch=3)
    own.expect("changed, and unchanged", (result["changed"], result["unchanged"]), (5, 0))
    versions = "version JOIN library_document document ON document.id = document_id WHERE source = %s"
    own.expect("versions", own.count(versions, name), 5)


def _propose(own):
    own.waiting()
    result = own.killed("propose", lambda: own.post("proposed_topics/", {"language": "tr"}))
    own.expect("proposals", own.count("proposedtopic WHERE language = 'tr'"), max(result["proposed"], 1))


def _split_proposal(own):
    own.waiting()
    own.post("proposed_topics/", {"language": "tr"})
    own.settle()
    [whole, *others] = own.service.get("proposed_topics/?language=tr").json()["results"]
    result = own.killed("split_proposal", lambda: own.post(f"proposed_topics/{whole['id']}/split/"))
    now = {proposal["id"] for proposal in own.service.get("proposed_topics/?language=tr").json()["results"]}
    new = now - {other["id"] for other in others}
    own.expect("its halves", (len(new), new), (2, set(result["proposals"])))


def _train(own):
    models = own.count("trainedmodel")
    result = own.killed("train", lambda: own.post("models/", {"language": "en"}))
    _expect_one_new_model(own, models, result)


def _replace_model(own):
    document = own.value("SELECT min(id) FROM library_document WHERE filing = 'confirmed' AND trashed_at IS NULL")
    own.service.sql("UPDATE library_trainedmodel SET held = true WHERE active")
    own.service.request("DELETE", f"documents/{document}/").raise_for_status()
    models = own.count("trainedmodel")
    result = own.killed("replace_model", lambda: own.service.post(f"documents/{document}/purge/").raise_for_status())
    _expect_one_new_model(own, models, result)
    own.expect("held models", own.count("trainedmodel WHERE active AND held AND NOT knows_purged"), 1)


def _expect_one_new_model(own, before, result):
    own.expect("new models", own.count("trainedmodel") - before, 1)
    own.expect("active", own.service.sql("SELECT id FROM library_trainedmodel WHERE active"), [(result.get("model"),)])


def _compare(own):
    models, asked = own.count("trainedmodel"), {"language": "en", "methods": ["linear", "keywords"], "folds": 2}
    result = own.killed("compare", lambda: own.post("comparisons/", asked), batch=2)
    scored = own.count("comparisonresult WHERE comparison_id = %s AND model_id IS NOT NULL", result["comparison"])
    own.expect("results, and new models", (scored, own.count("trainedmodel") - models), (2, 2))


def _install_encoder(own):
    folder = own.watched.with_name(f"encoder{own.random.random()}")
    made = f"from pathlib import Path; from tests import encoders; encoders.demo_model(Path({str(folder)!r}))"
    own.service.run("shell", "-c", made)
    entries = own.count("auditentry WHERE action = 'install_encoder'")
    result = own.killed("install_encoder", lambda: own.submit("install_encoder", "training", folder=str(folder)))
    own.expect("installations", own.count("auditentry WHERE action = 'install_encoder'") - entries, 1)
    files = [file.stem for file in (own.service.home / "files/encoders").iterdir()]
    own.expect("its files", files, [result["sha256"]])
    own.service.sql("DELETE FROM library_installedencoder")


def _decide_again(own):
    waiting = own.waiting()
    result = own.killed("decide_again", lambda: own.submit("decide_again", language="tr"))
    own.expect("queued, and still in review", (result["documents"], own.waiting()), (waiting, waiting))


def _keywords(own):
    own.stock()
    found = own.count("keywords")
    result = own.killed("keywords", lambda: own.submit("keywords"))
    own.expect("queued, and with keywords", (result["documents"], own.count("keywords")), (found, found))


def _recall(own):
    own.stock()
    own.service.sql(
        'INSERT INTO library_tightening (language, kept, target, checked, "right", since, affected, created_at)'
        " VALUES ('en', 0, 0.8, 40, 10, '2000-01-01', 1, now())"
    )
    filed = own.count("document WHERE filing = 'automatic' AND trashed_at IS NULL")
    labels = own.count("label")
    result = own.killed("recall", lambda: own.post("promises/en/recall/"), batch=2 if filed > 1000 else 1)
    own.expect("recalled, and withdrawals", (result["recalled"], own.count("label") - labels), (filed, filed))
    own.post("promises/en/lift/")
    own.settle()


def _trash(own):
    ids = own.stock()[-600:]
    result = own.killed("trash", lambda: own.submit("trash", documents=as_text(ids)), batch=2)
    binned = own.count(f"document WHERE {_OF_STOCK} AND status = 'trashed'")
    own.expect("binned", (result["trashed"], binned), (600, 600))
    own.submit("restore_bin", until=own.now())
    own.settle()


def _restore_bin(own):
    binned, documents = own.binned(), own.count("document")
    result = own.killed("restore_bin", lambda: own.submit("restore_bin", until=own.now()), batch=2)
    own.expect("restored", (result["restored"], own.count("document WHERE trashed_at IS NULL")), (binned, documents))


def _empty_bin(own):
    binned, documents = own.binned(), own.count("document")
    result = own.killed("empty_bin", lambda: own.submit("empty_bin", until=own.now()), batch=2)
    own.expect("purged", (result["purged"], documents - own.count("document")), (binned, binned))


def _backup(own):
    backups = own.count("backup")
    result = own.killed("backup", lambda: own.submit("backup", "training"))
    own.expect("new backups", own.count("backup") - backups, 1)
    checked = own.service.run("restore", "--dry-run", own.service.home / "backups" / result["file"], check=False)
    own.expect("what a restore says against it", (checked.returncode, checked.returncode and checked.stderr), (0, 0))


def _verify(own):
    result = own.killed("verify", lambda: own.submit("verify", "training"))
    lost = own.count("faultyfile WHERE fault <> 'stray'")  # a killed training may leave a stray file
    own.expect("lost files, and whether any was read", (lost, result["files"] > 0), (0, True))


def _watch(own):
    name, imports = f"watched{own.random.random()}.txt", own.count("import")
    result = own.killed("watch", lambda: (own.watched / name).write_text(faults.text(own.random)))
    own.expect("files, and imports", (result["files"], own.count("import") - imports), (1, 1))
    own.expect("documents", own.count("document WHERE filename LIKE %s", f"%{name}"), 1)
    own.expect("files left", list(own.watched.iterdir()), [])


def _merge(own):
    word = f"merged{own.random.randrange(10**9)}"

    def add_segments():
        for number in range(8):
            own.post("documents/", {"text": f"{LABELLED[number]['text']} {word}", "language": "en"})
            wait_for(lambda: not own.count("work WHERE stage = 'filing'"), "the upload")

    own.kill_at("", [("merge", 1)], add_segments, lambda: "keywords")
    own.settle()
    wait_for(lambda: own.count("searchsegment WHERE posting_count < 20000") < 8, "the merge")
    own.expect("found", own.service.get(f"documents/?q={word}").json()["count"], 8)
    twice = """SELECT (SELECT sum(document_count) FROM library_searchsegment)
        - (SELECT count(*) FROM library_staleentry) - (SELECT count(*) FROM library_searchentry)"""
    own.expect("entries too many", own.value(twice), 0)
    own.expect("stray pages", own.count("searchpage WHERE segment_id NOT IN (SELECT id FROM library_searchsegment)"), 0)


TRIALS = {
    trial.__name__.removeprefix("_"): trial
    for trial in (
        *(_import, _undo_import, _preview_edit, _bulk_edit, _undo_edit, _harvest, _read_again, _watch, _merge),
        *(_propose, _split_proposal, _train, _replace_model, _compare, _install_encoder, _decide_again, _keywords),
        *(_recall, _trash, _restore_bin, _empty_bin, _backup, _verify),
    )
}
