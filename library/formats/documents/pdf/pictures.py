"""Whether a PDF page's text accounts for what the page shows, and the page as a picture for OCR."""

from itertools import islice
from math import prod
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from pypdfium2 import raw

if TYPE_CHECKING:
    from PIL import Image

_LONGEST_STAMP = 1200  # characters of a signature, a watermark or a repository's terms
_FEWEST_OUTLINES = 40  # letters drawn as shapes; a border or a rule has fewer
_OUTLINES_OF_A_PAGE = 300
_WHOLE_SHEET = 0.8  # of the page
_FEWEST_LETTERS = 40
_LETTERS_OF_A_FIGURE = 120  # a chart or a screenshot has labels too


def shows_more_than(page: pdfium.PdfPage, text: str) -> bool:
    """Whether most of what is to be read lies in pictures or shapes. Few pages need to be drawn to tell."""
    if len(text) > _LONGEST_STAMP:
        return False
    if not any(map(str.isalnum, text)):
        return _image_cover(page) > 0.02 or _has_shapes(page, _FEWEST_OUTLINES)
    cover, is_brief = _image_cover(page), len(text) < _LONGEST_STAMP / 4
    if cover < (0.15 if is_brief else 0.5) and not (is_brief and _has_shapes(page, _OUTLINES_OF_A_PAGE)):
        return False
    if len(text.split()) > 10 and _is_earlier_ocr(page):
        return False
    from library.formats.documents import scans

    letters = scans.letters_in(picture_of(page, scans.RESOLUTION, 4_000_000, with_text=False))
    if cover > _WHOLE_SHEET:  # a scanned sheet, on which any text was put later
        return letters > max(_FEWEST_LETTERS, len(text) / 4)
    return letters > max(_LETTERS_OF_A_FIGURE, 2 * len(text))


def picture_of(page: pdfium.PdfPage, resolution: int, most_pixels: int, *, with_text: bool) -> "Image.Image":
    """In grey. Without its text, no watermark lies across a scan."""
    width, height = page.get_size()  # in points, 72 to the inch
    scale = min(resolution / 72, (most_pixels / (width * height)) ** 0.5)
    left_out = [] if with_text else list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
    for text in left_out:
        raw.FPDFPageObj_SetIsActive(text, False)
    picture = page.render(scale=scale, grayscale=True, may_draw_forms=False).to_pil()
    for text in left_out:
        raw.FPDFPageObj_SetIsActive(text, True)
    return picture


def _is_earlier_ocr(page: pdfium.PdfPage) -> bool:
    """Whether most of the text is invisible, or drawn before the page's largest picture and so lies under it."""
    objects = list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE]))
    sizes = [prod(item.get_px_size()) if item.type == raw.FPDF_PAGEOBJ_IMAGE else 0 for item in objects]
    picture = sizes.index(max(sizes)) if _image_cover(page) > _WHOLE_SHEET else 0
    hidden = [
        place < picture or raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        for place, item in enumerate(objects)
        if item.type == raw.FPDF_PAGEOBJ_TEXT
    ]
    return 2 * sum(hidden) > len(hidden)


def _has_shapes(page: pdfium.PdfPage, count: int) -> bool:
    return len(list(islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH]), count))) == count


def _image_cover(page: pdfium.PdfPage) -> float:
    """The share of the page that images take up."""
    kinds = (raw.FPDFPageObj_GetType(raw.FPDFPage_GetObject(page, n)) for n in range(raw.FPDFPage_CountObjects(page)))
    if {raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM}.isdisjoint(kinds):  # several times faster than `get_objects`
        return 0.0
    area = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        bounds, form = image.get_bounds(), image.container
        while form is not None:
            bounds, form = form.get_matrix().on_rect(*bounds), form.container
        area += (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])
    return area / max(1, page.get_width() * page.get_height())
