"""Which shared copies a new snapshot may rely on. It adds the others."""

import logging
import math
from bisect import bisect_right
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.utils import timezone

from library.services.backups import archive
from library.services.backups.shared import SharedCopies

logger = logging.getLogger(__name__)
# A disk can corrupt files unnoticed, so each backup checks some copies, and all are checked within this time.
READ_AGAIN_WITHIN = timedelta(days=30)
FEWEST_READ_AGAIN = 10


class Copies:
    def __init__(self, shared: SharedCopies, previous: archive.Snapshot, snapshot: archive.Snapshot) -> None:
        self.shared, self.previous, self.snapshot = shared, previous, snapshot
        self.added = 0
        # A piece of a table is never trusted unread: without it, nothing at all could be restored.
        known = sorted(set(previous.sha256.values()))
        due = _turn(known, previous)
        self._trusted = set(known).difference(due)
        snapshot.read_up_to = due[-1] if due else ""

    def lacks(self, sha256: str) -> bool:
        return sha256 not in self._trusted and self.shared.changed_at(sha256) is None

    def has_whole(self, sha256: str) -> bool:
        if (changed_at := self.shared.changed_at(sha256)) is None:
            return False
        untouched = sha256 in self._trusted and changed_at <= self.previous.last_change
        if not (untouched or self.shared.is_whole(sha256)):
            logger.warning("The backups' copy %s is damaged, and is copied again.", self.shared.path(sha256))
            return False
        self._note_change(changed_at)
        return True

    def add(self, chunks: Iterable[bytes]) -> str:
        sha256 = self.shared.add(chunks)
        self.added += self.shared.path(sha256).stat().st_size
        self._note_change(self.shared.changed_at(sha256) or 0)
        return sha256

    def _note_change(self, changed_at: int) -> None:
        self.snapshot.last_change = max(self.snapshot.last_change, changed_at)


def _turn(known: list[str], previous: archive.Snapshot) -> list[str]:
    """The copies to check this time: they follow those that the previous snapshot checked."""
    since = max(timezone.now() - datetime.fromisoformat(previous.created_at), timedelta(days=1))
    count = max(math.ceil(len(known) * (since / READ_AGAIN_WITHIN)), FEWEST_READ_AGAIN)
    start = bisect_right(known, previous.read_up_to)
    return (known[start:] + known[:start])[:count]
