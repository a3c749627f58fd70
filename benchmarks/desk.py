"""How long the dashboard, the review desk and a document's page take in a large, throwaway library.

The library is the demo with its documents copied in SQL. It is a hard case: all came today, a third wait for review
and one in twenty is flagged as a near-duplicate. Times are the server's, without the network and the browser.
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from statistics import median
from typing import Any

from benchmarks.served import seconds
from benchmarks.tables import print_table
from library.site import startup

REPEATS = 7
BOOK_CHARACTERS = 3_000_000
_COPIED = {
    "external_id": "'copy-' || n",
    "filing": "CASE WHEN n %% 3 = 0 THEN 'review' ELSE 'automatic' END",
    "reason": "CASE WHEN n %% 3 = 0 THEN 'unsure' ELSE '' END",
    "topics": "CASE WHEN n %% 3 = 0 THEN '{}' ELSE suggested END",
    "confidence": "random()",
    "similar_to_id": "CASE WHEN n %% 20 = 0 THEN id END",
    "similarity": "CASE WHEN n %% 20 = 0 THEN 1 - random() / 10 END",
}


def fill(size: int) -> int:
    """Returns the id of a 1,000-page book that waits for review."""
    from django.db import connection
    from django.db.models.functions import Repeat

    from library.models import Content, Document
    from library.services import demo, filing, jobs, tallies
    from library.site.broker import Queue

    demo.load_demo()
    while jobs.run_next_job(Queue.TRAINING) or filing.file_next_batch():
        pass
    columns = [field.column for field in Document._meta.concrete_fields if not (field.generated or field.primary_key)]
    values = ", ".join(_COPIED.get(column, column) for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(
            f"""WITH seed AS (SELECT *, row_number() OVER () - 1 AS place FROM library_document
                WHERE suggested <> '{{}}')
            INSERT INTO library_document ({", ".join(columns)}) SELECT {values}
            FROM generate_series(1, %s) n JOIN seed ON place = n / 3 %% (SELECT count(*) FROM seed)""",
            [size],
        )
        cursor.execute(
            """INSERT INTO library_content (document_id, text, marc)
            SELECT copy.id, text, '' FROM library_content JOIN library_document seed ON seed.id = document_id
            JOIN library_document copy ON copy.fingerprint = seed.fingerprint AND copy.external_id LIKE 'copy-%'"""
        )
        tallies.fold()
        cursor.execute("VACUUM ANALYZE")
    book = Content.objects.filter(document__status="review").latest("pk")
    Content.objects.filter(pk=book.pk).update(text=Repeat("text", BOOK_CHARACTERS // len(book.text)))
    last = Document.objects.filter(status="review", pk__lt=book.pk).latest("pk")
    Document.objects.filter(pk=last.pk).update(language="fi")
    return book.pk


def measure(book: int) -> Iterator[tuple[str, int, int]]:
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from library.models import Document
    from library.services.review_queue import all_queues

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("benchmark"))
    article = Document.objects.filter(status="review").earliest("id")
    decisions = iter(Document.objects.filter(status="review").order_by("id")[1:100])

    def decide() -> Any:
        document = next(decisions)
        fields = {"document": document.pk, "revision": 0, "action": "file", "chosen": document.suggested}
        return client.post("/admin/review/decide/", fields, headers={"Accept": "application/json"})

    requests: dict[str, Any] = {
        "Dashboard": lambda: client.get("/admin/"),
        "Review desk": lambda: client.get("/admin/review/"),
        **{
            f"Three documents: {name}, {order}": lambda query=f"queue={name}&order={order}": client.post(
                f"/admin/review/next/?{query}"
            )
            for name, queue in all_queues().items()
            for order in queue.orders
        },
        "The one document of a rare language": lambda: client.post("/admin/review/next/?language=fi"),
        "One decision": decide,
        "Accept many": lambda: client.get("/admin/review/many/"),
        "An article's page": lambda: client.get(f"/admin/documents/{article.pk}/"),
        "A 1,000-page book's last page": lambda: client.get(f"/admin/documents/{book}/?page=9999"),
    }
    for name, request in requests.items():
        request()  # loads the models, once a process
        with CaptureQueriesContext(connection) as queries:
            if (status := request().status_code) != 200:
                raise SystemExit(f"{name} answered {status}.")
        count = len(queries)
        yield name, count, round(1000 * median(seconds(request) for _ in range(REPEATS)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=300_000, help="documents")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # noqa: PTH101 - under root, the database runs as another user
        os.environ["CLASSMARK_HOME"] = f"{folder}/home"
        for setting in ("DATABASE_URL", "CELERY_BROKER_URL"):
            os.environ.pop(setting, None)
        startup.start()
        try:
            print_table(f"{size:,} documents", ["Request", "Queries", "Median, ms"], measure(fill(size)))
        finally:
            startup.close_library()


if __name__ == "__main__":
    main()
