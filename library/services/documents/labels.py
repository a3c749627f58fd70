"""Giving documents their topics. Every change of a label goes through here, and is kept in its history."""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from library.models import (
    MAIN,
    Action,
    Document,
    DoubtfulLabel,
    Filing,
    Label,
    LabelSource,
    Placed,
    Processing,
    Reason,
    bulk,
    locked,
)
from library.models.placements import LABEL_FIELDS
from library.services.base import audit, locks
from library.services.base.changes import labels_changed
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.documents import placements
from library.services.topics.topic_tree import current_tree


def set_label(placed: Placed, topics: Sequence[int], source: str) -> Label:
    """Change a placement in memory, and return the entry for its history. No topics withdraws its label."""
    placed.topics, placed.reason = list(topics), ""
    placed.label_source = source if topics else ""
    if not topics:
        placed.filing = Filing.UNFILED
    else:
        placed.filing = Filing.AUTOMATIC if source == LabelSource.MODEL else Filing.CONFIRMED
    model = placed.model_id if source == LabelSource.MODEL else None
    return Label(
        document_id=placed.document_id, scheme_id=placed.scheme_id, topics=list(topics), source=source, model_id=model
    )


def withdraw_guess(placed: Placed) -> list[Label]:
    """Take back, in memory, whatever a model decided about a document in one scheme."""
    if placed.filing == Filing.CONFIRMED:
        return []
    had_label = placed.filing == Filing.AUTOMATIC
    withdrawal = set_label(placed, [], LabelSource.MODEL)
    return [withdrawal] if had_label else []


def confirm(
    document: Document,
    topics: Sequence[int],
    user: User | None,
    *,
    source: LabelSource = LabelSource.REVIEW,
    revision: int | None = None,
    scheme_id: int = MAIN,
) -> Document:
    """A librarian confirms or corrects one document. With the `revision` they saw, they overwrite nobody."""
    revisions = {} if revision is None else {document.pk: revision}
    if not confirm_many({document.pk: topics}, user, source=source, revisions=revisions, scheme_id=scheme_id):
        if Document.objects.filter(pk=document.pk, trashed_at__isnull=False).exists():
            raise LibraryError(_("This document is in the bin. Restore it first."))
        raise ChangedMeanwhile
    document.refresh_from_db()
    return document


@transaction.atomic
def confirm_many(
    topics: Mapping[int, Sequence[int]],
    user: User | None,
    *,
    source: LabelSource,
    revisions: Mapping[int, int] | None = None,
    scheme_id: int = MAIN,
) -> list[Document]:
    """Give documents, by id, a person's topics. Returns those changed: not the trashed or the newer ones."""
    locks.share(locks.Lock.TOPICS_IN_USE)
    tree = current_tree(scheme_id)
    documents = [
        document
        for document in locked(Document.objects.live().filter(pk__in_array=topics))
        if (revisions or {}).get(document.pk, document.revision) == document.revision
    ]
    history, placed = [], placements.in_scheme(documents, scheme_id)
    for document, own in zip(documents, placed, strict=True):
        chosen = topics[document.pk]
        if not chosen:
            raise LibraryError(_("Choose at least one topic."))
        if not all(map(tree.live, chosen)):
            raise LibraryError(_("One of the topics was retired or does not exist. Choose another."))
        label = set_label(own, tree.live_ids(chosen), source)
        label.user = user
        document.revision += 1
        history.append(label)
    placements.save(placed, LABEL_FIELDS)
    bulk.update(documents, ["revision"])
    bulk.insert(history)
    if documents:
        given = sorted({topic for own in placed for topic in own.topics})
        audit.record(
            Action.LABEL, ", ".join(tree.names(given[:20], "")), [document.pk for document in documents], source=source
        )
    # A person has now looked at these labels, so a model's doubt about them is answered.
    doubtful = list(DoubtfulLabel.objects.filter(document__in=documents, scheme=scheme_id, settled=False))
    for doubt in doubtful:
        doubt.topics, doubt.settled = tree.live_ids(topics[doubt.document_id]), True
    bulk.update(doubtful, ["topics", "settled"])
    labels_changed((item.language for item in documents if item.processing == Processing.DONE), scheme_id)
    return documents


def take_away(documents: Sequence[Document], user: User | None, scheme_id: int = MAIN) -> None:
    """A librarian removes the last topics of locked documents. They wait for review, and no model files them."""
    if not documents:
        return
    history, placed = [], placements.in_scheme(documents, scheme_id)
    labels_changed((own.document.language for own in placed if own.filing == Filing.CONFIRMED), scheme_id)
    for own in placed:
        label = set_label(own, [], LabelSource.BULK)
        label.user = user
        history.append(label)
        own.filing, own.reason = Filing.REVIEW, Reason.TOPIC_REMOVED
        own.document.revision += 1
    placements.save(placed, LABEL_FIELDS)
    bulk.update(documents, ["revision"])
    bulk.insert(history)
    audit.record(Action.LABEL, documents=[document.pk for document in documents], source=LabelSource.BULK)


def taken_away(placed: Placed) -> list[int]:
    """The topics that `take_away` removed, while it has had none since."""
    if placed.reason != Reason.TOPIC_REMOVED:
        return []
    history = Label.objects.filter(document_id=placed.document_id, scheme=placed.scheme_id).exclude(topics=[])
    return history.order_by("-id").values_list("topics", flat=True).first() or []
