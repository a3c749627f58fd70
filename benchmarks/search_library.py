"""A library in this process, for the benchmarks of search. Documents are put straight into its tables."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tests.service import reachable_folder


@contextmanager
def opened() -> Iterator[None]:
    from library.site import startup

    folder = reachable_folder()
    for name in [name for name in os.environ if name.startswith(("CLASSMARK_", "CELERY_", "DATABASE_URL"))]:
        del os.environ[name]
    os.environ["CLASSMARK_HOME"] = str(folder / "home")
    try:
        startup.start()
        yield
    finally:
        startup.close_library()
        shutil.rmtree(folder)


def store(records: Iterable[dict[str, Any]]) -> list[Any]:
    """As documents that have been read, but are not in the index yet."""
    from library.models import Content, Document, bulk

    records, documents = list(records), []
    for key, own in zip(bulk.reserve_ids(Document, len(records)), records, strict=True):
        fields = {name: own[name] for name in ("title", "language", "abstract", "date", "authors") if name in own}
        documents.append(Document(id=key, external_id=own["id"], fingerprint=uuid.uuid4(), processing="done", **fields))
        documents[-1].content = Content(document_id=key, text=own.get("text", ""))
    bulk.insert(documents)
    bulk.insert([document.content for document in documents])
    return documents


@contextmanager
def holding(records: list[dict[str, Any]]) -> Iterator[None]:
    from django.db import connection, transaction

    from library.services.documents import document_counts
    from library.services.search import search_index

    with transaction.atomic():
        search_index.write(search_index.prepare(store(records)))
        document_counts.fold()
        connection.cursor().execute("ANALYZE library_searchpage")
        yield
        transaction.set_rollback(True)


def listed(**filters: str) -> Any:
    from library.models import Document
    from library.services.search.document_filters import DocumentFilter
    from library.services.search.listing import Listing

    chosen = DocumentFilter(filters, Document.objects.all())
    assert chosen.is_valid(), chosen.errors
    return Listing(chosen, needed=21, may_be_loose=True)
