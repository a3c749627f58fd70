"""Any file or folder as a stream of rows."""

import os
import posixpath
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import IO

from library.formats.limits import LimitExceeded
from library.formats.record import PATH_SEPARATOR, Attachment, FormatError, Record, Row, Subject
from library.formats.records import dspace
from library.formats.records.archives import Archive
from library.formats.records.folders import Entry, Folder, Tree, open_file
from library.formats.records.registry import HEAD_BYTES, Reader, reader_for
from library.formats.records.source import Gauge, MissingFile, ReadOptions, Source, Surroundings
from library.formats.records.streams import Budget, gunzipped
from library.formats.records.tables.table_rows import NoHeader
from library.formats.records.values import names
from library.formats.records.values.damage import repair
from library.formats.records.values.dates import needs_order, order_shown_by
from library.formats.records.values.fields import storable

# Where an export puts the documents that have no topic.
NO_TOPIC_FOLDER = "(no topic)"

_ARCHIVE_DEPTH = 4
_DEFAULTS = ReadOptions()


def read_rows(path: Path, name: str, options: ReadOptions = _DEFAULTS, gauge: Gauge | None = None) -> Iterator[Row]:
    """The rows of a collection, or the one row of a document's file, always in the same order.

    What cannot be read comes as a Row with an error. An attachment can be opened for as long as it is held.
    """
    gauge = gauge or Gauge()
    name, reading = unicodedata.normalize("NFC", storable(name)), _Reading(options, gauge)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where a parent may not be entered)
        yield from reading.tree(Folder(path), name, [])
        return
    streams: list[IO[bytes]] = []

    def open_gauged() -> IO[bytes]:
        streams.append(open_file(path))
        return streams[-1]

    source = Source(name, open_gauged)
    if options.files_beside:
        named = _Named(Folder(path.parent))
        source = replace(source, beside=named.finder(""), folder=named.surroundings("", ()))
    for count, row in enumerate(reading.file(source, name.split("/")[:-1])):
        # An archive is not read from start to end; it counts its entries instead.
        if count % 100 == 0 and not reading.trees and (stream := next((s for s in streams if not s.closed), None)):
            gauge.share = max(gauge.share, stream.tell() / max(1, os.fstat(stream.fileno()).st_size))
        yield row


def is_collection(path: Path, name: str) -> bool:
    """Whether a file holds records or other files, rather than being one document."""
    try:
        return _Reading(_DEFAULTS, Gauge()).identify(Source(name, partial(open_file, path)))[1] is not None
    except FormatError:
        return True  # an import's report is the place to say what is wrong with it


@dataclass(slots=True)
class _Named:
    """The files of a tree that its lists name. They come with their record, not again by themselves."""

    tree: Tree
    keys: set[str | int] = field(default_factory=set)
    latest: Entry | None = None

    def finder(self, folder: str) -> "partial[Attachment]":
        return partial(self._find, folder)

    def surroundings(self, folder: str, files: Collection[str]) -> Surroundings:
        return Surroundings(files, partial(self._find, folder, takes=False))

    def sources(self, name: str) -> Iterator[tuple[Entry, Source]]:
        """Each file of the tree. A package's description comes before its files, which may look like lists."""
        for folder, group in groupby(self.tree.entries(), lambda entry: posixpath.dirname(entry.path)):
            entries = sorted(group, key=lambda entry: posixpath.basename(entry.path) not in dspace.DESCRIPTIONS)
            around = self.surroundings(folder, [posixpath.basename(entry.path) for entry in entries])
            for entry in entries:
                yield entry, Source(f"{name}/{entry.path}".strip("/"), entry.open, self.finder(folder), around)

    def _find(self, folder: str, name: str, takes: bool = True) -> Attachment:
        entry = self.tree.find(posixpath.join(folder, names.within_folder(name)))
        if entry is None:
            raise MissingFile(f"The file “{name}” is not beside the list. Check its name, or add the file.")
        if takes:
            self.keys.add(entry.key)
            self.latest = entry
        return Attachment(posixpath.basename(entry.path), entry.open)


