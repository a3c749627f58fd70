"""The review desk: handing out a queue's documents, taking decisions, and undoing them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from library.models import MAIN, Action, Document, Hold, LabelSource, locked
from library.services.base import audit, locks
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.documents import labels, placements
from library.services.review import review_labels
from library.services.review.review_queue import Before, ReviewQueue

# An open desk renews its holds well within this time.
HOLD = timedelta(minutes=3)
_HOLD = """
    INSERT INTO library_hold (document_id, seat, until)
    SELECT id, %(seat)s, now() + %(duration)s FROM library_document WHERE id = ANY(%(ids)s::bigint[]) ORDER BY id
    ON CONFLICT (document_id) DO UPDATE SET seat = excluded.seat, until = excluded.until
    WHERE library_hold.seat = excluded.seat OR library_hold.until < now()
    RETURNING document_id
"""


@dataclass(frozen=True)
class Receipt:
    """What it takes to undo a decision on one document. Plain data, which the browser keeps."""

    document: int
    revision: int  # as the decision left it
    action: str
    before: Before


def free(documents: QuerySet[Document], seat: str) -> QuerySet[Document]:
    """Those that are not on somebody else's desk."""
    return documents.exclude(pk__in=Hold.objects.filter(until__gte=Now()).exclude(seat=seat).values("pk"))


def hold(ids: Collection[int], seat: str) -> set[int]:
    """Take or renew holds. Returns the documents that are now this seat's."""
    with connection.cursor() as cursor:
        cursor.execute(_HOLD, {"ids": list(ids), "seat": seat, "duration": HOLD})  # type: ignore[dict-item]
        return {row[0] for row in cursor.fetchall()}


def release(ids: Collection[int], seat: str) -> None:
    Hold.objects.filter(seat=seat, pk__in=ids).delete()


def vacate(seat: str) -> None:
    Hold.objects.filter(seat=seat).delete()


def drop_old_holds() -> None:
    Hold.objects.filter(until__lt=Now() - HOLD).delete()


def hand_out(documents: QuerySet[Document], seat: str, count: int, passed: Iterable[int] = ()) -> list[Document]:
    """Hold the first documents that are free, other than those `passed`."""
    handed: list[Document] = []
    passed = set(passed)
    while True:  # a desk that asked at the same moment may win some of them
        wanted = list(free(documents, seat).exclude(pk__in=passed)[: count - len(handed)])
        won = hold([document.pk for document in wanted], seat)
        handed += [document for document in wanted if document.pk in won]
        passed.update(document.pk for document in wanted)
        if len(won) == len(wanted):
            return handed


@transaction.atomic
def decide(
    queue: ReviewQueue,
    document_id: int,
    revision: int,
    action: str,
    chosen: Sequence[int],
    user: User,
    others: Mapping[int, Sequence[int]] | None = None,
) -> Receipt:
    """Carry out a whole decision or none of it, unless the document has changed since it was shown.

    `chosen` is for the queue's own scheme, and `others` has the topics for other schemes.
    """
    if action not in queue.actions:
        raise LibraryError(_("That cannot be done in this queue."))
    unchanged = _locked({document_id: revision})
    if not unchanged:
        raise ChangedMeanwhile
    [document] = unchanged
    before = queue.decide(document, action, {**(others or {}), queue.scheme_id: chosen}, user)
    document.refresh_from_db(fields=["revision"])
    Hold.objects.filter(pk=document_id).delete()
    return Receipt(document_id, document.revision, action, before)


@transaction.atomic
def accept_many(shown: Mapping[int, tuple[int, Sequence[int]]], user: User, scheme_id: int = MAIN) -> list[Receipt]:
    """In one scheme, give documents exactly the topics that were shown, each with the revision that was shown."""
    unchanged = _locked({key: revision for key, (revision, _topics) in shown.items()})
    before = {
        placed.document_id: {"labels": [review_labels.as_it_stands(placed)]}
        for placed in placements.in_scheme(unchanged, scheme_id)
    }
    topics = {key: shown[key][1] for key in before}
    accepted = labels.confirm_many(topics, user, source=LabelSource.BULK, scheme_id=scheme_id)
    return [Receipt(document.pk, document.revision, "file", before[document.pk]) for document in accepted]


@transaction.atomic
def undo(queue: ReviewQueue, receipts: Sequence[Receipt], user: User) -> list[int]:
    """Returns the documents that are as they were. One that somebody has changed since is left alone."""
    by_document = {receipt.document: receipt for receipt in receipts}
    documents = _locked({key: receipt.revision for key, receipt in by_document.items()})
    if not documents:
        raise ChangedMeanwhile(_("That can no longer be undone, because it has been changed since."))
    by_action: dict[str, list[tuple[Document, Before]]] = defaultdict(list)
    for document in documents:
        by_action[by_document[document.pk].action].append((document, by_document[document.pk].before))
    for action, decided in by_action.items():
        queue.undo(action, decided, user)
    audit.record(Action.UNDO_REVIEW, documents=[document.pk for document in documents])
    return [document.pk for document in documents]


def _locked(revisions: Mapping[int, int]) -> list[Document]:
    locks.share(locks.Lock.TOPICS_IN_USE)
    documents = locked(Document.objects.filter(pk__in=revisions))
    return [document for document in documents if document.revision == revisions[document.pk]]
