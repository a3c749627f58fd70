"""File names as archives and other systems hand them over."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable

from library.formats.records.source import MissingFile
from library.formats.utf8 import is_utf8

# An export's note on the files that it lacks. It is no document.
MISSING_FILES = "CLASSMARK-MISSING-FILES.txt"

_JUNK = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "icon\r", "@eadir"}
_TURKISH = re.compile(r"[çıöşüÇİÖŞÜâîû]|\B[ğĞ]")
_VIETNAMESE = re.compile(r"(?i)\bđ|[àáâãăèéêìíòóôõơùúưý]|(?<=[aăâeêioôơuưy])[\u0300\u0301\u0303\u0309\u0323]")
# The code pages in which Windows packs names, each with the letters expected of it. Names are too short for a
# general detector to tell these apart.
_CODE_PAGES = {
    "cp857": _TURKISH,
    "cp1254": _TURKISH,
    "cp1258": _VIETNAMESE,
    "cp437": re.compile("[äéèáíóúñß]"),
}


def is_junk(part: str) -> bool:
    """Whether a file or folder is one that a system or an office program leaves behind."""
    return (
        part.lower() in _JUNK
        or part == MISSING_FILES
        or part.startswith((".", "~$"))
        or part.lower() == "system volume information"
    )


def code_page_of(names: Iterable[bytes]) -> str:
    """The code page of those names that are not UTF-8."""
    sample = b"\n".join(name for name in names if not is_utf8(name))[:100_000]
    return max(_CODE_PAGES, key=lambda page: len(_CODE_PAGES[page].findall(sample.decode(page, "replace"))))


def decoded(name: bytes, code_page: str) -> str:
    """In NFC: macOS writes accents apart from their letters."""
    return unicodedata.normalize("NFC", name.decode("utf-8" if is_utf8(name) else code_page, "replace"))


def for_json(path: str) -> str:
    """A name on disk need not be valid Unicode, so it is stored a character a byte."""
    return os.fsencode(path).decode("latin-1")


def from_json(stored: str) -> str:
    return os.fsdecode(stored.encode("latin-1"))


def loosely(name: str) -> str:
    """What names have in common that Windows and macOS take for the same."""
    return unicodedata.normalize("NFC", name).replace("İ", "i").replace("ı", "i").casefold()


def within_folder(name: str) -> str:
    """A relative path with slashes, or MissingFile if it leads out of the folder it starts in."""
    path = posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    if path.partition("/")[0] in ("", "..") or re.match(r"[A-Za-z]:/", path):
        raise outside(name)
    return path


def outside(name: str) -> MissingFile:
    return MissingFile(f"“{name}” lies outside the collection's folder, so it is not read. Copy the file into it.")
