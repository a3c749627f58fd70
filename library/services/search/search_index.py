"""Keeping the search index. Filing calls `prepare` before its write transaction, and `write` inside it."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from django.db import connection, transaction

from classifier.examples import Progress
from library.models import Document, Processing, SearchEntry, WordPairs, locked

if TYPE_CHECKING:
    from classifier.search.entries import Searchable

# PostgreSQL's binary COPY format, which spares it parsing several hundred numbers a document.
_COPIES = {
    SearchEntry: "COPY library_searchentry (document_id, terms, sequence, spellings, passages) FROM STDIN BINARY",
    WordPairs: "COPY library_wordpairs (document_id, bits) FROM STDIN BINARY",
}
_HEADER, _TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
_BIGINT = 20  # the id of the type
# New terms wait in a list, which each search reads whole. Whoever overfills it merges it into the index, and that
# takes a second or more, so a single upload is allowed a longer list.
_WAITING_KB = 16 * 1024
_BATCH, _BATCH_SIZE = 500, 4_000_000

Rows = tuple[bytes, bytes]  # one for each of `_COPIES`


def prepare(documents: Iterable[Document], *, with_text: bool = True) -> dict[int, Rows]:
    """Each document's rows of the index, by its id."""
    from classifier.search.entries import entries

    by_language = defaultdict(list)
    for document in documents:
        by_language[document.language].append(document)
    rows = {}
    for language, group in by_language.items():
        searchables = [_searchable(document, document.content.text if with_text else "") for document in group]
        for document, entry in zip(group, entries(searchables, language), strict=True):
            values = (
                _array(entry.terms),
                entry.sequence.tobytes(),
                entry.spellings.tobytes(),
                _array(entry.passages),
            )
            rows[document.pk] = _row(document.pk, *values), _row(document.pk, entry.pairs)
    return rows


def write(rows: Mapping[int, Rows], express: bool = False) -> None:
    """The caller holds the locks of these documents."""
    if not rows:
        return
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL gin_pending_list_limit = %s", [_WAITING_KB * (4 if express else 1)])
    for place, (model, statement) in enumerate(_COPIES.items()):
        model._default_manager.filter(pk__in_array=rows).delete()
        with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
            copy.write(b"".join([_HEADER, *(own[place] for own in rows.values()), _TRAILER]))


def merge_waiting_terms() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT gin_clean_pending_list('search_terms')")


def rebuild(progress: Progress) -> int:
    """Index again every document that has been read, or has failed to be. Search goes on working meanwhile."""
    documents = Document.objects.exclude(processing=Processing.PENDING)
    sizes = list(documents.order_by("id").values_list("id", "size"))
    ids, size = [], 0
    for done, (key, own_size) in enumerate(sizes, 1):
        ids.append(key)
        size += own_size
        if len(ids) == _BATCH or size > _BATCH_SIZE or done == len(sizes):
            with transaction.atomic():
                write(
                    prepare(locked(documents.filter(pk__in_array=ids).select_related("content").defer("content__marc")))
                )
            progress(done / len(sizes), "Indexing")
            ids, size = [], 0
    return len(sizes)


def _searchable(document: Document, text: str) -> "Searchable":
    from classifier.search.entries import Searchable

    identifiers = [*document.identifiers, *filter(None, [document.external_id])]
    others = [document.abstract, document.date, document.filename, *document.identifiers, *_values(document.metadata)]
    fields = [
        ("title", document.title),
        *(("author", author) for author in document.authors),
        ("publisher", document.publisher),
        *(("", value) for value in others),
    ]
    return Searchable([field for field in fields if field[1]], identifiers, text)


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _row(key: int, *values: bytes) -> bytes:
    head = struct.pack("!hiq", 1 + len(values), 8, key)
    return head + b"".join(struct.pack("!i", len(value)) + value for value in values)


def _array(numbers: Any) -> bytes:
    import numpy as np

    elements = np.empty(len(numbers), [("size", ">i4"), ("value", ">i8")])
    elements["size"], elements["value"] = 8, numbers
    return struct.pack("!5i", 1, 0, _BIGINT, len(numbers), 1) + elements.tobytes()
