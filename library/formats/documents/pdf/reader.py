"""PDF, through PDFium. A page goes to OCR if its text is no language, or does not account for what it shows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import PurePath

import pypdfium2 as pdfium
from pypdfium2 import raw

from library.formats.describing.layout import FRONT_PAGES, Line
from library.formats.describing.pdf_lines import front_lines
from library.formats.documents import embedded, properties
from library.formats.documents.lines import rejoin
from library.formats.documents.mending import mended
from library.formats.documents.pdf.forms import with_entries
from library.formats.documents.pdf.legibility import is_language
from library.formats.documents.pdf.pictures import picture_of, shows_more_than
from library.formats.documents.pdf.text import text_of
from library.formats.documents.reading import Content, MissingProgram, Reading, damaged, locked
from library.formats.record import FormatError

# An article may carry its data and its printer's settings too, which are no part of its text.
_ATTACHED_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".eml")
_ATTACHED_TO_PACKAGE = (*_ATTACHED_DOCUMENTS, ".txt", ".htm", ".html", ".tif", ".tiff", ".jpg", ".jpeg", ".png")
_LONGEST_COVER = 700  # characters of the sheet that asks for a program which can open the package


@dataclass(slots=True)
class _Page:
    text: str
    lines: Sequence[Line] = ()
    is_garbled: bool = False
    has_unread_print: bool = False


def read(reading: Reading) -> Content:
    try:
        document = pdfium.PdfDocument(reading.path)
    except pdfium.PdfiumError as error:
        raise (locked() if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY) else damaged()) from None
    with closing(document):
        reading.limits.check("max_pages", len(document), "The file")
        if document.get_formtype() in (raw.FORMTYPE_ACRO_FORM, raw.FORMTYPE_XFA_FOREGROUND):
            document.init_forms()
        pages = list(_pages(document, reading))
        is_cover = len(pages) == 1 and len(pages[0].text) < _LONGEST_COVER
        if is_cover and document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise FormatError(
                "This is an XFA form, which only Adobe's programs can show. Print it to PDF there and upload that."
            )
        attached = list(_attached(document, reading, is_cover))
        if attached and is_cover and re.search("Acrobat|Adobe|(?i:portfolio)", pages[0].text):
            pages = []
        _recognise(document, pages, reading)
        titles, authors = properties.xmp(reading.path)
        front = [line for page in pages[:FRONT_PAGES] for line in page.lines]
        return Content(
            "\n\n".join([rejoin([page.text for page in pages]), *(part.text for part in attached)]),
            titles=[_property(document, "Title"), *titles],
            authors=[author] if (author := _property(document, "Author")).strip() else authors,
            created=_iso(_property(document, "CreationDate")),
            front=attached[0].front if attached and not pages else front,
        )


def _pages(document: pdfium.PdfDocument, reading: Reading) -> Iterator[_Page]:
    size = 0
    front: list[Line] = []
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            text = mended(with_entries(page, layer, text_of(layer)))
            is_garbled = not is_language(text)
            lines = [] if is_garbled else front_lines(page, layer, number + 1, front)
            front += lines
            yield _Page(text, lines, is_garbled, not is_garbled and shows_more_than(page, text))
        size += len(text)
        reading.limits.check("max_text_size", size, "The file's text")
        reading.page_done()


def _recognise(document: pdfium.PdfDocument, pages: list[_Page], reading: Reading) -> None:
    if not (numbers := [number for number, page in enumerate(pages, 1) if page.is_garbled or page.has_unread_print]):
        return
    from library.formats.documents import ocr

    try:
        scanner = ocr.Scanner(reading)
    except MissingProgram as missing:
        listed = ", ".join(map(str, numbers[:10])) + (", …" if numbers[10:] else "")
        where = f"Scanned pages: {listed}."
        raise MissingProgram(f"{missing} {where}") from None
    for number in numbers:
        own = pages[number - 1]
        with closing(document[number - 1]) as page:
            picture = picture_of(page, ocr.RESOLUTION, ocr.MOST_PIXELS, with_text=own.is_garbled)
            seen = scanner.read(picture, number, page.get_width())
        if seen.text and own.is_garbled:
            own.text, own.lines = seen.text, seen.lines
        elif seen.text:
            own.text, own.lines = f"{_not_among(seen.text, own.text)}\n\n{seen.text}", [*seen.lines, *own.lines]
        reading.page_done()


def _not_among(seen: str, typed: str) -> str:
    """The typed lines that the picture does not have too, as it does those of an earlier, partial OCR."""
    words = set(seen.split())
    return "\n".join(
        line for line in typed.splitlines() if 2 * sum(word in words for word in line.split()) <= len(line.split())
    )


def _attached(document: pdfium.PdfDocument, reading: Reading, is_package: bool) -> Iterator[Content]:
    """A package is nothing without its files. An article is whole without a supplement that cannot be read."""
    for number in range(document.count_attachments()):
        attachment = document.get_attachment(number)
        name = attachment.get_name()
        if PurePath(name).suffix.lower() in (_ATTACHED_TO_PACKAGE if is_package else _ATTACHED_DOCUMENTS):
            with suppress(*(() if is_package else (embedded.UnreadablePart, pdfium.PdfiumError))):
                yield embedded.read(reading, bytes(attachment.get_data()), name)


def _property(document: pdfium.PdfDocument, name: str) -> str:
    try:
        return document.get_metadata_value(name)
    except UnicodeDecodeError:
        return ""


def _iso(stamp: str) -> str:
    """PDF writes a time as D:20201231235959+03'00'."""
    match = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", stamp)
    return "{}-{}-{}T".format(*match.groups()) if match else ""
