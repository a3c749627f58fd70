"""The review desk's queue of near-duplicates: keep both of a pair, or move one of them to the bin."""

from collections.abc import Mapping, Sequence
from typing import cast

from django.contrib.auth.models import User
from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.models import ACCESS_FIELDS, MAIN, Dismissal, Document, Filing, locked
from library.models.documents import DocumentQuerySet
from library.services.base.errors import ChangedMeanwhile
from library.services.documents import bin, editing, file_editing, near_duplicates, placements, publications
from library.services.documents.visibility import stricter
from library.services.review import review_labels
from library.services.review.review_queue import Before, Order, ReviewQueue
from library.services.topics.topic_tree import current_tree


class NearDuplicates(ReviewQueue):
    title = gettext_lazy("Near-duplicates")
    nothing_left = gettext_lazy("No document is flagged as a near-duplicate.")
    orders = {**ReviewQueue.orders, "closest": Order(gettext_lazy("Most alike first"), ["-similarity", "id"])}
    actions = ("keep_both", "bin_later", "bin_earlier")

    def documents(self) -> DocumentQuerySet:
        return cast(DocumentQuerySet, near_duplicates.flagged(Document.objects.all()))

    def decide(self, document: Document, action: str, chosen: Mapping[int, Sequence[int]], user: User) -> Before:
        """In place of topics, `chosen` holds the id of the earlier document that was shown."""
        # Locked, so that two decisions on one pair can never move both to the bin.
        earlier = locked(Document.objects.live().filter(pk=document.similar_to_id or 0))
        if not earlier or [earlier[0].pk] != list(chosen[MAIN]):
            raise ChangedMeanwhile(_("These two are no longer flagged as a pair."))
        later = Document.objects.filter(pk=document.pk)
        before: Before = {"earlier": earlier[0].pk, "similarity": document.similarity}
        if action == "keep_both":
            near_duplicates.dismiss(later)
        else:
            binned, kept = (document, earlier[0]) if action == "bin_later" else (earlier[0], document)
            before["labels"] = _hand_over(binned, kept, user)
            kept.refresh_from_db()
            before["files"] = file_editing.hand_over(binned, kept, user)
            before["access"] = _close_like(binned, kept, user) if before["files"] else {}
            before["earlier_revision"] = earlier[0].revision
            bin.trash(Document.objects.filter(pk=binned.pk))
            publications.note_merge(binned, kept)
        later.update(revision=F("revision") + 1)
        return before

    def undo(self, action: str, decided: Sequence[tuple[Document, Before]], user: User) -> None:
        for document, before in decided:
            later, earlier = (Document.objects.filter(pk=key) for key in (document.pk, before["earlier"]))
            if before.get("labels") or before.get("files"):
                # The earlier one keeps what it was given if somebody has worked on it since.
                kept = later if action == "bin_earlier" else earlier.filter(revision=before["earlier_revision"])
                for own in locked(kept):
                    review_labels.take_back([(own, before["labels"])], user)
                    file_editing.take_back(own, before.get("files", ()), user)
                    if before.get("access"):
                        editing.save_change(own, before["access"], user, ())
            if action == "keep_both":
                Dismissal.objects.filter(document=document, similar_to=before["earlier"]).delete()
            else:
                bin.restore(later if action == "bin_later" else earlier)
            if earlier.exists():
                later.update(similar_to=before["earlier"], similarity=before["similarity"], revision=F("revision") + 1)


def _close_like(binned: Document, kept: Document, user: User) -> dict[str, str | None]:
    """Files that move stay as closed as they were. Returns the values that this replaced."""
    values = stricter(kept, {name: getattr(binned, name) for name in ACCESS_FIELDS})
    earlier = {name: (held := getattr(kept, name)) and str(held) for name in values}
    if values:
        editing.save_change(kept, values, user, values)
    return earlier


def _hand_over(binned: Document, kept: Document, user: User) -> list[review_labels.Earlier]:
    """The copy that stays gets the other's confirmed labels, in each scheme where it has none of its own."""
    placed = placements.of([binned, kept])
    settled = {own.scheme_id for own in placed[kept.pk] if own.filing == Filing.CONFIRMED}
    return [
        review_labels.give(kept, own.scheme_id, topics, user, own.label_source)
        for own in placed[binned.pk]
        if own.filing == Filing.CONFIRMED
        and own.scheme_id not in settled
        and (topics := current_tree(own.scheme_id).live_ids(own.topics))
    ]
