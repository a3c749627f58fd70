"""Keeping the search index. Filing calls `prepare` before its write transaction, and `write` inside it."""

import struct
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from django.db import connection, transaction

from classifier.examples import Progress
from classifier.languages import alphabets
from library.formats.internal_fields import hidden_values, open_metadata
from library.formats.public_fields import is_kept_from_public
from library.models import Document, Keywords, Processing, SearchEntry, WordPairs, locked
from library.services.documents import file_texts
from library.services.documents.visibility import made_from_text

if TYPE_CHECKING:
    from classifier.search.entries import Indexed, Searchable

# PostgreSQL's binary COPY format, which spares it parsing the sequences.
_COPY_ENTRIES = """
    COPY library_searchentry (document_id, number, sequence, spellings, passages, title_key, author_key)
    FROM STDIN BINARY
"""
_COPY_PAIRS = "COPY library_wordpairs (document_id, bits) FROM STDIN BINARY"
_HEADER, _TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
_BIGINT = 20  # the id of the type
_BATCH, _BATCH_SIZE = 500, 4_000_000
UPGRADE_SECONDS = 60  # that an upgrade or a restore spends on the index, before it leaves the rest to the workers
_ORIGINAL_NAMES = "names_in_original_script"


@dataclass(frozen=True, slots=True)
class Prepared:
    """One document's part of the index."""

    batch: "Indexed"
    place: int
    values: tuple[bytes | None, ...]  # of its entry, after its number
    pairs: bytes


def prepare(documents: Iterable[Document], *, with_text: bool = True) -> dict[int, Prepared]:
    """By the documents' ids."""
    from classifier.search.entries import indexed

    by_language = defaultdict(list)
    for document in documents:
        by_language[document.language].append(document)
    prepared = {}
    for language, group in by_language.items():
        edited = Keywords.objects.filter(pk__in_array=[document.pk for document in group], edited=True)
        keywords = dict(edited.values_list("pk", "texts"))
        texts = _texts(group) if with_text else {}
        searchables = [_searchable(own, texts.get(own.pk, ""), keywords.get(own.pk, ())) for own in group]
        batch = indexed(searchables, language)
        for place, (document, entry) in enumerate(zip(group, batch.entries, strict=True)):
            values = (
                entry.sequence.tobytes(),
                entry.spellings.tobytes(),
                _array(entry.passages),
                alphabets.title_key(document.title or document.filename, language),
                alphabets.name_key(document.authors[0]) if document.authors else None,
            )
            prepared[document.pk] = Prepared(batch, place, values, entry.pairs)
    return prepared


def write(prepared: Mapping[int, Prepared]) -> None:
    """The caller holds the locks of these documents."""
    if not prepared:
        return
    import numpy as np

    from library.services.search import search_segments

    batches: dict[Indexed, dict[int, int]] = defaultdict(dict)
    for key, own in prepared.items():
        batches[own.batch][own.place] = key
    parts = [(batch.postings, np.isin(np.arange(len(batch.entries)), list(kept))) for batch, kept in batches.items()]
    documents = np.concatenate([batch.documents[sorted(kept)] for batch, kept in batches.items()])
    documents["id"] = ids = [kept[place] for kept in batches.values() for place in sorted(kept)]
    numbers = search_segments.add(parts, documents).tolist()
    entries = (_row(key, struct.pack("!q", n), *prepared[key].values) for key, n in zip(ids, numbers, strict=True))
    pairs = (_row(key, prepared[key].pairs) for key in ids)
    for model, statement, rows in ((SearchEntry, _COPY_ENTRIES, entries), (WordPairs, _COPY_PAIRS, pairs)):
        model._default_manager.filter(pk__in_array=ids).delete()
        with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
            copy.write(b"".join([_HEADER, *rows, _TRAILER]))


def merge_next() -> bool:
    """Tidy the index a little. False if there was nothing to do."""
    from library.services.search import search_segments  # numpy, which most commands do without

    return search_segments.merge_next()


def is_whole() -> bool:
    """False while documents of an earlier release still wait to be indexed."""
    return not SearchEntry.objects.filter(outdated=True, number=None).order_by("pk").values("pk")[:1]


