"""The ZIP file that DOCX, PPTX, ODT and EPUB are packed in."""

import posixpath
import re
import zipfile
from html.entities import html5
from typing import IO
from urllib.parse import unquote

from library.formats import xml
from library.formats.documents.reading import Reading, locked
from library.formats.record import FormatError


class Package(zipfile.ZipFile):
    """Parts are read in memory, never written to disk, and counted against the limit on markup."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading.path)
        self._limits = reading.limits
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return name in self.NameToInfo

    def part(self, name: str) -> IO[bytes]:
        entry = self.getinfo(name)
        if entry.flag_bits & 1:
            raise locked()
        self._unpacked += entry.file_size  # zipfile never gives more than this stated size
        self._limits.check("max_markup_size", self._unpacked, "The file's unpacked content")
        return self.open(entry)

    def picture(self, name: str) -> bytes:
        """Pictures are no markup, and one is held at a time."""
        self._limits.check("max_file_size", self.getinfo(name).file_size, "The image")
        return self.read(name)

    def tree(self, name: str) -> xml.Element:
        with self.part(name) as stream:
            return xml.parse(stream)

    def properties(self, name: str) -> xml.Element:
        """A part that the text can do without: empty if it is missing or damaged."""
        try:
            return self.tree(name)
        except (KeyError, FormatError):
            return xml.parse(b"<none/>")

    def related(self, name: str, kind: str = "") -> dict[str, str]:
        """In an Office file, the parts that a part refers to, by their ids. `kind` is the end of their type."""
        folder, base = posixpath.split(name)
        return {
            link.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", ""))))[1:]
            for link in self.properties(posixpath.join(folder, "_rels", f"{base}.rels"))
            if link.get("Type", "").endswith(kind) and link.get("TargetMode") != "External"
        }

    def main_part(self) -> str:
        return next(iter(self.related("", "/officeDocument").values()), "")


def unpacked(reading: Reading) -> xml.Element:
    """A file that is XML itself. Its DTD is never loaded, but the usual ones name their letters as HTML does."""
    reading.limits.check("max_markup_size", reading.path.stat().st_size, "The file")
    return xml.parse(re.sub(rb"&([a-zA-Z]\w{1,30};)", _numbered, reading.path.read_bytes()))


def _numbered(entity: re.Match[bytes]) -> bytes:
    return b"".join(b"&#%d;" % ord(letter) for letter in html5.get(entity[1].decode(), "")) or entity[0]


def values(root: xml.Element, name: str) -> list[str]:
    """The text of each element of that name, in any namespace."""
    return [element.text for element in root.iter(f"{{*}}{name}") if element.text]


def attributes(element: xml.Element) -> dict[str, str]:
    """By their names without namespaces, which differ from one edition of a format to the next."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}