@dataclass(frozen=True, slots=True)
class _Reading:
    options: ReadOptions
    gauge: Gauge
    budget: Budget = field(default_factory=Budget)
    depth: int = 0
    trees: list[str] = field(default_factory=list)  # holds the outermost folder or archive, once it is met

    def identify(self, source: Source) -> tuple[Source, Reader | Archive | None]:
        """The file, unpacked if it is gzipped, and what reads it: None for a single document."""
        name, head = source.name.lower(), _head(source)
        if head.startswith(b"\x1f\x8b"):
            source = gunzipped(source, self.budget)
            name, head = name.removesuffix(".gz"), _head(source)
        if not name.endswith(".zip") and (reader := reader_for(name, head)):
            return source, reader
        if head.startswith(b"PK") or (name.endswith(".zip") and not head.startswith(b"%PDF")):
            try:
                archive = Archive(source)
            except FormatError as error:
                if name.endswith(".zip") or isinstance(error, LimitExceeded):
                    raise
                return source, None  # perhaps a damaged DOCX, which is kept
            if "xl/workbook.xml" in archive.zip.NameToInfo:
                return source, reader_for(".xlsx", head)
            return source, None if archive.is_document() else archive
        return source, None

    def file(self, source: Source, folders: list[str]) -> Iterator[Row]:
        for row in self._rows(source, folders):
            yield self._with_topic(row, folders)

    def _rows(self, source: Source, folders: list[str]) -> Iterator[Row]:
        last = None
        try:
            unpacked, reader = self.identify(source)
            if reader is None:
                name = posixpath.basename(source.name)
                name = name if unpacked is source else name.removesuffix(".gz")
                yield Row(source.name, None, Record(file=Attachment(name, unpacked.open)))
            elif isinstance(reader, Archive):
                if self.depth == _ARCHIVE_DEPTH:
                    raise FormatError(f"ZIP files lie more than {_ARCHIVE_DEPTH} deep in each other. Unpack them.")
                reader.unpack_within(self.budget)
                yield from replace(self, depth=self.depth + 1).tree(reader, source.name, folders)
            else:
                module = reader.read.__module__.rpartition(".")[2]
                for row in reader.read(unpacked, _with_other_dates(reader, unpacked, self.options)):
                    last = row.number
                    if row.record:
                        row.record.reader = row.record.reader or module
                        repair(row.record)
                    if self.options.with_deleted or not (row.record and row.record.deleted):
                        yield row
        except (FormatError, UnicodeError) as error:
            if isinstance(error, NoHeader):
                error.add_to(self.options.survey)
            cause = str(error) if isinstance(error, FormatError) else _BAD_TEXT
            if last:
                cause += f" Nothing after row {last} was read."
            yield Row(source.name, None, error=cause)

    def tree(self, tree: Tree, name: str, above: list[str]) -> Iterator[Row]:
        """Collections first, since they may name other files; then the files that none of them named."""
        named, loose = _Named(tree), 0
        if self.trees:
            gauge, total = Gauge(), 1
        else:
            self.trees.append(name)
            gauge, total = self.gauge, sum(1 for _entry in tree.entries())
        for entry, source in named.sources(name):
            if entry.key not in named.keys and self._holds_records(source):
                named.keys.add(entry.key)
                for row in self._rows(source, above + tree.topic_folders(entry.path)):
                    # A record takes the topic of the folder that its own file lies in.
                    path, named.latest = (named.latest or entry).path, None
                    gauge.share = min(1, (len(named.keys) - 1) / total)
                    yield self._with_topic(row, above + tree.topic_folders(path))
        for entry, source in named.sources(name):
            if entry.key not in named.keys:
                gauge.share, loose = min(1, (len(named.keys) + loose) / total), loose + 1
                yield from self.file(source, above + tree.topic_folders(entry.path))

    def _holds_records(self, source: Source) -> bool:
        try:
            return reader_for(source.name.lower().removesuffix(".gz"), _head(_plain(source))) is not None
        except FormatError:
            return False  # reported in its turn, among the single files

    def _with_topic(self, row: Row, folders: list[str]) -> Row:
        folders = [folder for folder in map(str.strip, folders) if folder not in ("", ".", NO_TOPIC_FOLDER)]
        if self.options.topics_from_folders and folders and row.record and not row.record.topics:
            row.record.topics = [Subject(PATH_SEPARATOR.join(folders))]
        return row


_BAD_TEXT = "The file's text is damaged, or not in the stated encoding. Save it again as UTF-8."


def _with_other_dates(reader: Reader, source: Source, options: ReadOptions) -> ReadOptions:
    """At the first date that reads two ways, the file is read once more to see what order its other dates show."""
    if options.date_order:
        return options
    shown: set[str] = set()

    def note(written: str) -> str:
        shown.add(order_shown_by(written))
        return "dmy"

    @cache
    def order() -> str:
        looking = replace(source, beside=source.folder.look_at)
        with suppress(FormatError, UnicodeError):
            for _row in reader.read(looking, replace(options, survey=None, order_of_other_dates=note)):
                pass
        shown.discard("")
        return shown.pop() if len(shown) == 1 else ""

    return replace(options, order_of_other_dates=lambda written: order() if needs_order(written) else "")


def _head(source: Source) -> bytes:
    with source.open() as stream:
        return stream.read(HEAD_BYTES)


def _plain(source: Source) -> Source:
    return gunzipped(source, Budget()) if source.name.lower().endswith(".gz") else source
