"""Tell a document's type from its content. The ending only settles what the content leaves open."""

import codecs
import io
import re
import zipfile
from pathlib import Path
from typing import IO

PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
DOC = "application/msword"
ODT = "application/vnd.oasis.opendocument.text"
RTF = "application/rtf"
EPUB = "application/epub+zip"
HTML = "text/html"
MARKDOWN = "text/markdown"
TEXT = "text/plain"
IMAGES = {
    rb"\x89PNG\r\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"II[*+]\0|MM\0[*+]": "image/tiff",
    rb"\0\0\0\x0cjP  ": "image/jp2",
    rb"(?s)RIFF....WEBP": "image/webp",
}
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_HEAD_SIZE = 8192
_SIGNATURES = {rb"\s*%PDF-\d": PDF, rb"(\xef\xbb\xbf)?\s*\{\\rtf": RTF, **IMAGES}
_ZIPPED_ENDINGS = {".docx": DOCX, ".odt": ODT, ".epub": EPUB}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_PROLOGUE = r"(?is)\s*(?:(?><\?.*?>|<!--.*?-->)\s*)*+"
_PAGE = re.compile(_PROLOGUE + r"<(!doctype\s+html|html|head|body|meta|title)[\s>]")
_FRAGMENT = re.compile(_PROLOGUE + r"<(p|div|h[1-6]|article|section|table|span|font|script|style)[\s>]")
_MARKDOWN = re.compile(r"\s*(---\r?\n\w+:|# \S.*\n\r?\n)")


def media_type_of(file: Path | IO[bytes], name: str = "") -> str | None:
    """The media type of a document, or None for anything else, such as a plain ZIP or a spreadsheet.

    CSV, JSON and XML are `TEXT` here. A stream must be seekable, and is left at its start.
    """
    if isinstance(file, Path):
        with file.open("rb") as stream:
            return media_type_of(stream, name or file.name)
    try:
        file.seek(0)
        return _sniff(file, Path(name).suffix.lower())
    finally:
        file.seek(0)


def _sniff(stream: IO[bytes], ending: str) -> str | None:
    head = stream.read(_HEAD_SIZE)
    for signature, media_type in _SIGNATURES.items():
        if re.match(signature, head):
            return media_type
    if head.startswith(b"PK\3\4"):
        return _zipped(stream, head, ending)
    if head.startswith(OLE_SIGNATURE):
        return _compound(stream, ending)
    if re.search(rb"%PDF-\d\.\d\s*[\r\n]", head[:1024]) and _ends_like_pdf(stream):
        return PDF  # some download scripts put their own output first
    return _textual(head, ending)


def _ends_like_pdf(stream: IO[bytes]) -> bool:
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - 1024))
    return b"startxref" in stream.read()


def _zipped(stream: IO[bytes], head: bytes, ending: str) -> str | None:
    try:
        with zipfile.ZipFile(stream) as archive:
            names = set(archive.namelist())
            if "[Content_Types].xml" in names and any(name.startswith("word/") for name in names):
                return DOCX
            if "META-INF/container.xml" in names:
                return EPUB
            if {"mimetype", "content.xml"} <= names:
                with archive.open("mimetype") as entry:
                    return ODT if entry.read(len(ODT)) == ODT.encode() else None
            return DOCX if "word/document.xml" in names else None
    except Exception:  # a damaged ZIP fails in many ways; its reader will say that it is damaged
        stated = (kind for kind in (ODT, EPUB) if head.startswith(b"mimetype" + kind.encode(), 30))
        return next(stated, _ZIPPED_ENDINGS.get(ending))


def _compound(stream: IO[bytes], ending: str) -> str | None:
    """Old Office files, and new ones with a password, are small file systems."""
    # Search the bytes for the streams' names. Parsing is unsafe here, outside the parser's process and limits.
    word, encrypted = (f"{name}\0".encode("utf-16-le") for name in ("WordDocument", "EncryptedPackage"))
    stream.seek(0)
    while block := stream.read(2**20):  # entries are aligned, so none lies across two blocks
        if word in block or (encrypted in block and ending != ".xlsx"):
            return DOC
    return DOC if ending == ".doc" else None


def _textual(head: bytes, ending: str) -> str | None:
    text = _roughly_decoded(head)
    if len(_CONTROLS.findall(text)) > 2 + len(text) // 50:
        return None
    if ending in (".md", ".markdown"):
        return HTML if _PAGE.match(text) else MARKDOWN
    if _PAGE.match(text) or _FRAGMENT.match(text):
        return HTML
    if ending in (".html", ".htm", ".xhtml") and re.search(r"<[a-zA-Z!]", text):
        return HTML
    return MARKDOWN if _MARKDOWN.match(text) else TEXT


def _roughly_decoded(head: bytes) -> str:
    """Right for ASCII and control characters, which is all that sniffing looks at."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return head.decode("utf-32", "replace")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return head.decode("utf-16", "replace")
    for codec, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if high_bytes.count(0) > len(high_bytes) // 2:
            return head.decode(codec, "replace")
    return head.decode("utf-8-sig", "replace")
