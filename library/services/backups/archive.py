"""A backup is a ZIP file: `tables/NAME` in the text format of COPY, the stored files by name, and a manifest.

Unlike the output of `pg_dump` it holds no SQL, and needs no program that matches the server's version.
"""

import hashlib
import re
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import orjson
from django.utils.translation import gettext as _

from library.services import stored_files
from library.services.errors import LibraryError
from library.site.home import FORMAT_VERSION

MANIFEST = "manifest.json"
TABLE = re.compile(r"auth_user|library_[a-z0-9_]+")
CHUNK = 1 << 20
_LARGEST_MANIFEST = 2**31  # some ten million files
# All the ways in which Python's reader says that a ZIP file is not what it should be.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


@dataclass
class Manifest:
    created_at: str
    classmark: str  # the release that wrote it
    format: int = FORMAT_VERSION
    documents: int = 0
    migrations: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)  # by table
    last_ids: dict[str, int] = field(default_factory=dict)  # by table, so that no purged number is given out again
    sha256: dict[str, str] = field(default_factory=dict)  # of every other member, as it is in the archive
    faulty: dict[str, str] = field(default_factory=dict)  # files that the library had already lost, and how

    @property
    def files(self) -> list[str]:
        return [name for name in self.sha256 if not name.startswith("tables/")]


class Writer:
    def __init__(self, archive: zipfile.ZipFile, manifest: Manifest) -> None:
        self._archive, self.manifest = archive, manifest

    def add(self, name: str, chunks: Iterable[bytes]) -> str:
        """Returns the member's SHA-256. Stored files are not compressed, as most of them already are."""
        member = zipfile.ZipInfo(name, time.localtime()[:6]) if stored_files.NAME.fullmatch(name) else name
        digest = hashlib.sha256()
        with self._archive.open(member, "w", force_zip64=True) as stream:
            for chunk in chunks:
                digest.update(chunk)
                stream.write(chunk)
        self.manifest.sha256[name] = digest.hexdigest()
        return digest.hexdigest()


@contextmanager
def writing(file: IO[bytes], manifest: Manifest) -> Iterator[Writer]:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        yield Writer(archive, manifest)
        archive.writestr(MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))


class Reader:
    """Members are only ever opened by a name that the manifest gives and `_is_sound` has checked."""

    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self._archive, self.path = archive, path
        try:
            with archive.open(MANIFEST) as stream:
                stated = orjson.loads(stream.read(_LARGEST_MANIFEST))
            if stated["format"] > FORMAT_VERSION:
                raise too_new(path)
            self.manifest = Manifest(**stated)
            if not _is_sound(self.manifest):
                raise ValueError
        except (*_UNREADABLE, TypeError, AttributeError):
            raise damaged(path, MANIFEST) from None

    def chunks(self, name: str) -> Iterator[bytes]:
        """Raises at the end, if not before, unless the member is as it was written."""
        digest = hashlib.sha256()
        try:
            with self._archive.open(name) as stream:
                while chunk := stream.read(CHUNK):
                    digest.update(chunk)
                    yield chunk
        except _UNREADABLE:
            raise damaged(self.path, name) from None
        if digest.hexdigest() != self.manifest.sha256[name]:
            raise damaged(self.path, name)

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(name)


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    try:
        archive = zipfile.ZipFile(path)
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise LibraryError(f"{path} cannot be read: {error.strerror}.") from None
    except _UNREADABLE:
        message = _("%(file)s is no backup, or it was cut short. Nothing was changed. Copy it again, or use another.")
        raise LibraryError(message % {"file": path}) from None
    with archive:
        yield Reader(archive, path)


def _is_sound(manifest: Manifest) -> bool:
    words = [*manifest.migrations, *(column for columns in manifest.columns.values() for column in columns)]
    return (
        bool(manifest.migrations)
        and all(re.fullmatch(r"\w+", word) for word in words)
        and all(map(TABLE.fullmatch, manifest.columns))
        and all(isinstance(last, int) and table in manifest.columns for table, last in manifest.last_ids.items())
        and manifest.sha256.keys() - manifest.files == {f"tables/{table}" for table in manifest.columns}
        and all(map(stored_files.NAME.fullmatch, [*manifest.files, *manifest.faulty.keys()]))
    )


def damaged(path: Path, part: str) -> LibraryError:
    message = _("%(file)s is damaged, or is no backup (%(part)s). Nothing was changed. Copy it again, or use another.")
    return LibraryError(message % {"file": path, "part": part})


def too_new(path: Path) -> LibraryError:
    message = _("%(file)s was written by a newer Classmark. Nothing was changed. Upgrade Classmark to restore it.")
    return LibraryError(message % {"file": path})
