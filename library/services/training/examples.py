"""The confirmed documents as examples to learn from: all of them or, in a very large library, a sample."""

from collections.abc import Iterator
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery

from classifier.examples import Example
from classifier.training import sampling
from classifier.training.spool import Spool
from library.models import MAIN, Document, Filing, ImportRow, Label, LabelSource, Outcome, TypicalDocument
from library.models.labels import IS_CORRECTION
from library.services.documents import document_counts
from library.services.documents.reading import text_of
from library.services.documents.series import series_of
from library.services.topics.topic_tree import current_tree
from library.services.trained.concepts import is_large

_KEYS_AT_ONCE = 2000
_CORRECTED_SHARE = 0.1  # of a sample, at most


def confirmed_examples(language: str, scheme_id: int = MAIN) -> list[Example]:
    """Labels that a person gave; never a model's."""
    documents, most = Document.objects.confirmed(scheme_id).filter(language=language), _most(scheme_id)
    # The typical documents of accepted proposals were chosen for being easy, so they prove nothing.
    picked = set(TypicalDocument.objects.filter(scheme=scheme_id).values_list("document", flat=True))
    if _confirmed(language, scheme_id) <= most:
        return list(_examples(documents, picked, Spool()))
    corrections = Label.objects.filter(IS_CORRECTION, scheme=scheme_id, document__language=language)
    latest = corrections.order_by("-created_at").values_list("document", flat=True)[: int(_CORRECTED_SHARE * most)]
    labels = documents.order_by().values_list("id", F("its_topics"))
    sample = sampling.sample(labels.iterator(chunk_size=_KEYS_AT_ONCE), most, list(latest))
    picked.update(sample.added.tolist())
    keys, spool = sorted(sample.even.tolist() + sample.added.tolist()), Spool()
    parts = (keys[start : start + _KEYS_AT_ONCE] for start in range(0, len(keys), _KEYS_AT_ONCE))
    return [example for part in parts for example in _examples(documents.filter(pk__in_array=part), picked, spool)]


def note_sampling(details: dict[str, Any], language: str, scheme_id: int = MAIN) -> None:
    """For the model's page: out of how many its examples were chosen, if they were."""
    if (confirmed := _confirmed(language, scheme_id)) > _most(scheme_id):
        details["chosen_from"] = confirmed


def _most(scheme_id: int) -> int:
    return sampling.MOST_AMONG_MANY_TOPICS if is_large(current_tree(scheme_id)) else sampling.MOST


def _confirmed(language: str, scheme_id: int) -> int:
    return document_counts.count(scheme_id, filing=Filing.CONFIRMED, language=language)


def _examples(documents: QuerySet[Document], picked: set[int], spool: Spool) -> Iterator[Example]:
    """The `picked` are no evidence."""
    imported = ImportRow.objects.filter(document_id=OuterRef("pk"), effect=Outcome.CREATED).values("imported")[:1]
    rows = documents.order_by("id").values_list(
        *("id", "title", "abstract", "content__text", "author_keywords"),
        *(F("its_topics"), F("its_label_source"), "similar_to"),
        *("metadata", "content__marc", "identifiers", "publisher", "authors", Subquery(imported)),
    )
    for key, title, abstract, text, words, topics, by, same, *rest in rows.iterator(chunk_size=200):
        evidence = by != LabelSource.BULK and key not in picked
        kept = spool.keep(text_of(title, abstract, text, words))
        yield Example(key, kept, tuple(topics), evidence, same, series_of(*rest))
