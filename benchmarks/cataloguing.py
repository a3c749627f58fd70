"""Bulk edits in a large library.

    python -m benchmarks.cataloguing [--size 1000000] [--edited 10000]

The library is one short record, copied in SQL with the triggers off, and spread over five years. A model filed half
of the copies, and a librarian has since reviewed one in fifty of those.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.large_vocabulary import cost
from benchmarks.served import timed_upload
from benchmarks.tables import print_table
from tests.service import CHECKOUT, Service, wait_for

FIRST_ID, DAYS = 1000, 5 * 365
_STEPS = (("apply/", "done"), ("undo/", "undone"))
_COLUMNS = """
    SELECT column_name FROM information_schema.columns WHERE table_name = 'library_document' AND is_generated = 'NEVER'
"""
_DIFFERING = {
    "id": f"{FIRST_ID} + n",
    "external_id": "n::text",
    "abstract": "''",
    "created_at": f"now() - (1 - n::float / %(size)s) * interval '{DAYS} days'",
    "filing": "CASE WHEN n %% 2 = 0 AND n %% 100 > 0 THEN 'automatic' ELSE 'confirmed' END",
    "label_source": "CASE WHEN n %% 100 = 0 THEN 'review' WHEN n %% 2 = 0 THEN 'model' ELSE 'import' END",
}
_LABELS = f"""
    INSERT INTO library_label (document_id, topics, source, model_id, created_at, is_filing)
    SELECT id, topics, CASE id % 2 WHEN 0 THEN 'model' ELSE 'import' END,
           CASE id % 2 WHEN 0 THEN (SELECT max(id) FROM library_trainedmodel) END, created_at, true
    FROM library_document WHERE id > {FIRST_ID}
    UNION ALL SELECT id, topics, 'review', NULL, created_at, false
    FROM library_document WHERE id > {FIRST_ID} AND label_source = 'review'
"""


def fill(service: Service, size: int) -> None:
    service.sql("UPDATE library_preferences SET retrain_automatically = false, backup_days = 0")
    service.run("import_documents", CHECKOUT / "library" / "demo" / "en.jsonl")
    service.run("train")
    names = [name for (name,) in service.sql(_COLUMNS)]
    with service.connect() as database:
        database.execute("SET session_replication_role = replica")
        database.execute(
            f"INSERT INTO library_document ({', '.join(names)}) "
            f"SELECT {', '.join(_DIFFERING.get(name, name) for name in names)} "
            "FROM (SELECT * FROM library_document WHERE filing = 'confirmed' LIMIT 1) one, "
            "generate_series(1, %(size)s::int) n",
            {"size": size},
        )
        database.execute(_LABELS)
        database.execute(f"SELECT setval('library_document_id_seq', {FIRST_ID + size})")
    service.sql("VACUUM ANALYZE library_document, library_label")


def edits(service: Service, count: int) -> Iterator[list[str]]:
    ids, uploads, edit = list(range(FIRST_ID + 1, FIRST_ID + 1 + count)), [], ""

    def state() -> str:
        return str(service.get(edit).json()["state"])

    def step(path: str, then: str, asked: dict[str, Any] | None = None) -> None:
        nonlocal edit
        (reply := service.post(path, json=asked)).raise_for_status()
        edit = f"bulk_edits/{reply.json()['id']}/"
        if then == "done":
            uploads.append(timed_upload(service, "during.txt", f"An upload during {edit}"))
        wait_for(lambda: state() == then, then, pause=0.5)

    changes = {
        "Adding a topic": {"action": "add_topics", "topics": ["History", "Medicine"]},
        "Setting rights": {"action": "set_field", "field": "rights", "value": "CC BY"},
    }
    for name, change in changes.items():
        spent = [cost(service, partial(step, "bulk_edits/", "ready", {"documents": ids, **change}), wait=0)]
        spent += [cost(service, partial(step, edit + path, then), wait=0) for path, then in _STEPS]
        yield [f"{name} on {count:,}: preview, edit, undo, CPU s", ", ".join(f"{own:.1f}" for own in spent)]
    yield ["The slowest upload during an edit, s", f"{max(uploads):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--edited", type=int, default=10_000)
    options = parser.parse_args()
    with Service() as service:
        fill(service, options.size)
        rows = list(edits(service, options.edited))
    print_table(f"{options.size:,} records", ["", ""], rows)


if __name__ == "__main__":
    main()
