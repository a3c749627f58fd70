"""What a model was trained on: enough to tell later whether the labels have changed, or a document was purged."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256

from django.db.models import Count, Sum
from django.utils import timezone

from library.models import Action, AuditEntry, Document
from library.services import groundwork
from library.services.topic_tree import current_tree

# A document is stamped as binned before that is committed, and a training that begins in between still reads it.
LONGEST_BINNING = timedelta(minutes=1)


@dataclass(frozen=True)
class Basis:
    read_at: datetime
    digest: str  # of the confirmed documents and the topics' words

    def lost_a_document(self) -> bool:
        """Whether a document that was outside the bin at the time has been purged since."""
        recent = AuditEntry.objects.filter(created_at__gte=self.read_at - LONGEST_BINNING)
        purges = recent.filter(action=Action.PURGE, created_at__gte=self.read_at).values_list("documents", flat=True)
        purged = [key for documents in purges for key in documents]
        return bool(purged) and recent.filter(action=Action.TRASH, documents__overlap=purged).exists()


def present(language: str) -> Basis:
    """Take it just before the documents are read. Every change to a document raises its revision."""
    now = timezone.now()
    sums = Document.objects.confirmed().filter(language=language).aggregate(Count("id"), Sum("id"), Sum("revision"))
    return Basis(now, sha256(f"{sums} {groundwork.seeds_digest(current_tree(), language)}".encode()).hexdigest())
