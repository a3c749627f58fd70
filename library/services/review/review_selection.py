"""What a desk works on: one of the queues, in one scheme or in any, with a language and an order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from library.models import Document, Filing, Placed, Scheme
from library.services.documents import placements
from library.services.promise import spot_checks
from library.services.review import review_desk
from library.services.review.review_checks import SpotChecks
from library.services.review.review_queue import InReview, Order, Proposal, ReviewQueue, all_queues
from library.services.review.review_refining import refinement
from library.services.topics.topic_tree import TopicTree

# Counting the documents that wait in any scheme reads each of them, and the desk asks after every decision.
MOST_COUNTED = 5000


@dataclass(frozen=True)
class Count:
    documents: int
    exact: bool = True  # if not, there are at least so many


@dataclass(frozen=True)
class Offer:
    """A document in one scheme, on the desk."""

    placed: Placed
    proposal: Proposal
    queued: bool  # it is on the desk because of this scheme
    waits: bool  # accepting confirms the proposal. Otherwise the scheme changes only if the librarian touches it


@dataclass(frozen=True)
class Selection:
    name: str
    schemes: Sequence[Scheme]
    language: str = ""
    asked_order: str = ""

    @cached_property
    def queues(self) -> list[ReviewQueue]:
        queues = [all_queues(scheme.pk)[self.name] for scheme in self.schemes]
        return queues if queues[0].is_per_scheme else queues[:1]

    @property
    def queue(self) -> ReviewQueue:
        return self.queues[0]

    @property
    def orders(self) -> dict[str, Order]:
        """Where no order can merge several schemes' queues, they are handed out one after another."""
        merging = {name: order for name, order in self.queue.orders.items() if order.across_schemes}
        return merging if merging and len(self.queues) > 1 else self.queue.orders

    @property
    def order(self) -> str:
        return self.asked_order if self.asked_order in self.orders else next(iter(self.orders))

    @cached_property
    def sizes(self) -> dict[int, int]:
        """By scheme."""
        return {queue.scheme_id: queue.count(self.language) for queue in self.queues}

    def count(self) -> Count:
        """A document counts once, however many schemes it waits in."""
        filled, largest = self._filled(), max(self.sizes.values())
        if len(filled) < 2 or largest > MOST_COUNTED:
            return Count(largest, exact=len(filled) < 2)
        first, *others = (queue.in_language(self.language).values("pk") for queue in filled)
        return Count(first.union(*others).count())

    def still_waiting(self, ids: Collection[int]) -> set[int]:
        chosen = (queue.in_language(self.language).filter(pk__in=ids) for queue in self.queues)
        return {key for documents in chosen for key in documents.values_list("pk", flat=True)}

    def hand_out(self, seat: str, count: int, passed: Collection[int] = ()) -> list[Document]:
        """Hold the first documents that are free, other than those `passed`."""
        order = self.orders[self.order]
        lines = [queue.in_language(self.language).named().order_by(*order.fields) for queue in self._filled()]
        if len(lines) > 1 and order.across_schemes:
            heads = (review_desk.free(line, seat).exclude(pk__in=passed).values_list("pk", flat=True) for line in lines)
            firsts = [key for head in heads for key in head[:count]]
            lines = [Document.objects.named().filter(pk__in=firsts).order_by(*order.fields)]
        if self.order == next(iter(self.orders)):
            ahead = (queue.ahead(self.language) for queue in self._filled())
            lines = [*(line.named() for line in ahead if line is not None), *lines]
        handed: list[Document] = []
        for line in lines:
            handed += review_desk.hand_out(line, seat, count - len(handed), [*passed, *(own.pk for own in handed)])
        return handed

    def _filled(self) -> list[ReviewQueue]:
        """Looking for what is not there would read a whole queue, and an empty desk asks every few seconds."""
        return [queue for queue in self.queues if self.sizes[queue.scheme_id]]

    def offers(self, documents: Sequence[Document], scheme_id: int, tree: TopicTree) -> list[Offer]:
        """One for each document, whether or not this scheme is among the selected."""
        placed, asked = placements.in_scheme(documents, scheme_id), {}
        for queue in self.queues:
            if queue.scheme_id == scheme_id:
                ids = set(queue.documents().filter(pk__in=[own.pk for own in documents]).values_list("pk", flat=True))
                waiting = [own for own in placed if own.document_id in ids]
                asked = dict(zip((own.document_id for own in waiting), queue.proposals(waiting, tree), strict=True))
        others = [own for own in placed if own.document_id not in asked and own.filing == Filing.REVIEW]
        suggested = dict(
            zip((own.document_id for own in others), InReview(scheme_id).proposals(others, tree), strict=True)
        )
        return [
            Offer(own, asked[own.document_id], queued=True, waits=True)
            if own.document_id in asked
            else _in_passing(own, tree, suggested.get(own.document_id))
            for own in placed
        ]


def _in_passing(placed: Placed, tree: TopicTree, suggested: Proposal | None) -> Offer:
    """For a scheme other than the one that brought the document to the desk."""
    if spot_checks.is_open(placed):
        [proposal] = SpotChecks().proposals([placed], tree)
    elif placed.partial:
        # Accepting leaves this scheme as it is, so only what was filed may look chosen.
        proposal = replace(refinement(placed, tree), topics=placed.topics)
    elif placed.topics:
        proposal = Proposal(placed.topics, list(dict.fromkeys(placed.topics).items()))
    else:
        proposal = suggested or Proposal()
    return Offer(placed, proposal, queued=False, waits=not placed.topics)
