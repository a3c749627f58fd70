"""The watched folder. Files that have stopped changing are packed into one import, and only then removed."""

import fcntl
import logging
import os
import shutil
import signal
import stat
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from library.formats.limits import limits
from library.formats.record import Attachment
from library.formats.records.folders import Folder
from library.formats.records.values import names
from library.models import UNFINISHED, Job
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.intake import imports
from library.services.intake.import_options import ImportOptions

logger = logging.getLogger(__name__)

_STILL_ARRIVING = (".part", ".partial", ".crdownload", ".download", ".tmp", ".filepart", "~")
_LISTS = (
    ".csv",
    ".tsv",
    ".key",
    ".xlsx",
    ".xls",
    ".ods",
    ".json",
    ".jsonl",
    ".ris",
    ".bib",
    "dublin_core.xml",
    "mets.xml",
)
_MOST_FILES = 5000
_MOST_BYTES = 2**30

# A file's size, and when its content and its entry last changed.
Mark = tuple[int, int, int]


@dataclass
class _Watcher:
    # Timed by this process's clock: that of a network drive may differ.
    since: dict[tuple[str, Mark], float] = field(default_factory=dict)
    # A file that could not be taken or removed is not offered again until it changes.
    offered: set[tuple[str, Mark]] = field(default_factory=set)
    complaint: str = ""

    def ready(self, folder: Path) -> dict[str, Mark]:
        now = time.monotonic()
        self.since = {file: self.since.get(file, now) for file in _files_in(folder)}
        self.offered &= self.since.keys()
        fresh = [file for file in self.since if file not in self.offered]
        quiet = [file for file in fresh if now - self.since[file] >= settings.WATCH_SECONDS]
        whole = [(name, mark) for name, mark in quiet if not _is_open_for_writing(folder / name)]
        if any(name.lower().endswith(_LISTS) for name, _mark in fresh):
            # A list may name the other files, so they go together.
            whole = whole if len(whole) == len(fresh) else []
        else:
            whole = _first_part(whole)
        self.offered.update(whole)
        return dict(whole)


_watcher = _Watcher()


def look() -> None:
    """A duty: queue a job for the files that are whole."""
    if not settings.WATCH_FOLDER or Job.objects.filter(kind="watch", status__in=UNFINISHED).exists():
        return
    try:
        ready = _watcher.ready(_folder())
    except LibraryError as error:
        if _watcher.complaint != str(error):
            logger.error("%s", error)
        _watcher.complaint = str(error)
        return
    if ready:
        jobs.submit("watch", {"files": {names.for_json(name): mark for name, mark in ready.items()}})


def run_watch(run: jobs.Run, files: dict[str, list[int]], taken: list[list[str]] | None = None) -> dict[str, Any]:
    """`taken` is what `_take` returned to an attempt that was killed afterwards."""
    folder = _folder()
    marks = {names.from_json(name): tuple(mark) for name, mark in files.items()}
    packed, left = [list(map(names.from_json, own)) for own in taken] if taken else _take(run, folder, marks)
    for name in packed:
        try:
            if _mark(folder / name) == marks[name]:
                (folder / name).unlink()
        except OSError:
            logger.warning("A file in the watched folder was imported, but cannot be removed.")
    if left:
        raise LibraryError(f"These files are unreadable or too large, and stay in the folder: {', '.join(left[:20])}")
    return {"files": len(packed), **run.job.result}


def _take(run: jobs.Run, folder: Path, marks: dict[str, tuple[int, ...]]) -> tuple[list[str], list[str]]:
    """Hand the files to an import. Returns the names of those that it took, and of those that it could not."""
    shown = {os.path.relpath(str(entry.key), folder): entry for entry in Folder(folder).entries()}
    packed, left = [], []
    with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as parcel:
        with zipfile.ZipFile(parcel, "w") as archive:
            for done, (name, mark) in enumerate(marks.items()):
                run.progress(done / len(marks))
                if name not in shown or _mark(folder / name) != mark:
                    continue  # changed or gone since; if it is still there, it will be offered again
                if not os.access(folder / name, os.R_OK) or parcel.tell() + mark[0] > limits().max_unpacked_size * 0.99:
                    left.append(shown[name].path)
                    continue
                with shown[name].open() as file, archive.open(f"files/{shown[name].path}", "w", force_zip64=True) as to:
                    shutil.copyfileobj(file, to)
                packed.append(name)
        if packed:
            parcel.seek(0)
            # Without subfolders, the parcel's own folder would be taken for a topic.
            by_folder = settings.WATCH_TOPICS_FROM_FOLDERS and any(os.sep in name for name in packed)
            parcel_name = f"watched-{timezone.localtime():%Y-%m-%d-%H%M%S}.zip"
            attachment = Attachment(parcel_name, lambda: nullcontext(parcel))
            options = ImportOptions(topics_from_folders=by_folder)
            taken = [list(map(names.for_json, own)) for own in (packed, left)]
            with transaction.atomic():
                run.job.result = {"import": imports.start(attachment, options, None, only_copy=True).pk}
                run.checkpoint(arguments={**run.job.arguments, "taken": taken}, result=run.job.result)
    return packed, left


def _folder() -> Path:
    folder, home = Path(settings.WATCH_FOLDER).resolve(), Path(settings.DATA_DIR).resolve()
    if not (settings.WATCH_FOLDER and folder.is_dir()):
        raise LibraryError(f"CLASSMARK_WATCH_FOLDER is “{settings.WATCH_FOLDER}”, which is no folder on this machine.")
    if folder.is_relative_to(home) or home.is_relative_to(folder):
        raise LibraryError("The watched folder is emptied, so it must neither hold the data folder nor lie in it.")
    return folder


def _files_in(folder: Path) -> Iterator[tuple[str, Mark]]:
    for entry in Folder(folder).entries():
        mark = _mark(Path(str(entry.key)))
        # A scanner makes its file empty, and fills it later.
        if mark and mark[0] and not entry.path.lower().endswith(_STILL_ARRIVING):
            yield os.path.relpath(str(entry.key), folder), mark


def _mark(path: Path) -> Mark | None:
    """None for a link, or anything else that is not a plain file."""
    with suppress(OSError):
        found = path.lstat()
        if stat.S_ISREG(found.st_mode):
            return found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return None


def _is_open_for_writing(path: Path) -> bool:
    """A slow copy can pause for longer than we wait. Linux refuses a read lease while it has the file open."""
    if not _lease_refused(path):
        return False
    # NFS and SMB may refuse every lease. A closed file of our own shows whether a refusal means anything.
    try:
        descriptor, probe = tempfile.mkstemp(dir=path.parent, prefix=".classmark-")
    except OSError:
        return False
    os.close(descriptor)
    try:
        return not _lease_refused(Path(probe))
    finally:
        Path(probe).unlink()


def _lease_refused(path: Path) -> bool:
    if sys.platform == "linux":
        # Any other error means another user's file, or a filesystem without leases.
        with suppress(OSError), path.open("rb") as file:
            # If a writer comes just now, the lease's holder is signalled; this signal is ignored.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
    return False


def _first_part(files: list[tuple[str, Mark]]) -> list[tuple[str, Mark]]:
    size = 0
    for count, (_name, mark) in enumerate(files):
        size += mark[0]
        if count and (count == _MOST_FILES or size > _MOST_BYTES):
            return files[:count]
    return files
