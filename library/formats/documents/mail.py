"""An e-mail message with the documents attached to it, and a web page saved as one file (MHT), which has its form."""

import codecs
import email
import email.policy
import re
from collections.abc import Iterator
from dataclasses import replace
from email.message import EmailMessage, MIMEPart

from library.formats import encoding
from library.formats.documents import embedded, html, sniffing
from library.formats.documents.reading import Content, Reading
from library.formats.record import FormatError
from library.formats.utf8 import is_utf8

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_CODECS = {"iso8859-9": "cp1254", "ascii": "", "iso8859-1": "", "cp1252": ""}  # the defaults are seldom meant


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
    subject, body = _header(message, "subject"), _body(message)
    if sniffing.is_saved_page(data[: sniffing.HEAD_SIZE].decode("latin-1")):
        return replace(body, titles=[*body.titles, subject])  # its sender is the browser, and its date the saving
    senders = getattr(message["from"], "addresses", ())
    sent = getattr(message["date"], "datetime", None)
    return Content(
        "\n\n".join([subject, body.text, *_attached(reading, message)]),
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


def _attached(reading: Reading, message: EmailMessage) -> Iterator[str]:
    """The name of each attachment, and the text of those that are documents."""
    for part in message.iter_attachments() if message.is_multipart() else [message] * (not _is_text(message)):
        name = part.get_filename("")
        if part.get_content_maintype() == "multipart":
            yield from (_body(part).text, *_attached(reading, part))
        elif part.get_content_type() == "message/rfc822":
            yield embedded.read(reading, part.get_content().as_bytes(), name or "message.eml").text
        elif _is_text(part) and not name:
            yield _text_of(part).text
        elif part.get_content_maintype() != "image" or (part.is_attachment() and not part["content-id"]):  # no logos
            yield name
            if (data := _bytes_of(part)) and embedded.is_document(data, name):
                yield embedded.read(reading, data, name).text


def _is_text(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html")


def _bytes_of(part: MIMEPart) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""
