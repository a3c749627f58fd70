"""Whether the workers of several machines do anything twice, or wait for each other's locks.

    python -m benchmarks.machines [--machines 1 2] [--records 6000]

A machine is a `worker` command for every queue, with a data folder of its own, beside PostgreSQL, Redis and S3. There
is one import of `tib` records for each machine, and single documents arrive meanwhile. Half of the records bring a
class, which is a new topic unless the library was given the classes first. Rates would only show how many cores this
computer has, so PostgreSQL is asked many times a second which connections wait for a lock, and in what statement.
"""

import argparse
import re
import sys
import time
from collections import Counter
from contextlib import ExitStack
from itertools import count

from benchmarks import corpora
from benchmarks.tables import percent, print_table
from library.machine.broker import Queue
from tests import faults, servers
from tests.service import Service, wait_for

_AT_WORK = """
    SELECT wait_event_type = 'Lock', wait_event, left(query, 60) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend' AND state <> 'idle'
      AND pid <> pg_backend_pid()
"""
# A claim counts an attempt, so this notes every time that a worker took a document, whatever came of it.
_NOTE_CLAIMS = """
    CREATE TABLE claims (document bigint, stage text);
    CREATE FUNCTION note_claim() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO claims SELECT document_id, stage FROM taken JOIN before USING (id, document_id, stage)
        WHERE taken.attempts > before.attempts;
        RETURN NULL;
    END $$;
    CREATE TRIGGER note_claim AFTER UPDATE ON library_work REFERENCING OLD TABLE before NEW TABLE taken
    FOR EACH STATEMENT EXECUTE FUNCTION note_claim()
"""
_REPEATED = "SELECT stage, count(*) - count(DISTINCT document) FROM claims GROUP BY 1 ORDER BY 1"


def start_library(stack: ExitStack, address: str, machines: int) -> tuple[Service, list[Service]]:
    stack.enter_context(servers.redis(port := servers.free_port()))
    env = stack.enter_context(servers.s3_bucket()).settings | {
        "DATABASE_URL": address,
        "PGPASSWORD": servers.POSTGRES_PASSWORD,
        "CELERY_BROKER_URL": f"redis://127.0.0.1:{port}/0",
    }
    web = stack.enter_context(Service(command="web", env=env))
    stack.enter_context(Service(command="schedule", env=env))
    workers = [stack.enter_context(Service(*Queue, command="worker", env=env)) for _ in range(machines)]
    wait_for(web.is_healthy, "every service")
    faults.stop_backups(web)
    faults.teach(web)
    wait_for(lambda: not web.sql(faults.BUSY), "the workers")
    return web, workers


def measure(address: str, machines: int, size: int, classes: str) -> list[object]:
    records = [
        {name: own[name] for name in ("id", "title", "text", "language")}
        | ({"topics": [f"Class {own['ddc'][0][:3]}"]} if number % 4 < 2 and own.get("ddc") else {})
        for number, own in enumerate(corpora.records("tib", "test"))
    ]
    with ExitStack() as stack:
        web, workers = start_library(stack, address, machines)
        web.patch("settings/", json={"retrain_automatically": False}).raise_for_status()
        if classes == "known":
            for name in sorted({name for record in records for name in record.get("topics", ())}):
                web.post("topics/", json={"name": name}).raise_for_status()
        web.sql(_NOTE_CLAIMS)
        for number in range(machines):
            web.post("imports/", json=records[:size][number::machines]).raise_for_status()
        busy, waits = 0, Counter[str]()
        with web.connect(autocommit=True) as database:
            for look in count():
                found = database.execute(_AT_WORK).fetchall()
                busy += len(found)
                waits.update(f"{event}: {' '.join(query.split())}" for waiting, event, query in found if waiting)
                if look % 50 == 49:
                    if not database.execute(faults.BUSY).fetchall():
                        break
                    if look % 200 == 49:
                        web.post("documents/", json=records[size + look // 200]).raise_for_status()
                time.sleep(0.02)
        for cause, samples in waits.most_common(5):
            print(f"{samples} of {busy} waited for {cause}", file=sys.stderr)
        shares = [sum(map(int, re.findall(r"filing worker\D*(\d+) document", own.output))) for own in workers]
        repeated = ", ".join(f"{stage} {again}" for stage, again in web.sql(_REPEATED))
        waiting = percent(waits.total() / busy, 2)
        return [machines, classes, shares, repeated, faults.filed_twice(web), f"{busy:,}", waiting]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--machines", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--records", type=int, default=6000, help="up to 9,000")
    options = parser.parse_args()
    columns = ["Machines", "Classes", "Filed by each", "Taken again", "Filed twice", "Samples", "% waiting for a lock"]
    with servers.system_postgres() as new_database:
        rows = (
            measure(new_database(f"{classes}{machines}"), machines, options.records, classes)
            for machines in options.machines
            for classes in ("known", "new")
        )
        print_table(f"{options.records:,} records", columns, rows)


if __name__ == "__main__":
    main()
