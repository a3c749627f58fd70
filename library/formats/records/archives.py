"""A ZIP file as a tree of files. Nothing is unpacked to disk under a name that the archive chose."""

import stat
import struct
import weakref
import zipfile
from collections.abc import Iterator
from functools import cached_property, partial
from typing import IO

from library.formats.limits import limits
from library.formats.record import FormatError
from library.formats.records import streams
from library.formats.records.folders import Entry
from library.formats.records.source import MissingFile, Source
from library.formats.records.values import names

_UTF8_FLAG, _PASSWORD_FLAG = 0x800, 0x1
_UNICODE_PATH_FIELD = 0x7075


class Archive:
    """Stays open for as long as anything holds one of its entries."""

    def __init__(self, source: Source) -> None:
        stream = streams.on_disk(source)
        weakref.finalize(self, stream.close)
        try:
            _check_directory(stream)
            self.zip = zipfile.ZipFile(stream)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError, struct.error) as error:
            raise streams.damaged() from error

    def is_document(self) -> bool:
        """DOCX, ODT and EPUB files are ZIP files too."""
        return not {"[Content_Types].xml", "mimetype", "META-INF/container.xml"}.isdisjoint(self.zip.NameToInfo)

    def unpack_within(self, budget: streams.Budget) -> None:
        # zipfile never gives more of an entry than its stated size, so the statement can be trusted.
        infos = self.zip.infolist()
        budget.spend(sum(info.file_size for info in infos), len(infos))

    @cached_property
    def _files(self) -> list[tuple[str, zipfile.ZipInfo]]:
        raw = [(_raw_name(info), info) for info in self.zip.infolist()]
        code_page = names.code_page_of(name for name, _ in raw)
        named = ((names.decoded(name, code_page).replace("\\", "/").replace("\0", ""), info) for name, info in raw)
        files = [(path.removeprefix("./"), info) for path, info in named if not path.endswith("/")]
        return sorted(files, key=lambda file: (file[0].split("/")[:-1], file[0]))

    def entries(self) -> Iterator[Entry]:
        return (self._entry(path, info) for path, info in self._files if not _is_junk(path))

    @cached_property
    def _by_name(self) -> dict[str, tuple[str, zipfile.ZipInfo]]:
        return {names.loosely(file[0]): file for file in self._files} | {file[0]: file for file in self._files}

    def find(self, path: str) -> Entry | None:
        found = self._by_name.get(path) or self._by_name.get(names.loosely(path))
        return self._entry(*found) if found else None

    @cached_property
    def _wrapped(self) -> bool:
        """Zipping a folder puts everything inside it. That folder is no topic, unless it is the only one."""
        paths = [path for path, _ in self._files if not _is_junk(path)]
        return len({path.partition("/")[0] for path in paths}) == 1 and any(p.count("/") > 1 for p in paths)

    def topic_folders(self, path: str) -> list[str]:
        return path.split("/")[self._wrapped : -1]

    def _entry(self, path: str, info: zipfile.ZipInfo) -> Entry:
        return Entry(path, partial(self._open, path, info), id(info))

    def _open(self, path: str, info: zipfile.ZipInfo) -> IO[bytes]:
        names.within_folder(path)
        limits().check("max_nesting", path.count("/"), "The nesting of folders")
        if stat.S_ISLNK(info.external_attr >> 16):
            raise MissingFile(f"“{path}” is a link, so it is not read. Pack the file itself.")
        if info.flag_bits & _PASSWORD_FLAG:
            raise FormatError("The ZIP file has a password. Pack it again without one.")
        try:
            return streams.unpacking(self.zip.open(info))
        except NotImplementedError:
            raise FormatError("It is packed in a way that cannot be read. Pack it again with Deflate.") from None
        except (zipfile.BadZipFile, ValueError, OSError) as error:
            raise streams.damaged() from error


def _is_junk(path: str) -> bool:
    return any(names.is_junk(part) for part in path.split("/") if part not in (".", ".."))


def _check_directory(stream: IO[bytes]) -> None:
    """Refuse too many entries before zipfile loads them all."""
    if end := zipfile._EndRecData(stream):  # type: ignore[attr-defined]
        stated, size = end[zipfile._ECD_ENTRIES_TOTAL], end[zipfile._ECD_SIZE]  # type: ignore[attr-defined]
        limits().check("max_zip_entries", max(stated, size // 512), "The ZIP file")


def _raw_name(info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & _UTF8_FLAG:
        return info.orig_filename.encode()
    # WinRAR and Info-ZIP add the true name in a field of its own, after a version and a checksum.
    extra = info.extra
    while len(extra) >= 4:
        kind, size = struct.unpack("<HH", extra[:4])
        if kind == _UNICODE_PATH_FIELD and size > 5:
            return extra[9 : 4 + size]
        extra = extra[4 + size :]
    return info.orig_filename.encode("cp437")
