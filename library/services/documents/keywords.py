"""Every document's keywords, found after it is filed so that they never slow the filing."""

from itertools import groupby

from django.db import transaction
from django.db.models import Q, QuerySet

from classifier.languages import ANALYSERS, analyser_for
from library.models import Document, Keywords, Priority, Stage, bulk, locked
from library.services.base import work
from library.services.documents.reading import text_of

BATCH = 200


def find_pending_keywords(priority: Priority = Priority.AGAIN) -> int:
    """Do one batch. Returns how many documents it took; 0 if none is waiting."""
    with work.claim(Stage.KEYWORDS, count=BATCH, priority=priority) as batch:
        if batch.hopeless:
            _write(batch, [Keywords(pk=key, texts=[], keys=[]) for key in batch.ids])
        elif batch.ids:
            _write(batch, _find(batch.ids))
    return len(batch.ids)


def keywords_of(document: Document) -> list[str]:
    """For many documents, use `prefetch_related("keywords")`."""
    return document.keywords.texts if hasattr(document, "keywords") else []


def with_keyword(documents: QuerySet[Document], keyword: str) -> QuerySet[Document]:
    """Those that have a keyword, given as it is shown or by its key, in any letter case."""
    from library.services.base.id_arrays import ids_of  # numpy, which most commands do without

    spellings = list({" ".join(analyser_for(code).normalise(keyword).split()) for code in ANALYSERS})
    # Not a join: to give the newest first, the planner would go through every document's keywords.
    having = ids_of(Keywords.objects.filter(Q(keys__overlap=spellings) | Q(texts__overlap=spellings)))
    return documents.filter(pk__in_array=having.tolist())


def _find(ids: list[int]) -> list[Keywords]:
    from classifier.keywords import find_keywords

    documents = Document.objects.filter(pk__in_array=ids).order_by("language")
    rows = documents.values_list("language", "id", "title", "abstract", "content__text")
    found = []
    for language, group in groupby(rows, key=lambda row: row[0]):
        texts = {key: text_of(title, abstract, text) for _, key, title, abstract, text in group}
        for key, keywords in zip(texts, find_keywords(list(texts.values()), language), strict=True):
            found.append(Keywords(pk=key, texts=[word.text for word in keywords], keys=[word.key for word in keywords]))
    return found


@transaction.atomic
def _write(batch: work.Batch, found: list[Keywords]) -> None:
    locked(Document.objects.filter(pk__in_array=batch.ids).values_list("id"))  # so that none is purged meanwhile
    kept = batch.finish(batch.ids)
    Keywords.objects.filter(pk__in_array=kept).delete()
    bulk.insert([keywords for keywords in found if keywords.pk in kept])
