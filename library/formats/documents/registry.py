"""The formats, and the steps that every one of them goes through.

A new format is a module with `read(reading) -> Content`, a line here, and its signature in `sniffing`.
"""

from dataclasses import replace
from importlib import import_module

from library.formats.documents import properties, sniffing
from library.formats.documents.lines import tidy
from library.formats.documents.mending import mended
from library.formats.documents.reading import Content, Extracted, Reading
from library.formats.record import FormatError

READERS = {
    sniffing.PDF: "pdf.reader",
    sniffing.DOCX: "office.docx",
    sniffing.DOC: "office.doc",
    sniffing.WORD_XML: "office.word_xml",
    sniffing.PPTX: "office.pptx",
    **dict.fromkeys((sniffing.ODT, sniffing.FLAT_ODT, sniffing.ODP), "office.odt"),
    **dict.fromkeys((sniffing.MAIL, sniffing.MHT), "mail"),
    sniffing.ARTICLE_XML: "article_xml",
    sniffing.RTF: "office.rtf",
    sniffing.EPUB: "epub",
    sniffing.HTML: "html",
    sniffing.MARKDOWN: "markdown",
    sniffing.TEXT: "text",
    **dict.fromkeys(sniffing.IMAGES.values(), "image"),
}
_AUTHOR_IS_AN_ACCOUNT = ("pdf.", "office.")


def read(reading: Reading, name: str) -> Extracted:
    """Read a file in this process. Users' files go through `extract`, which calls this in a child."""
    media_type, as_stored = content_of(reading, name)
    content = _mended(as_stored)
    text = tidy(content.text)
    reading.limits.check("max_text_size", len(text.encode()), "The file's text")
    if not any(map(str.isalnum, text)):
        raise FormatError(
            "No text was found in the file. Upload a copy with text or a clearer scan, or label it as it is."
        )
    described = properties.described(content, text, by_account=READERS[media_type].startswith(_AUTHOR_IS_AN_ACCOUNT))
    return Extracted(text, media_type, **described, properties=_properties(as_stored))


def content_of(reading: Reading, name: str) -> tuple[str, Content]:
    """A file's media type, and what its format's reader finds in it."""
    size = reading.path.stat().st_size
    if size == 0:
        raise FormatError("The file is empty. Upload it again.")
    reading.limits.check("max_file_size", size, "The file")
    media_type = sniffing.media_type_of(reading.path, name)
    if media_type is None:
        raise sniffing.refusal(reading.path, name)
    return media_type, import_module(f"{__package__}.{READERS[media_type]}").read(reading)


def _mended(content: Content) -> Content:
    # The lines go together, since a short one does not show by itself which font it is in.
    lines = mended("\n\0".join(line.text.replace("\0", "") for line in content.front)).split("\n\0")
    front = [
        line if line.text == text else replace(line, text=text)
        for line, text in zip(content.front, lines, strict=False)
    ]
    titles, authors = ([mended(value) for value in values] for values in (content.titles, content.authors))
    return replace(content, text=mended(content.text), titles=titles, authors=authors, front=front)


def _properties(content: Content) -> list[str]:
    names = (name for names in content.authors for name in names.split(";"))
    stated = [*content.titles, *names, properties.date(content.date), properties.date(content.created)]
    return [" ".join(tidy(value[:1000]).split()) for value in stated if value]
