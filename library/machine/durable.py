"""Writing files so that a crash or power cut leaves either the whole file or none of it."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def write_file(path: Path, chunks: Iterable[bytes], scratch: Path) -> None:
    """Write a private file by way of `scratch`, a folder on the same filesystem."""
    with writing(path, scratch) as file:
        file.writelines(chunks)


@contextmanager
def writing(path: Path, scratch: Path, prefix: str = "writing-") -> Iterator[IO[bytes]]:
    """Yield a temporary file, which replaces `path` if the block ends without an error."""
    make_folder(path.parent)
    descriptor, temporary = tempfile.mkstemp(dir=scratch, prefix=prefix)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(temporary).replace(path)
    except BaseException:
        Path(temporary).unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def make_folder(folder: Path, mode: int = 0o700) -> None:
    """Make a folder and its missing parents. One that exists keeps its permissions."""
    if folder.is_dir():
        return
    make_folder(folder.parent, mode)
    try:
        folder.mkdir(mode)
    except FileExistsError:
        if not folder.is_dir():
            raise
    else:
        folder.chmod(mode)  # mkdir's mode is cut by the umask
    sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