def renew_next_batch() -> int:
    """Write the newest of the outdated entries again. Returns how many it took."""
    ids = list(SearchEntry.objects.filter(outdated=True).order_by("-pk").values_list("pk", flat=True)[:_BATCH])
    return _index_some(ids, only_outdated=True) if ids else 0


def renew_after_upgrade() -> None:
    deadline = time.monotonic() + UPGRADE_SECONDS
    while time.monotonic() < deadline and renew_next_batch():
        merge_next()


def rebuild(progress: Progress) -> int:
    """Index again every document that has been read, or has failed to be. Search goes on working meanwhile."""
    ids = list(Document.objects.exclude(processing=Processing.PENDING).order_by("id").values_list("id", flat=True))
    done = 0
    while done < len(ids):
        done += _index_some(ids[done : done + _BATCH])
        merge_next()
        progress(done / len(ids), "Indexing")
    while renew_next_batch() or merge_next():
        pass
    return len(ids)


@transaction.atomic
def _index_some(ids: list[int], *, only_outdated: bool = False) -> int:
    """As many of the first as fit in a batch. Returns how many."""
    sizes = dict(Document.objects.filter(pk__in_array=ids).values_list("id", "size"))
    count = max(1, sum(size <= _BATCH_SIZE for size in accumulate(sizes.get(key, 0) for key in ids)))
    rows = Document.objects.filter(pk__in_array=ids[:count])
    locked(rows.only("id"))  # by itself: a statement that waits for a lock sees other tables as they were before
    if only_outdated:  # another worker may have held the locks to do the same
        rows = rows.filter(pk__in=SearchEntry.objects.filter(pk__in_array=ids[:count], outdated=True).values("pk"))
    documents = list(rows.select_related("content").defer("content__marc"))
    # The text of one that failed may be the very cause.
    failed = [document for document in documents if document.processing == Processing.FAILED]
    write(prepare(set(documents).difference(failed)) | prepare(failed, with_text=False))
    return count


def _texts(documents: list[Document]) -> dict[int, str]:
    """That of further files comes last, so that places in the document's own text hold for its snippet."""
    own = {document.pk: document.content.text for document in documents}
    return own | {key: f"{own[key]}\n{more}" for key, more in file_texts.texts_of(documents).items()}


def _searchable(document: Document, text: str, keywords: Sequence[str]) -> "Searchable":
    from classifier.search.entries import Searchable

    metadata = open_metadata(document.metadata, is_kept_from_public)
    fields = {
        "title": [document.title, *(other["text"] for other in document.other_titles)],
        "author": [
            *document.authors,
            *(contributor["name"] for contributor in document.contributors),
            *_values(metadata.pop(_ORIGINAL_NAMES, None)),
        ],
        "publisher": [document.publisher],
        "": [document.type, document.date, document.filename, *document.identifiers, *_values(metadata)],
    }
    shown = [(name, value) for name, own in fields.items() for value in own if value]
    withheld = [("keyword", keyword) for keyword in keywords if keyword not in document.author_keywords]
    withheld += [("", file["name"]) for file in document.further_files]
    telling = {
        "abstract": [("", document.abstract)] if document.abstract else [],
        "other_abstracts": [("", other["text"]) for other in document.other_abstracts],
        "author_keywords": [("keyword", keyword) for keyword in document.author_keywords],
    }
    from_text = made_from_text(document) if any(telling.values()) else []
    for name, own in telling.items():
        (withheld if name in from_text else shown).extend(own)
    identifiers = [*document.identifiers, *filter(None, [document.external_id])]
    internal = _values(hidden_values(document.metadata))
    for_accounts = _values(hidden_values(open_metadata(document.metadata), is_kept_from_public))
    return Searchable(shown, identifiers, text, withheld, list(internal), list(for_accounts))


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _row(key: int, *values: bytes | None) -> bytes:
    head = struct.pack("!hiq", 1 + len(values), 8, key)
    return head + b"".join(b"\xff" * 4 if value is None else struct.pack("!i", len(value)) + value for value in values)


def _array(numbers: Any) -> bytes:
    elements = b"".join(struct.pack("!iq", 8, number) for number in numbers.tolist())
    return struct.pack("!5i", 1, 0, _BIGINT, len(numbers), 1) + elements
