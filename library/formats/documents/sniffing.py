"""Tell a document's type from its content. The ending only settles what the content leaves open."""

import codecs
import io
import re
import zipfile
from pathlib import Path
from typing import IO

from library.formats.documents import unreadable
from library.formats.record import FormatError

PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
DOC = "application/msword"
ODT = "application/vnd.oasis.opendocument.text"
ODP = "application/vnd.oasis.opendocument.presentation"
FLAT_ODT = "application/vnd.oasis.opendocument.text-flat-xml"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
WORD_XML = "application/vnd.ms-wordml"
ARTICLE_XML = "application/xml"
MAIL = "message/rfc822"
MHT = "application/x-mimearchive"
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
    rb"GIF8[79]a": "image/gif",
    rb"(?s)BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0": "image/bmp",
}
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

HEAD_SIZE = 8192
_SIGNATURES = {rb"\s*%PDF-\d": PDF, rb"(\xef\xbb\xbf)?\s*\{\\rtf": RTF, **IMAGES}
_ZIPPED_ENDINGS = {".docx": DOCX, ".pptx": PPTX, ".odt": ODT, ".odp": ODP, ".epub": EPUB}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_PROLOGUE = r"(?is)\s*(?:(?><\?.*?>|<!--.*?-->)\s*)*+"
_PAGE = re.compile(_PROLOGUE + r"<(!doctype\s+html|html|head|body|meta|title)[\s>]")
_FRAGMENT = re.compile(
    _PROLOGUE + r"<(p|div|h[1-6]|article|section|table|span|font|script|style|center|[uo]l|br|b|strong|a|img|pre)[\s/>]"
)
_XML_ROOTS = {
    r"wordDocument\s|package\s[^>]*office/2006/xmlPackage": WORD_XML,
    r"document\s[^>]*opendocument\.(text|presentation)": FLAT_ODT,
    r"(TEI(\.2)?|FictionBook)[\s>]|(article|book)[\s>].*<(front|book-meta|para)[\s>]": ARTICLE_XML,
}
_HEADERS = re.compile(r"\s*(?:From .*\n)?((?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+)")
_MARKDOWN = re.compile(r"\s*(---\r?\n\w+:|# \S.*\n\r?\n)")


def media_type_of(file: Path | IO[bytes], name: str = "") -> str | None:
    """The media type of a document, or None for anything else, such as a plain ZIP or a spreadsheet.

    CSV is `TEXT` here. A stream must be seekable, and is left at its start.
    """
    if isinstance(file, Path):
        with file.open("rb") as stream:
            return media_type_of(stream, name or file.name)
    try:
        file.seek(0)
        return _sniff(file, Path(name).suffix.lower())
    finally:
        file.seek(0)


def refusal(path: Path, name: str) -> FormatError:
    """Why a file that has no media type is not read."""
    with path.open("rb") as stream:
        head = stream.read(HEAD_SIZE)
    return unreadable.refusal(head, _roughly_decoded(head), name)


def is_saved_page(start: str) -> bool:
    """Whether what has the form of an e-mail message was never sent to anybody."""
    headers = _HEADERS.match(start)
    lines = headers[1] if headers else ""
    saved = re.search(r"(?im)^(snapshot-content-location:|from: .*<saved by|content-type: *multipart/related)", lines)
    return bool(saved) and not re.search("(?im)^(to|received|message-id):", lines)


def _is_message(text: str) -> bool:
    """A memorandum has From, To and Subject too, but none of the headers that programs add."""
    headers = _HEADERS.match(text)
    names = set(re.findall(r"(?m)^([\w-]+):", headers[1].lower())) if headers else set()
    technical = names & {"mime-version", "message-id", "return-path", "content-transfer-encoding"}
    # An article or a letter may note the day on which it was received.
    is_relayed = bool(headers and re.search(r"(?im)^received:\s+(?:from|by) \S+\.\w\w", headers[1]))
    return bool(technical) or is_relayed or {"from", "content-type"} <= names


def _sniff(stream: IO[bytes], ending: str) -> str | None:
    head = stream.read(HEAD_SIZE)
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
            if "[Content_Types].xml" in names and any(name.startswith("ppt/") for name in names):
                return PPTX
            if "META-INF/container.xml" in names:
                return EPUB
            if {"mimetype", "content.xml"} <= names:
                with archive.open("mimetype") as entry:
                    stated = entry.read(100)
                return next((kind for kind in (ODT, ODP) if stated.startswith(kind.encode())), None)
            return DOCX if "word/document.xml" in names else None
    except Exception:  # a damaged ZIP fails in many ways; its reader will say that it is damaged
        kinds = (kind for kind in (ODT, ODP, EPUB) if head.startswith(b"mimetype" + kind.encode(), 30))
        return next(kinds, _ZIPPED_ENDINGS.get(ending))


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
    text = re.sub("\r\n?", "\n", _roughly_decoded(head))
    if len(_CONTROLS.findall(text)) > 2 + len(text) // 50:
        return None
    if ending in (".md", ".markdown"):
        return HTML if _PAGE.match(text) else MARKDOWN
    for root, media_type in _XML_ROOTS.items():
        if re.match(rf"{_PROLOGUE}(?:<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>\s*)?<(?:\w+:)?(?:{root})", text):
            return media_type
    if _PAGE.match(text) or _FRAGMENT.match(text):
        return HTML
    # In a file that has another ending, a line "From " begins each of many messages.
    if (_is_message(text) and not text.startswith("From ")) or (ending == ".eml" and _HEADERS.match(text)):
        return MHT if is_saved_page(text) else MAIL
    if ending in (".html", ".htm", ".xhtml") and re.search(r"<[a-zA-Z!]", text):
        return HTML
    if unreadable.markup_in(text) or (ending in unreadable.LATEX and re.search(r"\\[a-z]+\{", text)):
        return None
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
