"""The review desk's two queues of documents that are already filed: spot checks and doubtful labels."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from library.models import Document, DoubtfulLabel, LabelSource
from library.services.promise import spot_checks
from library.services.review.review_queue import Before, Order, Proposal, ReviewQueue
from library.services.topics.topic_tree import current_tree
from library.services.trained import doubtful_labels


class SpotChecks(ReviewQueue):
    title = gettext_lazy("Spot checks")
    nothing_left = gettext_lazy("No spot check is waiting. They are drawn from the documents that a model archives.")
    # Only this order: whoever stops halfway has still answered a fair sample.
    orders = {"drawn": Order(gettext_lazy("As drawn"), ["-spot_check__round", "spot_check__lot"])}
    source = LabelSource.SPOT_CHECK

    def documents(self) -> QuerySet[Document]:
        return Document.objects.filter(pk__in=spot_checks.open_checks().values("pk"))

    def proposals(self, documents: Sequence[Document]) -> list[Proposal]:
        note = _("A model archived this one. Its answer is hidden, so that yours measures it.")
        return [Proposal(note=note, blind=True) for _document in documents]


class DoubtfulLabels(ReviewQueue):
    title = gettext_lazy("Doubtful labels")
    nothing_left = gettext_lazy("No confirmed label is in doubt.")
    orders = {"strongest": Order(gettext_lazy("Likeliest mistakes first"), ["-doubt__strength", "id"])}

    def documents(self) -> QuerySet[Document]:
        return Document.objects.filter(pk__in=doubtful_labels.open_doubts().values("pk"))

    def proposals(self, documents: Sequence[Document]) -> list[Proposal]:
        """One key keeps the label: a person gave it, so changing it should be the deliberate act."""
        tree, language = current_tree(), get_language()
        doubts = DoubtfulLabel.objects.in_bulk([document.pk for document in documents])
        note = _("It is filed under %(filed)s. A model that had not seen it chose %(suggested)s.")
        proposals = []
        for document in documents:
            suggested = tree.live_ids(doubts[document.pk].suggested) if document.pk in doubts else []
            filed, instead = (", ".join(tree.names(topics, language)) for topics in (document.topics, suggested))
            ranking = list(dict.fromkeys([*document.topics, *suggested]).items())
            proposals.append(Proposal(document.topics, ranking, note % {"filed": filed, "suggested": instead}))
        return proposals

    def undo(self, action: str, decided: Sequence[tuple[Document, Before]], user: User) -> None:
        super().undo(action, decided, user)
        for document, _before in decided:
            DoubtfulLabel.objects.filter(pk=document.pk).update(settled=False, topics=document.topics)
