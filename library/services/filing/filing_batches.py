"""A document's way from pending to archived, review or failed, a batch at a time."""

import logging
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.db import transaction

from library.formats.documents import TakesLong
from library.formats.record import FormatError
from library.models import (
    Document,
    Filing,
    Label,
    LabelSource,
    Priority,
    Processing,
    Stage,
    TrainedModel,
    bulk,
)
from library.models.placements import LABEL_FIELDS
from library.services.base import locks, work
from library.services.base.changes import labels_changed
from library.services.base.errors import OUTAGES
from library.services.documents.editing import withdraw_guess
from library.services.documents.labels import set_label
from library.services.documents.reading import LanguageDetector, document_text, needs_reading, read_original
from library.services.promise import spot_checks
from library.services.search import search_index
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained.suggestions import Suggestion, active_models, suggest

logger = logging.getLogger(__name__)
BATCH = 500
EXPRESS_BATCH = 20
# A larger document would keep other people's uploads waiting, so it goes to the workers for bulk work.
EXPRESS_BYTES = 10_000_000
EXPRESS_SECONDS = 5  # likewise a file whose parser is slow, or hangs
# After this, what was read is filed and the rest given back, so that results show and a crash loses little.
SECONDS_TO_READ = 3

_READ_FIELDS = ("title", "authors", "date", "media_type")
_FILED_FIELDS = (
    *LABEL_FIELDS,
    *(
        "processing",
        "failure",
        "language",
        "language_detected",
        "model",
        "suggested",
        "ranking",
        "confidence",
        "worth",
    ),
)


@dataclass
class _Results:
    models: Mapping[str, TrainedModel]
    tree: TopicTree
    documents: list[Document] = field(default_factory=list)
    read: list[Document] = field(default_factory=list)  # those whose text came from their file just now
    analysed: list[Document] = field(default_factory=list)  # those whose text is new to the library
    scored: list[Document] = field(default_factory=list)  # those that a model decided about
    labels: list[Label] = field(default_factory=list)
    search_entries: dict[int, search_index.Rows] = field(default_factory=dict)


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
    results = _Results(active_models(), current_tree())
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

    detector, to_score = LanguageDetector(), results.scored
    for document in results.documents:
        new = document.processing == Processing.PENDING
        if new:
            if not document.language:
                document.language, document.language_detected = detector.detect(document_text(document)), True
            document.processing = Processing.DONE
            results.analysed.append(document)
        # A new document that is already filed came with a model's label, from an export.
        filed = document.filing == Filing.CONFIRMED or (new and document.filing == Filing.AUTOMATIC)
        if document.processing == Processing.DONE and not filed:
            to_score.append(document)

    texts, languages = [document_text(item) for item in to_score], [item.language for item in to_score]
    for document, suggestion in zip(to_score, suggest(texts, languages, results.models, results.tree), strict=True):
        results.labels += _follow(document, suggestion)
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


def _follow(document: Document, suggestion: Suggestion) -> list[Label]:
    """Archive a document or send it to review, in memory. Returns the entries for its history."""
    document.model_id = suggestion.model.pk if suggestion.model else None
    document.suggested, document.ranking = suggestion.topics, suggestion.ranking
    document.confidence, document.worth = suggestion.confidence, suggestion.worth
    if not suggestion.reason:
        return [set_label(document, suggestion.topics, LabelSource.MODEL)]
    withdrawn = withdraw_guess(document)
    document.filing, document.reason = Filing.REVIEW, suggestion.reason
    return withdrawn


@transaction.atomic
def _write(batch: work.Batch, results: _Results, express: bool) -> None:
    """Keep the results that still hold. The others stay in the batch, which gives them back to be done again."""
    locks.share(locks.Lock.TOPICS_IN_USE)
    locks.share(locks.Lock.MODELS)
    models, tree = active_models(), current_tree()
    rows = Document.objects.filter(pk__in_array=[document.pk for document in results.documents]).order_by("id")
    revisions = dict(rows.select_for_update(no_key=True).values_list("id", "revision"))

    def holds(document: Document) -> bool:
        if revisions.get(document.pk) != document.revision:
            return False
        then, now = results.models.get(document.language), models.get(document.language)
        same_model = (then and (then.pk, then.policy)) == (now and (now.pk, now.policy))
        topics_live = tree.live_ids(document.topics) == document.topics
        return document.filing == Filing.CONFIRMED or (same_model and (topics_live or tree is results.tree))

    kept = batch.finish([document.pk for document in results.documents if holds(document)])
    read = [document for document in results.read if document.pk in kept]
    analysed = [document for document in results.analysed if document.pk in kept]
    bulk.update([document for document in results.documents if document.pk in kept], _FILED_FIELDS)
    bulk.update(read, _READ_FIELDS)
    bulk.update([document.content for document in read], ["text"])
    bulk.insert([label for label in results.labels if label.document_id in kept])
    spot_checks.draw([document for document in results.scored if document.pk in kept])
    search_index.write({key: entry for key, entry in results.search_entries.items() if key in kept}, express)
    for stage in (Stage.NEAR_DUPLICATES, Stage.KEYWORDS):
        work.request_ids([document.pk for document in analysed], stage, Priority.EXPRESS if express else Priority.BULK)
    labels_changed(document.language for document in analysed if document.filing == Filing.CONFIRMED)
    # An outdated model is replaced when it is first needed. Until then an upgrade changes nothing in the library.
    outdated = {language for language, trained in models.items() if trained.outdated}
    labels_changed(outdated.intersection(document.language for document in analysed))


@transaction.atomic
def _fail(batch: work.Batch, document_id: int, cause: str) -> None:
    rows = Document.objects.filter(pk=document_id)
    if rows.select_for_update(no_key=True).exists() and batch.finish([document_id]):
        # Its text may be the cause, but it can still be found by its title and file name.
        search_index.write(search_index.prepare(rows.filter(processing=Processing.PENDING), with_text=False))
        rows.update(processing=Processing.FAILED, failure=cause)
