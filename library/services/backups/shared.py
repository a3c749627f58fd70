"""The copies that the snapshots of one folder share: `shared/ab/abcd…`, each named by its SHA-256."""

import fcntl
import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.utils.translation import gettext as _

from library.machine import durable
from library.services.backups import room
from library.services.base.errors import LibraryError

CHECKSUM = re.compile(r"[0-9a-f]{64}")
_UNFINISHED_PREFIX = "writing-"


class SharedCopies:
    def __init__(self, backups: Path) -> None:
        self.folder = backups / "shared"

    def path(self, sha256: str) -> Path:
        return self.folder.joinpath(sha256[:2], sha256)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held to add or remove copies, since no snapshot names a new copy until that snapshot is finished."""
        durable.make_folder(self.folder)
        with (self.folder / "lock").open("ab") as lock:  # NFS locks only a file that is open for writing
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise LibraryError(_("Another backup is being written to the same folder.")) from None
            for unfinished in self.folder.glob(f"{_UNFINISHED_PREFIX}*"):
                unfinished.unlink()
            yield

    def add(self, chunks: Iterable[bytes]) -> str:
        """Returns the SHA-256. It replaces a copy of that name, and so mends every snapshot that shares it."""
        digest = hashlib.sha256()
        descriptor, temporary = tempfile.mkstemp(dir=self.folder, prefix=_UNFINISHED_PREFIX)
        try:
            with os.fdopen(descriptor, "wb") as file:
                for chunk in room.while_it_lasts(self.folder, chunks):
                    digest.update(chunk)
                    file.write(chunk)
                file.flush()
                os.fsync(descriptor)
            path = self.path(digest.hexdigest())
            durable.make_folder(path.parent)
            Path(temporary).replace(path)
        finally:
            Path(temporary).unlink(missing_ok=True)
        return path.name

    def settle(self) -> None:
        """Make the names of new copies last through a power cut. Call it before a snapshot relies on them."""
        for folder in self.folder.glob("??"):
            durable.sync_folder(folder)

    def changed_at(self, sha256: str) -> int | None:
        """By the clock of the folder's own disk, in nanoseconds. None if there is no such copy."""
        try:
            status = self.path(sha256).stat()
        except FileNotFoundError:
            return None
        return max(status.st_mtime_ns, status.st_ctime_ns)

    def is_whole(self, sha256: str) -> bool:
        try:
            with self.path(sha256).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == sha256
        except OSError:
            return False

    def read(self, sha256: str) -> bytes | None:
        """A small copy. None if it is missing or damaged."""
        with suppress(OSError):
            if hashlib.sha256(content := self.path(sha256).read_bytes()).hexdigest() == sha256:
                return content
        return None

    def listed(self) -> set[str]:
        return {name for _folder, _inner, names in os.walk(self.folder) for name in names if CHECKSUM.fullmatch(name)}
