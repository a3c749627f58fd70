"""The review desk's queue of documents that a model filed in part: at a broader class, or under only some subjects."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from library.models import Document, Placed, Reason
from library.models.documents import DocumentQuerySet
from library.models.placements import PARTIAL
from library.services.documents import document_counts
from library.services.promise import spot_checks
from library.services.review.review_queue import Order, Proposal, ReviewQueue
from library.services.topics.topic_tree import TopicTree
from library.services.trained.suggestions import live_ranking


class ToRefine(ReviewQueue):
    """One that waits for a spot check is left to that queue, which hides what this one shows."""

    title = gettext_lazy("To refine")
    nothing_left = gettext_lazy("No document is filed only in part.")
    orders = {**ReviewQueue.orders, "newest": Order(gettext_lazy("Newest first"), ["-id"], True)}

    def documents(self) -> DocumentQuerySet:
        partial = Document.objects.live().in_scheme(self.scheme_id).filter(Q(its_reason__in=PARTIAL))
        return partial.exclude(pk__in=spot_checks.open_checks(self.scheme_id).values("document"))

    def count(self, language: str = "") -> int:
        chosen = {"language": language} if language else {}
        if not (partial := document_counts.count(self.scheme_id, reason=PARTIAL, **chosen)):
            return 0
        drawn = spot_checks.open_checks(self.scheme_id).filter(Q(its_reason__in=PARTIAL))
        return partial - (drawn.filter(document__language=language) if language else drawn).count()

    def proposals(self, waiting: Sequence[Placed], tree: TopicTree) -> list[Proposal]:
        return [refinement(placed, tree) for placed in waiting]


def refinement(placed: Placed, tree: TopicTree) -> Proposal:
    """The whole suggestion is ticked, not the part that was filed: a person's label is learned from as a whole one."""
    topics, ranking = tree.suggestible(placed.suggested), live_ranking(placed.ranking, tree)
    if placed.partial == Reason.BROADER_CLASS:
        names = ", ".join(tree.label(topic, get_language()) for topic in placed.topics)
        note = _("A model filed it at the broader class %(names)s. Give it its own class.") % {"names": names}
        return Proposal(topics, ranking, note)
    # A subject that was barred since it was assigned is no suggestion, but must not be taken away unseen.
    held = [topic for topic in tree.live_ids(placed.topics) if topic not in topics]
    note = _("A model assigned the subjects that it was sure of. Give it all that apply.")
    return Proposal([*held, *topics], list((dict.fromkeys(held) | dict(ranking)).items()), note)
