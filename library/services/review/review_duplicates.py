"""The review desk's queue of near-duplicates: keep both of a pair, or move one of them to the bin."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.models import Dismissal, Document, locked
from library.services.base.errors import ChangedMeanwhile
from library.services.documents import bin, near_duplicates
from library.services.review.review_queue import Before, Order, ReviewQueue


class NearDuplicates(ReviewQueue):
    title = gettext_lazy("Near-duplicates")
    nothing_left = gettext_lazy("No document is flagged as a near-duplicate.")
    orders = {**ReviewQueue.orders, "closest": Order(gettext_lazy("Most alike first"), ["-similarity", "id"])}
    actions = ("keep_both", "bin_later", "bin_earlier")

    def documents(self) -> QuerySet[Document]:
        return near_duplicates.flagged(Document.objects.all())

    def decide(self, document: Document, action: str, chosen: Sequence[int], user: User) -> Before:
        """`chosen` holds the id of the earlier document that was shown."""
        # Locked, so that two decisions on one pair can never move both to the bin.
        earlier = locked(Document.objects.live().filter(pk=document.similar_to_id or 0))
        if not earlier or [earlier[0].pk] != list(chosen):
            raise ChangedMeanwhile(_("These two are no longer flagged as a pair."))
        later = Document.objects.filter(pk=document.pk)
        if action == "keep_both":
            near_duplicates.dismiss(later)
        else:
            bin.trash(later if action == "bin_later" else Document.objects.filter(pk=earlier[0].pk))
        later.update(revision=F("revision") + 1)
        return {"earlier": earlier[0].pk, "similarity": document.similarity}

    def undo(self, action: str, decided: Sequence[tuple[Document, Before]], user: User) -> None:
        for document, before in decided:
            later, earlier = (Document.objects.filter(pk=key) for key in (document.pk, before["earlier"]))
            if action == "keep_both":
                Dismissal.objects.filter(document=document, similar_to=before["earlier"]).delete()
            else:
                bin.restore(later if action == "bin_later" else earlier)
            if earlier.exists():
                later.update(similar_to=before["earlier"], similarity=before["similarity"], revision=F("revision") + 1)
