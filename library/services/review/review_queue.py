"""A tab of the review desk. A new one is a subclass of `ReviewQueue` and a line in `QUEUES`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.utils.functional import Promise
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from library.models import Document, Filing, Label, LabelSource, Priority, Reason, Stage, Status, bulk
from library.models.documents import DocumentQuerySet
from library.models.placements import LABEL_FIELDS
from library.services.base import work
from library.services.base.changes import labels_changed
from library.services.documents import document_counts, labels
from library.services.topics.topic_tree import TopicTree, current_tree

QUEUES = {
    "review": "library.services.review.review_queue.InReview",
    "spot_checks": "library.services.review.review_checks.SpotChecks",
    "doubtful": "library.services.review.review_checks.DoubtfulLabels",
    "duplicates": "library.services.review.review_duplicates.NearDuplicates",
}

Before = dict[str, Any]  # what a decision replaced, as JSON


@dataclass(frozen=True)
class Order:
    label: Promise
    fields: Sequence[Any]  # as for `order_by`; an index should serve them


@dataclass(frozen=True)
class Proposal:
    """What the desk offers with a document. An empty one shows nothing of any model's answer."""

    topics: list[int] = field(default_factory=list)  # what one key accepts; its evidence is marked
    ranking: Sequence[tuple[int, float | None]] = ()  # what the digits pick
    note: str = ""  # why it is here
    blind: bool = False  # leaves out the links to pages that would give a model's answer away


class ReviewQueue:
    title: Promise
    nothing_left: Promise
    orders: dict[str, Order] = {"oldest": Order(_("Oldest first"), ["id"])}  # the first is the default
    # "file" gives a document topics. A queue without it shows each document beside its `similar_to`.
    actions: Sequence[str] = ("file",)
    source = LabelSource.REVIEW

    def documents(self) -> QuerySet[Document]:
        """A decision must take its document out of these."""
        raise NotImplementedError

    def in_language(self, language: str) -> DocumentQuerySet:
        documents = cast(DocumentQuerySet, self.documents())
        return documents.filter(language=language) if language else documents

    def count(self, language: str = "") -> int:
        return self.in_language(language).count()

    def proposals(self, documents: Sequence[Document]) -> list[Proposal]:
        return [Proposal() for _document in documents]

    def decide(self, document: Document, action: str, chosen: Sequence[int], user: User) -> Before:
        """The document is locked, and at the revision that was shown. `chosen` holds the ids of its topics."""
        before = self.label_of(document)
        labels.confirm(document, chosen, user, source=self.source)
        return before

    def undo(self, action: str, decided: Sequence[tuple[Document, Before]], user: User) -> None:
        """Give locked documents their earlier labels. Their history keeps both the decision and its undoing."""
        tree, history = current_tree(), []
        documents = [document for document, _before in decided]
        for document, before in decided:
            label = labels.set_label(document, tree.live_ids(before["topics"]), before["source"] or self.source)
            label.user = user
            history.append(label)
            if not document.topics:
                document.filing, document.reason = Filing.REVIEW, before["reason"]
            document.revision += 1
        bulk.update(documents, [*LABEL_FIELDS, "revision"])
        Label.objects.bulk_create(history)
        labels_changed(document.language for document in documents)
        # A model that came meanwhile passed these over, as a person had filed them.
        waiting = Document.objects.filter(pk__in=[document.pk for document in documents], filing=Filing.REVIEW)
        work.request(waiting.exclude(model__active=True), Stage.FILING, Priority.AGAIN)

    @staticmethod
    def label_of(document: Document) -> Before:
        return {"topics": document.topics, "source": document.label_source, "reason": document.reason}


class InReview(ReviewQueue):
    title = _("To review")
    nothing_left = _("Nothing waits for review.")
    orders = {
        **ReviewQueue.orders,
        "teaching": Order(_("What teaches the model most"), ["-worth", "id"]),
        "newest": Order(_("Newest first"), ["-id"]),
        "surest": Order(_("Surest first"), [F("confidence").desc(nulls_last=True), "id"]),
    }

    def documents(self) -> QuerySet[Document]:
        return Document.objects.filter(status=Status.REVIEW, filing=Filing.REVIEW)  # an index is partial on `filing`

    def count(self, language: str = "") -> int:
        waiting = document_counts.live().filter(status=Status.REVIEW)
        return document_counts.total(waiting.filter(language=language) if language else waiting)

    def proposals(self, documents: Sequence[Document]) -> list[Proposal]:
        tree = current_tree()
        return [
            Proposal(
                tree.live_ids(document.suggested),
                live_ranking(document, tree),
                str(Reason(document.reason).label) if document.reason else "",
            )
            for document in documents
        ]


def live_ranking(document: Document, tree: TopicTree) -> list[tuple[int, float]]:
    """What a model last said of a document, in today's topics."""
    ranking: dict[int, float] = {}
    for topic_id, score in document.ranking:
        if live := tree.live(topic_id):
            ranking.setdefault(live, score)
    return list(ranking.items())


@cache
def all_queues() -> dict[str, ReviewQueue]:
    return {name: import_string(path)() for name, path in QUEUES.items()}
