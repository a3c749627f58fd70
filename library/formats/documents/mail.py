"""An e-mail message with the documents attached to it, and a web page saved as one file (MHT), which has its form."""

import codecs
import email
import email.policy
import re
from collections.abc import Iterator
from dataclasses import replace
from email.message import EmailMessage, MIMEPart
from typing import cast

from library.formats import encoding
from library.formats.documents import embedded, html, sniffing
from library.formats.documents.reading import Content, Reading
from library.formats.record import FormatError
from library.formats.utf8 import is_utf8

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_NOT_READ = "[could not be read]"
# The defaults are seldom meant.
_CODECS = {"iso8859-9": "cp1254", **dict.fromkeys(("ascii", "iso8859-1", "cp1252", "utf-8"), "")}


def read(reading: Reading) -> Content:
    reading.limits.check("max_markup_size", reading.path.stat().st_size, "The file")
    data = reading.path.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    if re.match(rb"[^\r\n]*(?:[ \t]\r?\n(?![ \t])|\r(?!\n))", data):  # every line is padded, or ends as on an old Mac
        data = b"\n".join(line.rstrip(b" \t") for line in data.splitlines())
    message = email.message_from_bytes(data, policy=email.policy.default)
    if message.get_content_type() in _ENCRYPTED:
        raise FormatError("The message is encrypted or sealed. Open it, print it to PDF and upload that.")
    subject = _header(message, "subject")
    if sniffing.is_saved_page(data[: sniffing.HEAD_SIZE].decode("latin-1")):
        body = _body(message)
        return replace(body, titles=[*body.titles, subject])  # its sender is the browser, and its date the saving
    unread: list[FormatError] = []
    texts = list(filter(str.strip, _texts(reading, message, unread)))
    if unread and len(texts) <= 2 * len(unread):  # it has nothing but their names
        raise unread[0]
    senders = getattr(message["from"], "addresses", ())
    sent = getattr(message["date"], "datetime", None)
    return Content(
        "\n\n".join([subject, *texts]),
        titles=[subject],
        authors=[_decoded(sender.display_name) or sender.addr_spec for sender in senders],
        date=sent.date().isoformat() if sent else "",
    )


def _header(message: EmailMessage, name: str) -> str:
    """Old programs write a header in their code page, without saying so."""
    written = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return str(message.get(name, "")) if written.isascii() else " ".join(_decoded(written).split())


def _decoded(written: str) -> str:
    data = written.encode(errors="surrogateescape")
    return data.decode() if is_utf8(data) else encoding.decode(data)


def _body(message: EmailMessage) -> Content:
    for kind in ("html", "plain"):
        if (part := message.get_body((kind,))) is not None:
            content = _text_of(part)
            if content.text.strip():
                return content
    return Content("")


def _text_of(part: MIMEPart) -> Content:
    data = _bytes_of(part)
    try:
        codec = codecs.lookup(part.get_content_charset("")).name
    except LookupError:
        codec = ""
    # Seven-bit encodings such as ISO-2022-JP pass for UTF-8 too.
    codec = "utf-8" if is_utf8(data) and not data.isascii() else _CODECS.get(codec, codec)
    if part.get_content_subtype() == "html":
        return html.content_of(data.decode(codec, "replace") if codec else html.decode(data))
    return Content(encoding.decode(data, codec) if data else "")


def _texts(reading: Reading, part: EmailMessage, unread: list[FormatError]) -> Iterator[str]:
    """The message's own words, the name of each attachment, and the text of those that are documents."""
    name = part.get_filename("")
    if part.get_content_maintype() == "multipart":  # one that has lost its boundaries is all one text
        yield from _texts_of_parts(reading, part, unread) if part.is_multipart() else [_text_of(part).text]
    elif part.get_content_type() == "message/rfc822":
        yield _attached(reading, part.get_content().as_bytes(), name or "message.eml", unread)
    elif _is_text(part) and not name:
        yield _text_of(part).text
    elif not _is_logo_or_seal(part):
        yield name
        if (data := _bytes_of(part)) and embedded.is_document(data, name):
            yield _attached(reading, data, name, unread)


def _texts_of_parts(reading: Reading, whole: EmailMessage, unread: list[FormatError]) -> Iterator[str]:
    parts = cast(list[EmailMessage], list(whole.iter_parts()))
    if whole.get_content_subtype() == "alternative":  # the fullest is last, and Apple's has the attachments
        forms = (list(_texts(reading, part, unread)) for part in parts[::-1] if _is_text(part) or part.is_multipart())
        yield from next((texts for texts in forms if "".join(texts).strip()), [])
        return
    for place, part in enumerate(parts):
        # What a page needs for its look follows it, without a name.
        if whole.get_content_subtype() != "related" or not place or part.get_filename():
            yield from _texts(reading, part, unread)


def _attached(reading: Reading, data: bytes, name: str, unread: list[FormatError]) -> str:
    """A message is worth keeping without an attachment that cannot be read. Its text shows the gap."""
    try:
        return embedded.read(reading, data, name).text
    except embedded.UnreadablePart as error:
        unread.append(error)
        return _NOT_READ


def _is_logo_or_seal(part: EmailMessage) -> bool:
    if part.get_content_maintype() == "image":
        return not part.is_attachment() or bool(part["content-id"])
    return part.get_content_subtype().endswith("-signature")


def _is_text(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html")


def _bytes_of(part: MIMEPart) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""
