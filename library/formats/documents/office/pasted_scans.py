"""Scanned pages that were pasted into a word-processor file as pictures."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from library.formats import xml
from library.formats.describing.layout import FRONT_PAGES
from library.formats.documents.lines import rejoin
from library.formats.documents.package import Package, attributes
from library.formats.documents.reading import Content, Reading

if TYPE_CHECKING:
    from PIL import Image

    from library.formats.documents.ocr import Page

_LONGEST_CAPTIONS = 1200  # characters. With no more typed than this, the pictures may be all that there is to read
_LETTERS_OF_A_FIGURE, _LETTERS_OF_A_PAGE = 120, 600
_NARROWEST = 600  # dots; print that is smaller cannot be read
_A4 = (827, 1169)  # at the resolution of `scans.letters_in`


def named_in(element: xml.Element, related: Mapping[str, str]) -> list[str]:
    """The pictures that an element of an Office file shows."""
    stated = map(attributes, element.iter("{*}blip", "{*}imagedata"))
    return [related.get(one.get("embed") or one.get("id", ""), "") for one in stated]


def added_to(typed: Content, names: Iterable[str], package: Package, reading: Reading) -> Content:
    """The text of the pictures that show a page of print follows the typed text."""
    is_brief = len(typed.text) < _LONGEST_CAPTIONS
    scanner = None
    pages: list[Page] = []
    for picture in _printed(filter(package.__contains__, dict.fromkeys(names)), package, reading, is_brief):
        from library.formats.documents.ocr import Scanner

        scanner = scanner or Scanner(reading)
        pages.append(scanner.read(picture, len(pages) + 1))
        reading.limits.check("max_pages", len(pages), "The file")
    if not pages:
        return typed
    front = typed.front or [line for page in pages[:FRONT_PAGES] for line in page.lines]
    return replace(typed, text=f"{typed.text}\n\n{rejoin([page.text for page in pages])}", front=front)


def _printed(names: Iterable[str], package: Package, reading: Reading, is_brief: bool) -> Iterator["Image.Image"]:
    """Beside a long text, only pictures in the shape of a sheet are unpacked: a thesis has many figures."""
    for name in names:
        from PIL import Image

        from library.formats.documents import image, ocr, scans

        # A drawing, or a picture that is damaged, is nothing that the text depends on.
        with suppress(OSError, SyntaxError, ValueError, zipfile.BadZipFile, zlib.error):
            picture: Image.Image = Image.open(io.BytesIO(package.picture(name)), formats=image.FORMATS)
            is_sheet = 1.2 < picture.height / picture.width < 1.7
            if picture.width < _NARROWEST or not (is_brief or is_sheet):
                continue
            reading.limits.check("max_image_pixels", picture.width * picture.height, "The image")
            picture = ocr.grey(picture)
            small = picture.copy()
            small.thumbnail(_A4 if picture.height > picture.width else _A4[::-1])
            if scans.letters_in(small) > (_LETTERS_OF_A_FIGURE if is_brief else _LETTERS_OF_A_PAGE):
                yield picture
        reading.page_done()
