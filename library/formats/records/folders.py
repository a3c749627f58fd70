"""A folder on disk as a tree of files."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Protocol

from library.formats.limits import limits
from library.formats.record import FormatError
from library.formats.records.values import names


@dataclass(frozen=True, slots=True)
class Entry:
    path: str  # with slashes, from the tree's root
    open: "partial[IO[bytes]]"  # raises FormatError if the file cannot or may not be read
    key: str | int  # tells apart entries whose paths read alike


class Tree(Protocol):
    def entries(self) -> Iterator[Entry]:
        """All but junk, in a fixed order, and a folder's own files before those in its folders."""

    def find(self, path: str) -> Entry | None: ...

    def topic_folders(self, path: str) -> list[str]:
        """The folders of a path that name its topic."""


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._listing = lru_cache(maxsize=256)(_listing)

    def entries(self) -> Iterator[Entry]:
        return self._walk(self.root, "")

    def _walk(self, folder: Path, prefix: str) -> Iterator[Entry]:
        try:
            limits().check("max_nesting", prefix.count("/"), "The nesting of folders")
            children = sorted(child for child in _children(folder) if not names.is_junk(child[1]))
        except (FormatError, OSError) as error:
            yield Entry(prefix.rstrip("/"), partial(_refuse, error), str(folder))
            return
        for is_folder, shown, actual in children:
            if is_folder:
                yield from self._walk(folder / actual, f"{prefix}{shown}/")
            else:
                yield self._entry(prefix + shown, folder / actual)

    def find(self, path: str) -> Entry | None:
        place, shown = self.root, []
        for part in path.split("/"):
            if not place.is_dir():
                return None
            if not place.resolve().is_relative_to(self.root):
                raise names.outside(path)
            exact, loose = self._listing(place)
            shown.append(part if part in exact else loose.get(names.loosely(part), ""))
            if not shown[-1]:
                return None
            place /= exact[shown[-1]]
        if not Path(os.path.realpath(place)).is_relative_to(self.root):
            raise names.outside(path)
        return self._entry("/".join(shown), place) if place.is_file() else None

    def topic_folders(self, path: str) -> list[str]:
        return path.split("/")[:-1]

    def _entry(self, path: str, place: Path) -> Entry:
        return Entry(path, partial(self._open, path, place), str(place))

    def _open(self, path: str, place: Path) -> IO[bytes]:
        real = Path(os.path.realpath(place))
        if not real.is_relative_to(self.root):
            raise names.outside(path)
        return open_file(real)


def open_file(path: Path) -> IO[bytes]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # reading a pipe or a device might never end
            raise FormatError("This is a link to a folder, a pipe or a device, not a file, so it is not read.")
        return path.open("rb")
    except OSError as error:
        return _refuse(error)


def _refuse(error: Exception) -> IO[bytes]:
    if isinstance(error, OSError):
        raise FormatError(f"It cannot be opened ({error.strerror}). Check its name and permissions.") from error
    raise error


def _children(folder: Path) -> list[tuple[bool, str, str]]:
    """Whether each is a folder, its name as shown, and its name on disk."""
    with os.scandir(folder) as scan:
        found = [(child.is_dir(follow_symlinks=False), child.name) for child in scan]
    code_page = names.code_page_of(os.fsencode(name) for _, name in found)
    return [(is_folder, names.decoded(os.fsencode(name), code_page), name) for is_folder, name in found]


def _listing(folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Shown name -> name on disk, and loose name -> shown name."""
    try:
        exact = {shown: actual for _, shown, actual in sorted(_children(folder))}
    except OSError:
        exact = {}
    return exact, {names.loosely(shown): shown for shown in exact}
