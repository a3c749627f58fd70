"""The files that the storage ought to hold, originals and models alike, and those that it does hold."""

import errno
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat, Left

from library.machine.storage import FileArchived, FileUnavailable, store
from library.models import Fault, Original, TrainedModel

FOLDERS = ("originals", "models")
# Every name that the library gives to a file. None can lead out of the storage.
NAME = re.compile(r"originals/[0-9a-f]{2}/[0-9a-f]{64}|models/[\w-]{1,80}\.npz", re.ASCII)
# The fault of one file, such as a bad sector, and not of the whole store.
UNREADABLE = (errno.EIO, errno.EACCES, errno.EISDIR, errno.EBADMSG)


def references() -> list[Exists]:
    """The conditions on an original that a document, an earlier version or an import needs it."""
    return [
        Exists(relation.related_model._default_manager.filter(**{relation.field.name: OuterRef("pk")}))  # type: ignore[union-attr]
        for relation in Original._meta.related_objects
    ]


def originals() -> QuerySet[Any]:
    """With `name`, which is `Original.path` in SQL."""
    path = Concat(Value("originals/"), Left("sha256", 2), Value("/"), "sha256", output_field=TextField())
    return Original.objects.annotate(name=path)


def needed() -> list[QuerySet[Any]]:
    """Queries for the name and SHA-256 of each file that the library cannot do without."""
    return [
        originals().filter(Q(*references(), _connector=Q.OR)).values_list("name", "sha256"),
        TrainedModel.objects.exclude(file="").values_list("file", "sha256"),
    ]


def known() -> set[str]:
    """The names that have a row. This includes originals that are about to be discarded."""
    return {*originals().values_list("name", flat=True), *TrainedModel.objects.values_list("file", flat=True)}


def present(folders: tuple[str, ...] = FOLDERS) -> Iterator[str]:
    """Only the library's own folders are listed, as a bucket may be shared."""
    for folder in folders:
        with suppress(FileNotFoundError):
            inner, files = store.listdir(folder)
            yield from (f"{folder}/{name}" for name in files if name)
            yield from present(tuple(f"{folder}/{name}" for name in inner))


def checksum(name: str) -> str | None:
    """Of as much as can be read. None if there is no such file."""
    digest = hashlib.sha256()
    try:
        for chunk in chunks(name):
            digest.update(chunk)
    except FileNotFoundError:
        return None
    return digest.hexdigest()


def fault_of(name: str, sha256: str) -> Fault | None:
    try:
        found = checksum(name)
    except FileArchived:
        return Fault.ARCHIVED
    return None if found == sha256 else Fault.DAMAGED if found else Fault.MISSING


def chunks(name: str) -> Iterator[bytes]:
    """As much of a file as can be read. Only its checksum tells whether that is all."""
    try:
        with store.stream(name) as file:
            while chunk := file.read(1 << 20):
                yield chunk
    except FileArchived:
        raise
    except OSError as error:
        if not (isinstance(error, FileUnavailable) or error.errno in UNREADABLE):
            raise
