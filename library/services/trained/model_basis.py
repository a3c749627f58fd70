"""What a model was trained on: enough to tell later whether the labels have changed, or a document was purged."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from django.db.models import Count, Sum
from django.utils import timezone

from library.models import MAIN, Action, AuditEntry, Document
from library.services.documents.purged_models import LONGEST_BINNING
from library.services.topics import topic_words
from library.services.topics.topic_tree import current_tree


@dataclass(frozen=True)
class Basis:
    read_at: datetime
    digest: str  # of the confirmed documents and the topics' words

    def lost_a_document(self) -> bool:
        """Whether a document that was outside the bin at the time has been purged since."""
        purged = _documents(Action.PURGE, self.read_at)
        return bool(purged) and not purged.isdisjoint(_documents(Action.TRASH, self.read_at - LONGEST_BINNING))


def _documents(action: Action, since: datetime) -> set[int]:
    entries = AuditEntry.objects.filter(action=action, created_at__gte=since)
    return {key for documents in entries.values_list("documents", flat=True) for key in documents}


def present(language: str, scheme_id: int = MAIN) -> Basis:
    """Take it just before the documents are read. Every change to a document raises its revision."""
    now, documents = timezone.now(), Document.objects.confirmed(scheme_id).filter(language=language)
    sums = documents.aggregate(Count("id"), Sum("id"), Sum("revision"))
    seeds = topic_words.digest(current_tree(scheme_id), language)
    return Basis(now, sha256(f"{sums} {seeds}".encode()).hexdigest())
