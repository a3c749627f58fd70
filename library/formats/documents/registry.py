"""The formats, and the steps that every one of them goes through.

A new format is a module with `read(reading) -> Content`, a line here, and its signature in `sniffing`.
"""

from importlib import import_module

from library.formats.documents import properties, sniffing
from library.formats.documents.lines import tidy
from library.formats.documents.reading import Content, Reading
from library.formats.record import Extracted, FormatError

READERS = {
    sniffing.PDF: "pdf",
    sniffing.DOCX: "docx",
    sniffing.DOC: "doc",
    sniffing.ODT: "odt",
    sniffing.RTF: "rtf",
    sniffing.EPUB: "epub",
    sniffing.HTML: "html",
    sniffing.MARKDOWN: "markdown",
    sniffing.TEXT: "text",
    **dict.fromkeys(sniffing.IMAGES.values(), "image"),
}


def read(reading: Reading, name: str) -> Extracted:
    """Read a file in this process. Users' files go through `extract`, which calls this in a child."""
    size = reading.path.stat().st_size
    if size == 0:
        raise FormatError("The file is empty. Upload it again.")
    reading.limits.check("max_file_size", size, "The file")
    media_type = sniffing.media_type_of(reading.path, name)
    if media_type is None:
        raise FormatError(
            "The file is damaged, or of a type that cannot be read. Save it as PDF, DOCX, DOC, ODT, RTF, "
            "EPUB, HTML, Markdown or text, or a scan as PNG, JPEG or TIFF."
        )
    content: Content = import_module(f"{__package__}.{READERS[media_type]}").read(reading)
    text = tidy(content.text)
    reading.limits.check("max_text_size", len(text.encode()), "The file's text")
    if not any(map(str.isalnum, text)):
        raise FormatError(
            "No text was found in the file. Upload a copy with text or a clearer scan, or label it as it is."
        )
    return Extracted(
        text,
        media_type,
        title=properties.title(content.titles),
        authors=properties.authors(content.authors),
        date=properties.date(content.date),
    )
