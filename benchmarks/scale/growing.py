"""Growing the library through its API, an import at a time."""

from collections.abc import Iterable, Iterator
from typing import Any

from benchmarks import served
from benchmarks.scale.documents import Recombined, books
from benchmarks.scale.library import SCHEMES, Cost, Figure, Library
from benchmarks.schemes import write_vocabularies

FIRST_PORTION = 20_000  # the first models learn from these
PORTION = 100_000

# Finding keywords costs more than all the rest. With `keywords_every`, most records borrow those of one like them.
_SPARE = "DELETE FROM library_work WHERE stage = 'keywords' AND document_id >= %s AND mod(document_id, %s) <> 0"
_LEND = """
    WITH lender AS (
        SELECT topics[1] AS topic, array_agg(id) AS ids FROM library_keywords JOIN library_document ON id = document_id
        GROUP BY 1
    ) INSERT INTO library_keywords (document_id, texts, keys)
    SELECT id, texts, keys FROM library_document LEFT JOIN lender ON topic = topics[1]
    JOIN library_keywords ON document_id = coalesce(ids[1 + mod(id, cardinality(ids))], id - mod(id, %s))
    WHERE id >= %s ORDER BY id ON CONFLICT DO NOTHING
"""


def grow(library: Library, records: Recombined, size: int, keywords_every: int) -> Iterator[Figure]:
    """It goes on from wherever an earlier run stopped."""
    library.wait_for_jobs()
    if not library.size():
        _found(library, records)
        take_in(library, records.take(1, FIRST_PORTION), keywords_every)
    for scheme in SCHEMES:
        if not library.get(f"models/?active=true&scheme={scheme}").json()["results"]:
            library.finish(library.post("models/", json={"scheme": scheme}).json()["id"])
    if not library.sql("SELECT 1 FROM library_document WHERE size > 100000 LIMIT 1"):
        take_in(library, books(), 1)
    # Readers see a book only once it is filed.
    for (book,) in library.sql("SELECT id FROM library_document WHERE size > 100000 AND status = 'review'"):
        best = library.get(f"documents/{book}/").json()["suggestion"]["ranking"][0]["uri"]
        library.patch(f"documents/{book}/", json={"topics": [best]}).raise_for_status()
    while (held := library.size()) < size:
        count = min(size - held, PORTION)
        cost = take_in(library, records.take(library.next_number(), count), keywords_every)
        yield f"From {held:,} to {held + count:,}, records a second", count / cost.seconds
        yield "The same, a CPU second", count / cost.cpu


def take_in(library: Library, records: Iterable[dict[str, Any]], keywords_every: int) -> Cost:
    """The cost is that until all are filed and searchable. It returns when near-duplicates and keywords are found."""
    path, first = served.write_records(library.scratch / "records.jsonl", records), library.next_number()
    assert library.token  # made by a command, which is no part of the import
    with library.measuring() as cost:
        served.finish_import(library, served.start_import(library, path))
    library.sql(_SPARE, [first, keywords_every])
    served.wait_until_idle(library)
    if keywords_every > 1:
        library.sql(_LEND, [keywords_every, first])
    return cost


def _found(library: Library, records: Recombined) -> None:
    library.patch("settings/", json={"retrain_automatically": False, "public_catalogue": True}).raise_for_status()
    library.sql("UPDATE library_preferences SET backup_days = 0, verify_days = 0")
    labels = {record["id"]: own for record, own in zip(records.sources, records.labels, strict=True)}
    for slug, path in write_vocabularies(library.scratch, labels, whole=True).items():
        library.run("import_topics", path, "--scheme", slug, "--language", "en")
