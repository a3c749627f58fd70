"""Writing a snapshot: a backup that copies only the files and the pieces of tables that the shared copies lack."""

import logging
import math
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _

from library.machine import durable
from library.machine.release import release
from library.services.backups import archive, room, source
from library.services.backups.shared import SharedCopies
from library.services.base.jobs import Watcher

logger = logging.getLogger(__name__)
# A disk can corrupt files unnoticed, so each backup checks some copies, and all are checked within this time.
READ_AGAIN_WITHIN = timedelta(days=30)
FEWEST_READ_AGAIN = 10


def write(path: Path, previous: archive.Snapshot | None, progress: Watcher) -> tuple[archive.Snapshot, int]:
    """Call it with the shared copies locked. Returns the snapshot, and the number of bytes that it added."""
    snapshot = archive.Snapshot(timezone.now().isoformat(), release())
    copies = _Copies(SharedCopies(path.parent), previous or snapshot, snapshot)
    with source.opened(snapshot) as library:
        with library.moment() as files:
            room.require_for_originals(path.parent, [sha256 for sha256 in files.values() if copies.lacks(sha256)])
            _copy_tables(library, copies, progress)
        for done, (name, sha256) in enumerate(files.items()):
            progress(0.5 + done / len(files) / 2, _("Copying the files"))
            if copies.has_whole(sha256):
                snapshot.sha256[name] = sha256
            else:
                library.copy_file(name, sha256, copies.add)
    copies.shared.settle()
    with durable.writing(path, copies.shared.folder) as file, archive.writing(file, snapshot):
        pass
    return snapshot, copies.added + path.stat().st_size


class _Copies:
    """Decides which shared copies a new snapshot may rely on, and adds the others."""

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


def _copy_tables(library: source.Source, copies: _Copies, progress: Watcher) -> None:
    tables = copies.snapshot.columns
    for done, table in enumerate(tables):
        earlier = copies.previous.pieces.get(table, {})
        kept = {}
        for piece in library.pieces(table):
            progress(done / len(tables) / 2, _("Copying the database"))
            sha256 = earlier.get(piece.version)
            if not (sha256 and copies.has_whole(sha256)):
                sha256 = library.copy_rows(table, lambda rows: copies.add(_gzipped(rows)), piece)
            kept[piece.version] = sha256
        copies.snapshot.pieces[table] = kept


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(level=1, wbits=16 + zlib.MAX_WBITS)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()
