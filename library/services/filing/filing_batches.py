"""A document's way from pending to archived, review or failed, a batch at a time."""

import logging
import math
import time
from dataclasses import dataclass, field

from django.db import transaction

from library.formats.documents import TakesLong
from library.formats.record import FormatError
from library.models import (
    Document,
    Priority,
    Processing,
    Stage,
    bulk,
)
from library.models.placements import PLACED_FIELDS
from library.services.base import locks, work
from library.services.base.errors import OUTAGES
from library.services.documents import origins, placements
from library.services.documents.reading import LanguageDetector, document_text, needs_reading, read_original
from library.services.filing.decisions import Decisions, decide
from library.services.search import search_index
from library.services.topics.schemes import all_schemes

logger = logging.getLogger(__name__)
BATCH = 500
EXPRESS_BATCH = 20
# A larger document would keep other people's uploads waiting, so it goes to the workers for bulk work.
EXPRESS_BYTES = 10_000_000
EXPRESS_SECONDS = 5  # likewise a file whose parser is slow, or hangs
# After this, what was read is filed and the rest given back, so that results show and a crash loses little.
SECONDS_TO_READ = 3

_READ_FIELDS = (*origins.WRITTEN_FIELDS, "media_type")
_FILED_FIELDS = (*PLACED_FIELDS, "processing", "failure", "language", "language_detected")


@dataclass
class _Results:
    documents: list[Document] = field(default_factory=list)
    read: list[Document] = field(default_factory=list)  # those whose text came from their file just now
    analysed: list[Document] = field(default_factory=list)  # those whose text is new to the library
    decisions: list[Decisions] = field(default_factory=list)  # of each scheme, the main one first
    search_entries: dict[int, search_index.Prepared] = field(default_factory=dict)


def file_next_batch(express: bool = False) -> int:
    """Returns how many documents it took; 0 if none is waiting."""
    count, priority = (EXPRESS_BATCH, Priority.EXPRESS) if express else (BATCH, Priority.AGAIN)
    with work.claim(Stage.FILING, count=count, priority=priority) as batch:
        if batch.hopeless:
            _fail(batch, batch.ids[0], "It stopped a worker every time it was tried. It may be too large.")
        elif batch.ids:
            _file_each_if_need_be(batch, batch.ids, express)
        return len(batch.ids)


def _file_each_if_need_be(batch: work.Batch, ids: list[int], express: bool) -> None:
    try:
        _write(batch, _decide(batch, _load(ids), express), express)
    except OUTAGES:
        raise
    except Exception as fault:
        if len(ids) == 1:
            logger.exception("Document %d could not be filed.", ids[0])
            _fail(batch, ids[0], f"An unexpected error ({type(fault).__name__}) is in the server's log.")
            return
        # One document's fault must cost only that document.
        for half in (ids[: len(ids) // 2], ids[len(ids) // 2 :]):
            _file_each_if_need_be(batch, half, express)


def _load(ids: list[int]) -> list[Document]:
    documents = Document.objects.filter(pk__in_array=ids).select_related("content").defer("content__marc")
    return list(documents.order_by("id"))


def _decide(batch: work.Batch, documents: list[Document], express: bool) -> _Results:
    results = _Results()
    deadline = time.monotonic() + SECONDS_TO_READ
    for document in documents:
        if express and document.size > EXPRESS_BYTES:
            batch.postpone([document.pk])
            continue
        if document.processing == Processing.PENDING and needs_reading(document):
            if time.monotonic() > deadline and results.documents:
                continue
            if not _read(document, results, express):
                batch.postpone([document.pk])
                continue
        results.documents.append(document)

    detector = LanguageDetector()
    for document in results.documents:
        if document.processing == Processing.PENDING:
            if not document.language:
                document.language, document.language_detected = detector.detect(document_text(document)), True
            document.processing = Processing.DONE
            results.analysed.append(document)

    readable = [document for document in results.documents if document.processing == Processing.DONE]
    new = {document.pk for document in results.analysed}
    results.decisions = [decide(scheme.pk, readable, new, batch.schemes) for scheme in all_schemes()]
    unread = [document for document in results.documents if document.processing == Processing.FAILED]
    results.search_entries = search_index.prepare([*results.analysed, *unread])
    return results


def _read(document: Document, results: _Results, express: bool) -> bool:
    """False if the file is too slow for the worker that people are waiting on."""
    try:
        read_original(document, ocr=not express, patience=EXPRESS_SECONDS if express else math.inf)
    except TakesLong:
        return False
    except FormatError as error:
        document.processing, document.failure = Processing.FAILED, str(error)
    else:
        results.read.append(document)
    return True


@transaction.atomic
def _write(batch: work.Batch, results: _Results, express: bool) -> None:
    """Keep the results that still hold. The others stay in the batch, which gives them back to be done again."""
    locks.share(locks.Lock.TOPICS_IN_USE)
    locks.share(locks.Lock.MODELS)
    rows = Document.objects.filter(pk__in_array=[document.pk for document in results.documents]).order_by("id")
    revisions = dict(rows.select_for_update(no_key=True).values_list("id", "revision"))
    if [scheme.pk for scheme in all_schemes()] != [decisions.scheme_id for decisions in results.decisions]:
        return
    unchanged = {document.pk for document in results.documents if revisions.get(document.pk) == document.revision}
    kept = batch.finish(unchanged.difference(*(decisions.overtaken() for decisions in results.decisions)))

    read = [document for document in results.read if document.pk in kept]
    analysed = [document for document in results.analysed if document.pk in kept]
    # A document's own row is written once, and not at all if only a further scheme decided about it.
    main, *further = results.decisions
    untouched = {own.document_id for own in main.placed} - {own.document_id for own in main.decided} - main.new
    bulk.update([item for item in results.documents if item.pk in kept and item.pk not in untouched], _FILED_FIELDS)
    bulk.update(read, _READ_FIELDS)
    bulk.update([document.content for document in read], ["text"])
    placements.save(
        [own for decisions in further for own in decisions.decided if own.document_id in kept], PLACED_FIELDS
    )
    for decisions in results.decisions:
        decisions.record(kept)
    search_index.write({key: entry for key, entry in results.search_entries.items() if key in kept})
    for stage in (Stage.NEAR_DUPLICATES, Stage.KEYWORDS):
        work.request_ids([document.pk for document in analysed], stage, Priority.EXPRESS if express else Priority.BULK)


@transaction.atomic
def _fail(batch: work.Batch, document_id: int, cause: str) -> None:
    rows = Document.objects.filter(pk=document_id)
    if rows.select_for_update(no_key=True).exists() and batch.finish([document_id]):
        # Its text may be the cause, but it can still be found by its title and file name.
        search_index.write(search_index.prepare(rows.filter(processing=Processing.PENDING), with_text=False))
        rows.update(processing=Processing.FAILED, failure=cause)
