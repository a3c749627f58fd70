"""A backup is a ZIP file: `tables/NAME` in the text format of COPY, the stored files by name, and a manifest.

Unlike the output of `pg_dump` it holds no SQL, and needs no program that matches the server's version.

A snapshot is a ZIP file of the manifest alone. Its files, and its tables in pieces, are the shared copies beside it.
"""

import base64
import gzip
import hashlib
import re
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

import orjson
from django.utils.translation import gettext as _

from library.machine.home import FORMAT_VERSION
from library.services.backups.shared import CHECKSUM, SharedCopies
from library.services.base.errors import LibraryError
from library.services.files import stored_files

MANIFEST = "manifest.json"
SNAPSHOT = ".snapshot"  # not .zip, so that nobody carries one away in the belief that it is the whole backup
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

    @property
    def members(self) -> list[str]:
        return [*(f"tables/{table}" for table in self.columns), *self.files]

    def has_good_copy(self, name: str) -> bool:
        return name in self.sha256 and name not in self.faulty

    def has_every_table(self) -> bool:
        return self.sha256.keys() == set(self.members)


@dataclass
class Snapshot(Manifest):
    """The manifest of a snapshot. Its `sha256` lists the stored files, and `pieces` the tables."""

    # Each piece's SHA-256, by table and by the SHA-256 of its list of contents, which only the next snapshot reads.
    pieces: dict[str, dict[str, str]] = field(default_factory=dict)
    outdated: dict[str, str] = field(default_factory=dict)  # by that same key, the lines of a piece to leave out
    last_change: int = 0  # a shared copy with a later time has changed since the snapshot
    read_up_to: str = ""  # the last shared copy that was checked for damage

    @property
    def copies(self) -> set[str]:
        """Those that a restore needs."""
        return {*self.sha256.values(), *(sha256 for table in self.pieces.values() for sha256 in table.values())}

    @property
    def lists_of_contents(self) -> set[str]:
        return {key for table in self.pieces.values() for key in table}

    def has_every_table(self) -> bool:
        return self.pieces.keys() == self.columns.keys()


def marks_as_text(marks: bytes) -> str:
    """`marks` has a byte for each line of a piece: 1 if it is outdated, or else 0."""
    return base64.b64encode(zlib.compress(marks)).decode()


def _current_lines(lines: Iterable[bytes], marks: str) -> Iterator[bytes]:
    block = bytearray()
    for line, is_outdated in zip(lines, zlib.decompress(base64.b64decode(marks)), strict=True):
        if not is_outdated:
            block += line
        if len(block) >= CHUNK:
            yield bytes(block)
            block.clear()
    yield bytes(block)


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
        self._archive, self.path, self._shared = archive, path, SharedCopies(path.resolve().parent)
        try:
            with archive.open(MANIFEST) as stream:
                stated = orjson.loads(stream.read(_LARGEST_MANIFEST))
            if stated["format"] > FORMAT_VERSION:
                raise too_new(path)
            self.manifest = Snapshot(**stated) if "pieces" in stated else Manifest(**stated)
            if not _is_sound(self.manifest):
                raise ValueError
        except (*_UNREADABLE, TypeError, AttributeError):
            raise damaged(path, MANIFEST) from None

    def chunks(self, name: str) -> Iterator[bytes]:
        """A member's bytes. Raises, at the latest after the last of them, if the member is damaged."""
        is_in_pieces = isinstance(self.manifest, Snapshot) and name.startswith("tables/")
        try:
            yield from self._pieces(name.removeprefix("tables/")) if is_in_pieces else self._member(name)
        except _UNREADABLE:
            raise damaged(self.path, name) from None

    def open(self, name: str) -> IO[bytes]:
        if isinstance(self.manifest, Snapshot):
            return self._shared.path(self.manifest.sha256[name]).open("rb")
        return self._archive.open(name)

    def _member(self, name: str) -> Iterator[bytes]:
        digest = hashlib.sha256()
        with self.open(name) as stream:
            while chunk := stream.read(CHUNK):
                digest.update(chunk)
                yield chunk
        if digest.hexdigest() != self.manifest.sha256[name]:
            raise ValueError

    def _pieces(self, table: str) -> Iterator[bytes]:
        assert isinstance(self.manifest, Snapshot)
        for key, sha256 in self.manifest.pieces[table].items():
            if not self._shared.is_whole(sha256):
                raise ValueError
            with gzip.open(self._shared.path(sha256)) as stream:
                marks = self.manifest.outdated.get(key)
                yield from _current_lines(stream, marks) if marks else iter(partial(stream.read, CHUNK), b"")


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    if newest := max(path.glob(f"*{SNAPSHOT}"), default=None):
        message = _("%(folder)s is a folder of backups. Name one of them, such as %(file)s.")
        raise LibraryError(message % {"folder": path, "file": newest})
    try:
        archive = zipfile.ZipFile(path)
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise LibraryError(f"{path} cannot be read: {error.strerror}.") from None
    except _UNREADABLE:
        message = _("%(file)s is no backup, or it was cut short. Nothing was changed. Copy it again, or use another.")
        raise LibraryError(message % {"file": path}) from None
    with archive:
        backup = Reader(archive, path)
        if isinstance(backup.manifest, Snapshot) and not _has_shared_copies(path):
            message = _(
                "%(file)s needs the folder “shared” that lay beside it. Nothing was changed. "
                "Copy the whole folder of backups, or make one file there with “classmark backup FILE --from SNAPSHOT”."
            )
            raise LibraryError(message % {"file": path})
        yield backup


def manifest_of(path: Path) -> Manifest:
    with reading(path) as backup:
        return backup.manifest


def is_there(path: Path) -> bool:
    """A quick look, which finds a backup that was deleted, moved or cut short."""
    return zipfile.is_zipfile(path) and (path.suffix != SNAPSHOT or _has_shared_copies(path))


def _has_shared_copies(snapshot: Path) -> bool:
    return any(SharedCopies(snapshot.resolve().parent).folder.glob("??/*"))


def _is_sound(manifest: Manifest) -> bool:
    words = [*manifest.migrations, *(column for columns in manifest.columns.values() for column in columns)]
    return (
        bool(manifest.migrations)
        and all(re.fullmatch(r"\w+", word) for word in words)
        and all(map(TABLE.fullmatch, manifest.columns))
        and all(isinstance(last, int) and table in manifest.columns for table, last in manifest.last_ids.items())
        and manifest.has_every_table()
        and (not isinstance(manifest, Snapshot) or _has_sound_pieces(manifest))
        and all(map(stored_files.NAME.fullmatch, [*manifest.files, *manifest.faulty.keys()]))
    )


def _has_sound_pieces(snapshot: Snapshot) -> bool:
    return (
        all(map(CHECKSUM.fullmatch, snapshot.copies))
        and all(map(str.isalnum, snapshot.lists_of_contents))
        and all(isinstance(marks, str) for marks in snapshot.outdated.values())
    )


def damaged(path: Path, part: str) -> LibraryError:
    message = _("%(file)s is damaged, or is no backup (%(part)s). Nothing was changed. Copy it again, or use another.")
    return LibraryError(message % {"file": path, "part": part})


def too_new(path: Path) -> LibraryError:
    message = _("%(file)s was written by a newer Classmark. Nothing was changed. Upgrade Classmark to restore it.")
    return LibraryError(message % {"file": path})
