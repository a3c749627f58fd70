"""PDF, through PDFium. Only pages without text of their own go to OCR."""

import re
from contextlib import closing
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from library.formats.documents.lines import rejoin
from library.formats.documents.pdf_text import text_of
from library.formats.documents.reading import Content, MissingProgram, Reading, damaged, locked

# A font without a Unicode table gives control codes and private characters instead of letters.
_GARBLED = re.compile("[\0-\x08\x0e-\x1f\x80-\x9f\ue000-\uefff\ufffd]")
_MARGIN = 0.12  # of the page's height
_LONGEST_STAMP = 400  # characters
_FEWEST_OUTLINES = 40  # letters drawn as shapes; a border or a rule has fewer


def read(reading: Reading) -> Content:
    try:
        document = pdfium.PdfDocument(reading.path)
    except pdfium.PdfiumError as error:
        raise (locked() if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY) else damaged()) from None
    with closing(document):
        reading.limits.check("max_pages", len(document), "The file")
        pages, scanned = _own_text(document, reading)
        try:
            pages.update(_recognised_text(document, scanned, reading))
        except MissingProgram as missing:
            listed = ", ".join(str(number + 1) for number in scanned[:10]) + (", …" if scanned[10:] else "")
            where = f"Scanned pages: {listed}."
            raise MissingProgram(f"{missing} {where}") from None
        return Content(
            rejoin(list(pages.values())),
            titles=[_property(document, "Title")],
            authors=[_property(document, "Author")],
            # A scan's date is that of the scanning.
            date="" if len(scanned) > len(pages) / 2 else _iso(_property(document, "CreationDate")),
        )


def _own_text(document: pdfium.PdfDocument, reading: Reading) -> tuple[dict[int, str], list[int]]:
    """Each page's text, and the numbers of the pages that need OCR."""
    pages, scanned, size = {}, [], 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            pages[number] = text = text_of(layer)
            if _needs_ocr(page, layer, text):
                scanned.append(number)
        size += len(text)
        reading.limits.check("max_text_size", size, "The file's text")
        reading.page_done()
    return pages, scanned


def _needs_ocr(page: pdfium.PdfPage, layer: pdfium.PdfTextPage, text: str) -> bool:
    if len(_GARBLED.findall(text)) > len(text) / 5:
        return True
    if len(text) > _LONGEST_STAMP:
        return False
    if not any(map(str.isalnum, text)):
        shapes = islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH]), _FEWEST_OUTLINES)
        return _image_cover(page) > 0.02 or len(list(shapes)) == _FEWEST_OUTLINES
    # Scanners and repositories stamp a line of text in the margin of a page that is otherwise a picture.
    left, bottom, right, top = page.get_bbox()
    margin = _MARGIN * (top - bottom)
    inside = layer.get_text_bounded(left + margin / 2, bottom + margin, right - margin / 2, top - margin)
    return not inside.strip() and _image_cover(page) > 0.5


def _image_cover(page: pdfium.PdfPage) -> float:
    """The share of the page that images take up."""
    area = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        bounds, form = image.get_bounds(), image.container
        while form is not None:
            bounds, form = form.get_matrix().on_rect(*bounds), form.container
        area += (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])
    return area / max(1, page.get_width() * page.get_height())


def _recognised_text(document: pdfium.PdfDocument, numbers: list[int], reading: Reading) -> dict[int, str]:
    if not numbers:
        return {}
    from library.formats.documents import ocr

    scanner = ocr.Scanner(reading)
    pages = {}
    for number in numbers:
        with closing(document[number]) as page:
            width, height = page.get_size()  # in points, 72 to the inch
            scale = min(ocr.RESOLUTION / 72, (ocr.MOST_PIXELS / (width * height)) ** 0.5)
            if text := scanner.read(page.render(scale=scale, grayscale=True).to_pil()):
                pages[number] = text
        reading.page_done()
    return pages


def _property(document: pdfium.PdfDocument, name: str) -> str:
    try:
        return document.get_metadata_value(name)
    except UnicodeDecodeError:
        return ""


def _iso(stamp: str) -> str:
    """PDF writes a time as D:20201231235959+03'00'."""
    match = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", stamp)
    return "{}-{}-{}T".format(*match.groups()) if match else ""
