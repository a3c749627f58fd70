"""Original files: stored once by SHA-256, never changed, and removed only when nothing refers to them."""

import hashlib
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models import QuerySet

from library.formats.limits import limits
from library.formats.record import Attachment, FormatError
from library.machine import storage
from library.models import Action, Fault, FaultyFile, Original
from library.models.documents import LooseOriginal
from library.services.base import audit, locks
from library.services.files import stored_files

CHUNK = 1 << 20
_LOOKED_AT, _REMOVED_AT_ONCE = 5000, 500


def store(file: Attachment, *, limit: str = "max_file_size", dry_run: bool = False) -> Original:
    """Keep a file durably. Call it in the transaction that refers to the result."""
    allowed = limits()
    digest, size = hashlib.sha256(), 0
    # A private copy, because the file is named by its content and its owner may still be writing to it.
    with tempfile.SpooledTemporaryFile(8 * CHUNK, dir=str(settings.SCRATCH_DIR)) as copy:
        for chunk in chunks_of(file):
            size += len(chunk)
            allowed.check(limit, size, file.name)
            digest.update(chunk)
            copy.write(chunk)
        if not size:
            raise FormatError(f"{file.name} is empty: it has no bytes. Save or copy it again.")
        original = Original(digest.hexdigest(), size)
        if not dry_run:
            locks.share(locks.Lock.FILES)
            # A stored copy is read, not trusted, so that sending a file again mends it.
            if fault := stored_files.fault_of(original.path, original.sha256):
                copy.seek(0)
                default_storage.save(original.path, File(copy))
                if fault != Fault.MISSING or Original.objects.filter(pk=original.pk).exists():
                    audit.record(Action.MEND, original.path)
                    FaultyFile.objects.filter(name=original.path).delete()
    return original


def register(originals: list[Original]) -> None:
    """Give stored files their rows. In a fixed order, so that two batches never wait for each other."""
    Original.objects.bulk_create(sorted(originals, key=lambda item: item.sha256), ignore_conflicts=True)


def keep(file: Attachment, *, limit: str = "max_file_size") -> Original:
    """Store and register one file."""
    original = store(file, limit=limit)
    register([original])
    return original


def chunks_of(file: Attachment) -> Iterator[bytes]:
    # A read error fails this one file. A write error concerns the whole library, and is not caught.
    try:
        with file.open() as stream:
            while chunk := stream.read(CHUNK):
                yield chunk
    except OSError as error:
        raise FormatError(f"{file.name} cannot be read: {error.strerror or error}.") from error


def open_original(sha256: str) -> IO[bytes]:
    return storage.store.stream(Original(sha256).path)


@contextmanager
def local_path(sha256: str) -> Iterator[Path]:
    """A path to read an original from, wherever it is stored."""
    name = Original(sha256).path
    if isinstance(default_storage, FileSystemStorage):
        path = Path(default_storage.path(name))
        path.stat()  # a missing file raises here, as it does from any other storage
        yield path
        return
    with tempfile.NamedTemporaryFile(dir=settings.SCRATCH_DIR) as copy:
        with open_original(sha256) as stored:
            shutil.copyfileobj(stored, copy, CHUNK)
        copy.flush()
        yield Path(copy.name)


def discard_unused(only: Collection[str] | None = None) -> int:
    """Remove some originals that nothing refers to. Does nothing while files are being added or backed up."""
    loose = LooseOriginal.objects.order_by("id").values_list("id", "sha256")
    notes = dict(loose[:_LOOKED_AT]) if only is None else {}
    if not (chosen := set(only or notes.values())):
        return 0
    unused = Original.objects.filter(*(~reference for reference in stored_files.references()), pk__in=chosen)
    left = set(unused.values_list("pk", flat=True))
    removed = _remove(unused.filter(pk__in=left)) if left else set()
    settled = [key for key, sha256 in notes.items() if sha256 in removed or sha256 not in left]
    LooseOriginal.objects.filter(pk__in_array=settled).delete()
    return len(removed)


@transaction.atomic
def _remove(unused: QuerySet[Original]) -> set[str]:
    if not locks.try_to_take(locks.Lock.FILES):
        return set()
    batch = list(unused[:_REMOVED_AT_ONCE])
    # Files first: if this is cut short, the rows remain and the next call finishes.
    for original in batch:
        default_storage.delete(original.path)
    Original.objects.filter(pk__in=[original.pk for original in batch]).delete()
    FaultyFile.objects.filter(name__in=[original.path for original in batch]).delete()
    return {original.pk for original in batch}
