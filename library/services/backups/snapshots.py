"""Writing a snapshot: a backup that copies only the files and the rows that the shared copies lack."""

from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _

from library.machine import durable
from library.machine.release import release
from library.services.backups import archive, pieces, room, source
from library.services.backups.copies import Copies
from library.services.backups.shared import SharedCopies
from library.services.base.jobs import Watcher


def write(path: Path, previous: archive.Snapshot | None, progress: Watcher) -> tuple[archive.Snapshot, int]:
    """Call it with the shared copies locked. Returns the snapshot, and the number of bytes that it added."""
    snapshot = archive.Snapshot(timezone.now().isoformat(), release())
    copies = Copies(SharedCopies(path.parent), previous or snapshot, snapshot)
    with source.opened(snapshot) as library:
        with library.moment() as files:
            room.require_for_originals(path.parent, [sha256 for sha256 in files.values() if copies.lacks(sha256)])
            for share in pieces.copy_tables(library, copies):
                progress(share / 2, _("Copying the database"))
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
