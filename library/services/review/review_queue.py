"""A tab of the review desk. A new one is a subclass of `ReviewQueue` and a line in `QUEUES`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, Q
from django.utils.functional import Promise
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from library.models import MAIN, Document, Filing, Placed, Reason, Status, TypicalDocument
from library.models.documents import DocumentQuerySet
from library.services.base.errors import LibraryError
from library.services.documents import document_counts
from library.services.review import review_labels
from library.services.topics.topic_tree import TopicTree
from library.services.trained.suggestions import live_ranking

QUEUES = {
    "review": "library.services.review.review_queue.InReview",
    "spot_checks": "library.services.review.review_checks.SpotChecks",
    "refine": "library.services.review.review_refining.ToRefine",
    "doubtful": "library.services.review.review_checks.DoubtfulLabels",
    "duplicates": "library.services.review.review_duplicates.NearDuplicates",
}

Before = dict[str, Any]  # what a decision replaced, as JSON


@dataclass(frozen=True)
class Order:
    label: Promise
    fields: Sequence[Any]  # as for `order_by`; an index should serve them
    across_schemes: bool = False  # it can put the queues of several schemes in one line


@dataclass(frozen=True)
class Proposal:
    """What the desk offers with a document in one scheme. An empty one shows nothing of any model's answer."""

    topics: list[int] = field(default_factory=list)  # ticked at first; its evidence is marked
    ranking: Sequence[tuple[int, float | None]] = ()  # what the digits pick
    note: str = ""  # why it is here
    blind: bool = False  # leaves out the links to pages that would give a model's answer away
    confidence: float | None = None  # if the model was asked again, and the stored one is out of date


class ReviewQueue:
    title: Promise
    nothing_left: Promise
    orders: dict[str, Order] = {"oldest": Order(_("Oldest first"), ["id"], True)}  # the first is the default
    # "file" gives a document topics, and each scheme has such a queue of its own.
    # A queue without it is the whole library's, and shows each document beside its `similar_to`.
    actions: Sequence[str] = ("file",)

    def __init__(self, scheme_id: int = MAIN) -> None:
        self.scheme_id = scheme_id if self.is_per_scheme else MAIN

    @property
    def is_per_scheme(self) -> bool:
        return "file" in self.actions

    def documents(self) -> DocumentQuerySet:
        """A decision in this queue's scheme must take its document out of these."""
        raise NotImplementedError

    def in_language(self, language: str) -> DocumentQuerySet:
        return self.documents().filter(language=language) if language else self.documents()

    def count(self, language: str = "") -> int:
        return self.in_language(language).count()

    def ahead(self, language: str = "") -> DocumentQuerySet | None:
        """A few of its documents, in order, that go before the others in its default order."""
        return None

    def proposals(self, waiting: Sequence[Placed], tree: TopicTree) -> list[Proposal]:
        return [Proposal() for _placed in waiting]

    def decide(self, document: Document, action: str, chosen: Mapping[int, Sequence[int]], user: User) -> Before:
        """The document is locked, and at the revision that was shown. `chosen` holds topics by scheme.

        A scheme that has none is left as it is.
        """
        given = [review_labels.give(document, key, topics, user) for key, topics in sorted(chosen.items()) if topics]
        if not given:
            raise LibraryError(_("Choose at least one topic."))
        return {"labels": given}

    def undo(self, action: str, decided: Sequence[tuple[Document, Before]], user: User) -> None:
        review_labels.take_back([(document, before["labels"]) for document, before in decided], user)


class InReview(ReviewQueue):
    title = _("To review")
    nothing_left = _("Nothing waits for review.")
    orders = {
        **ReviewQueue.orders,
        "teaching": Order(_("What teaches the model most"), [F("its_worth").desc(), "id"]),
        "newest": Order(_("Newest first"), ["-id"], True),
        "surest": Order(_("Surest first"), [F("its_confidence").desc(nulls_last=True), "id"]),
    }

    @property
    def _statuses(self) -> list[str]:
        """The status follows the main scheme, so one that is archived may still wait in another."""
        return [Status.REVIEW] if self.scheme_id == MAIN else [Status.REVIEW, Status.ARCHIVED, Status.PENDING]

    def documents(self) -> DocumentQuerySet:
        return Document.objects.in_scheme(self.scheme_id).filter(Q(its_filing=Filing.REVIEW), status__in=self._statuses)

    def count(self, language: str = "") -> int:
        chosen = {"language": language} if language else {}
        return document_counts.count(self.scheme_id, filing=Filing.REVIEW, status=self._statuses, **chosen)

    def ahead(self, language: str = "") -> DocumentQuerySet | None:
        """The typical documents of the proposed topics that were accepted, one of each topic in turn."""
        if not TypicalDocument.objects.filter(scheme=self.scheme_id).exists():
            return None
        typical = self.in_language(language).filter(typical__scheme=self.scheme_id, typical__topic__retired_at=None)
        return typical.order_by("typical__rank", "typical__id")

    def proposals(self, waiting: Sequence[Placed], tree: TopicTree) -> list[Proposal]:
        typical = TypicalDocument.objects.filter(scheme=self.scheme_id, document__in=[p.document_id for p in waiting])
        typical_of = {key: tree.live(topic) for key, topic in typical.values_list("document", "topic")}
        return [self._proposal(placed, tree, typical_of.get(placed.document_id)) for placed in waiting]

    def _proposal(self, placed: Placed, tree: TopicTree, typical_of: int | None) -> Proposal:
        ranking = live_ranking(placed.ranking, tree)
        if typical_of:
            note = _("This is one of the most typical documents of a proposed topic that was accepted.")
            others = [entry for entry in ranking if entry[0] != typical_of]
            return Proposal([typical_of], [(typical_of, dict(ranking).get(typical_of)), *others], str(note))
        reason = Reason(placed.reason).label if placed.reason else ""
        return Proposal(tree.suggestible(placed.suggested), ranking, str(reason))


def all_queues(scheme_id: int = MAIN) -> dict[str, ReviewQueue]:
    return {name: import_string(path)(scheme_id) for name, path in QUEUES.items()}
