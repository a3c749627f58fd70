"""The review desk's two queues of documents that are already filed: spot checks and doubtful labels."""

from collections.abc import Sequence

from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from library.models import Document, DoubtfulLabel, Placed
from library.models.documents import DocumentQuerySet
from library.services.promise import spot_checks
from library.services.review.review_queue import Order, Proposal, ReviewQueue
from library.services.topics.topic_tree import TopicTree
from library.services.trained import doubtful_labels


class SpotChecks(ReviewQueue):
    title = gettext_lazy("Spot checks")
    nothing_left = gettext_lazy("No spot check is waiting. They are drawn from the documents that a model archives.")
    # Only this order: whoever stops halfway has still answered a fair sample.
    orders = {"drawn": Order(gettext_lazy("As drawn"), ["-spot_check__round", "spot_check__lot"])}

    def documents(self) -> DocumentQuerySet:
        return Document.objects.filter(spot_check__in=spot_checks.open_checks(self.scheme_id))

    def proposals(self, waiting: Sequence[Placed], tree: TopicTree) -> list[Proposal]:
        note = _("A model archived this one. Its answer is hidden, so that yours measures it.")
        among = _("Tick every subject that applies, and add any that is missing. Which a model assigned is hidden.")
        offered = (list(dict.fromkeys(spot_checks.choices(placed, tree)).items()) for placed in waiting)
        return [Proposal(ranking=choices, note=among if choices else note, blind=True) for choices in offered]


class DoubtfulLabels(ReviewQueue):
    title = gettext_lazy("Doubtful labels")
    nothing_left = gettext_lazy("No confirmed label is in doubt.")
    orders = {"strongest": Order(gettext_lazy("Likeliest mistakes first"), ["-doubt__strength", "id"])}

    def documents(self) -> DocumentQuerySet:
        return Document.objects.filter(doubt__in=doubtful_labels.still_open(self.scheme_id))

    def proposals(self, waiting: Sequence[Placed], tree: TopicTree) -> list[Proposal]:
        """One key keeps the label: a person gave it, so changing it should be the deliberate act."""
        doubtful = DoubtfulLabel.objects.filter(
            scheme=self.scheme_id, document__in=[own.document_id for own in waiting]
        )
        instead_of = dict(doubtful.values_list("document_id", "suggested"))
        note = _("It is filed under %(filed)s. A model that had not seen it chose %(suggested)s.")
        proposals = []
        for placed in waiting:
            suggested = tree.suggestible(instead_of.get(placed.document_id, []))
            filed, instead = (", ".join(tree.names(topics, get_language())) for topics in (placed.topics, suggested))
            ranking = list(dict.fromkeys([*placed.topics, *suggested]).items())
            proposals.append(Proposal(placed.topics, ranking, note % {"filed": filed, "suggested": instead}))
        return proposals
