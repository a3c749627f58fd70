"""A ZIP file of the originals in topic folders, with a catalogue that names them."""

import codecs
import io
import posixpath
import re
import tempfile
import time
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any

import orjson

from library.formats.record import PATH_SEPARATOR, LeftOut, Record
from library.formats.records.reading import NO_TOPIC_FOLDER
from library.formats.records.source import MissingFile
from library.formats.records.values.fields import mapping_from
from library.formats.records.values.names import MISSING_FILES, is_junk, loosely

CATALOGUE = "catalogue.jsonl"

_NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_PACKED = (".pdf", ".docx", ".odt", ".epub", ".png", ".jpg", ".jpeg")
_NAME_BYTES = 120
_NAMED = 20


class _Outlet(io.RawIOBase):
    """Holds what zipfile has written until it is passed on."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self.pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        data, self.pieces = b"".join(self.pieces), []
        return data


def write(records: Iterable[Record]) -> Iterator[bytes]:
    """A document lies in its first topic's folder. One without a file lies there as a text file.

    So does one whose file cannot be had. The ZIP file then names it in a note, and `LeftOut` follows its last byte.
    """
    outlet, taken, missing = _Outlet(), {CATALOGUE: 1}, []
    with tempfile.TemporaryFile() as catalogue, zipfile.ZipFile(outlet, "w") as archive:
        for record in records:
            entry = mapping_from(record)
            if record.file:
                path = _free_path(record, record.file.name, taken)
                try:
                    with record.file.open() as original:
                        yield from _add(archive, outlet, path, original)
                    entry["file"] = path
                except MissingFile as cause:
                    missing.append(str(cause))
                if posixpath.basename(entry.get("file", "")) != record.file.name:
                    entry["original_file_name"] = record.file.name
            for file in record.further_files:
                path = _free_path(record, file.name, taken)
                try:
                    with file.open() as original:
                        yield from _add(archive, outlet, path, original)
                    entry.setdefault("further_files", []).append({"file": path, "name": file.name})
                except MissingFile as cause:
                    missing.append(str(cause))
            if record.text and "file" not in entry:
                name = f"{record.title or record.id or 'document'}.txt"
                path = entry["text_file"] = _free_path(record, name, taken)
                yield from _add(archive, outlet, path, _text_file(entry.pop("text")))
            catalogue.write(orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE))
        catalogue.seek(0)
        yield from _add(archive, outlet, CATALOGUE, catalogue)
        if missing:
            yield from _add(archive, outlet, MISSING_FILES, _text_file("\r\n".join([*missing, ""])))
    yield outlet.drain()
    if missing:
        summary = "The ZIP file is whole, but lacks original files (%(count)d). %(note)s in it names them all."
        lines = [summary % {"count": len(missing), "note": MISSING_FILES}, *missing[:_NAMED]]
        raise LeftOut("\n".join(lines), 0)


def _text_file(text: str) -> IO[bytes]:
    return io.BytesIO(codecs.BOM_UTF8 + text.encode())


def _add(archive: zipfile.ZipFile, outlet: _Outlet, path: str, stream: IO[bytes]) -> Iterator[bytes]:
    info = zipfile.ZipInfo(path, time.localtime()[:6])
    info.compress_type = zipfile.ZIP_STORED if path.lower().endswith(_PACKED) else zipfile.ZIP_DEFLATED
    info.external_attr = 0o644 << 16
    first = stream.read(2**20)
    try:
        with archive.open(info, "w", force_zip64=len(first) == 2**20) as entry:
            entry.write(first)
            for block in iter(partial(stream.read, 2**20), b""):
                entry.write(block)
                yield outlet.drain()
    except MissingFile:
        archive.filelist.remove(info)  # its bytes are sent, but the ZIP file's directory does not list them
        raise
    yield outlet.drain()


def _free_path(record: Record, name: str, taken: dict[str, int]) -> str:
    """A path that no other entry has, even where letter case does not count."""
    folders = record.topics[0].name.split(PATH_SEPARATOR) if record.topics else [NO_TOPIC_FOLDER]
    stem, ending = posixpath.splitext(_NOT_IN_NAMES.sub("_", name))
    if not re.fullmatch(r"\.\w{1,10}", ending):
        stem, ending = stem + ending, ""
    stem = "/".join(map(_safe, [*folders, stem]))
    wanted = path = stem + ending
    while loosely(path) in taken:
        taken[loosely(wanted)] += 1
        path = f"{stem} ({taken[loosely(wanted)]}){ending}"
    taken[loosely(path)] = 1
    return path


def _safe(name: str) -> str:
    """A name that every system can unpack."""
    name = unicodedata.normalize("NFC", _NOT_IN_NAMES.sub("_", name))
    name = name.encode()[:_NAME_BYTES].decode(errors="ignore").strip().rstrip(". ")
    return f"_{name}" if not name or is_junk(name) or _WINDOWS_DEVICE.match(name) else name
