"""Scans and photographs of pages: PNG, JPEG, TIFF of many pages, JPEG 2000, WebP, GIF and BMP."""

from PIL import Image, ImageOps

from library.formats.describing.layout import FRONT_PAGES
from library.formats.documents.lines import rejoin
from library.formats.documents.ocr import Page, Scanner
from library.formats.documents.reading import Content, Reading

Image.MAX_IMAGE_PIXELS = None  # the library's own limit is checked below, before anything is unpacked
FORMATS = ("PNG", "JPEG", "TIFF", "JPEG2000", "WEBP", "GIF", "BMP")
_SUBFILE_TYPE = 254  # a TIFF tag; its lowest bit marks a thumbnail of another page


def read(reading: Reading) -> Content:
    with Image.open(reading.path, formats=FORMATS) as image:
        # In the other formats further frames are previews or animation, not pages.
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        reading.limits.check("max_pages", count, "The file")
        scanner = None
        pages: list[Page] = []
        for number in range(count):
            image.seek(number)
            reading.limits.check("max_image_pixels", image.width * image.height, "The image")
            if number and image.getexif().get(_SUBFILE_TYPE, 0) & 1:
                continue
            scanner = scanner or Scanner(reading)
            pages.append(scanner.read(_upright(image), len(pages) + 1))
            reading.page_done()
    # The file's own date and author are those of the scanning, not of the document.
    return Content(
        rejoin([page.text for page in pages]), front=[line for page in pages[:FRONT_PAGES] for line in page.lines]
    )


def _upright(image: Image.Image) -> Image.Image:
    across, down = (float(dots) for dots in image.info.get("dpi", (0, 0)))
    page = ImageOps.exif_transpose(image)
    if down and 1.5 < across / down < 2.5:  # a fax has half as many lines as columns to the inch
        return page.resize((page.width, round(page.height * across / down)))
    return page
