"""Read a scanned page with Tesseract."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import cast

from PIL import Image, ImageOps

from library.formats.describing.layout import Box, Line
from library.formats.documents import programs, scans
from library.formats.documents.reading import NeedsOcr, Reading

RESOLUTION = 300  # dots an inch
MOST_PIXELS = 50_000_000  # A2 at that resolution, with room to spare; larger pages are scaled down
_LANGUAGES = "vie+tur+eng"  # the first is favoured, which Vietnamese needs and the others do not
_SURE = 70  # mean confidence, of 100. Print scores over 85, a page on its side or a photograph under 50
_LEGIBLE = 40
_COLUMN = 2.6  # the least gap between two, in letter heights
_A4_WIDTH = 595  # points


@dataclass(frozen=True, slots=True)
class Page:
    text: str = ""
    confidence: float = 0
    lines: Sequence[Line] = ()


class Scanner:
    """Reads the pages of one file. Making one raises if OCR is not possible, or not wanted now."""

    def __init__(self, reading: Reading) -> None:
        self.languages = os.environ.get("CLASSMARK_OCR_LANGUAGES", "").replace(",", "+") or _LANGUAGES
        wanted = self.languages.split("+")
        self.package = " ".join(["tesseract-ocr", *(f"tesseract-ocr-{code}" for code in wanted)])
        installed = self._tesseract("--list-langs").split()
        if absent := [code for code in wanted if code not in installed]:
            raise programs.missing(f"Tesseract's data for {', '.join(absent)}", "a scan", self.package)
        if not reading.ocr:
            raise NeedsOcr

    def read(self, image: Image.Image, number: int, width: float = _A4_WIDTH) -> Page:
        """`number` counts from 1. `width` is in points: what a picture's file says of its size is seldom true."""
        image = grey(image)
        points = width / image.width
        darkest, lightest = image.getextrema()
        if darkest == lightest:
            return Page()
        best = self._recognise(image, number, points)
        # Tesseract turns a page on its side by itself, but only one way round.
        for turn in (Image.Transpose.ROTATE_180, Image.Transpose.ROTATE_90):
            if best.confidence >= _SURE or not best.text:
                break
            best = max(best, self._recognise(image.transpose(turn), number, points), key=lambda page: page.confidence)
        return best if best.confidence >= _LEGIBLE else Page()

    def _recognise(self, image: Image.Image, number: int, points: float) -> Page:
        image = scans.straightened(image)
        bitmap = io.BytesIO()
        image.save(bitmap, "PPM")
        options = ("-l", self.languages, "-c", "tessedit_create_tsv=1")
        table = self._tesseract("stdin", "stdout", *options, given=bitmap.getvalue())
        # Columns: level, page, block, paragraph, line, word, left, top, width, height, confidence, text.
        rows = (line.split("\t") for line in table.split("\n")[1:])
        words = [row for row in rows if len(row) == 12 and row[11].strip()]
        text = "\n\n".join(
            "\n".join(" ".join(row[11] for row in line) for _, line in groupby(paragraph, lambda row: row[4]))
            for _, paragraph in groupby(words, lambda row: row[2:4])
        )
        letters = sum(len(row[11]) for row in words)
        cells = (cell for _, line in groupby(words, lambda row: row[2:5]) for cell in _cells(list(line)))
        lines = [_line(cell, number, points, image.size) for cell in cells]
        return Page(text, sum(float(row[10]) * len(row[11]) for row in words) / max(1, letters), lines)

    def _tesseract(self, *arguments: str, given: bytes = b"") -> str:
        return programs.run(["tesseract", *arguments], needed_for="a scan", package=self.package, given=given)


def _cells(words: list[list[str]]) -> list[list[list[str]]]:
    """Tesseract runs a line on across the gap between a cover's two columns."""
    widest = _COLUMN * max(int(row[9]) for row in words)
    cells = [words[:1]]
    for before, word in pairwise(words):
        if int(word[6]) - int(before[6]) - int(before[8]) > widest:
            cells.append([])
        cells[-1].append(word)
    return cells


def _line(words: list[list[str]], number: int, points: float, size: tuple[int, int]) -> Line:
    lefts, tops, widths, heights = ([int(row[column]) * points for row in words] for column in range(6, 10))
    right, bottom = max(map(sum, zip(lefts, widths, strict=True))), max(map(sum, zip(tops, heights, strict=True)))
    box = Box(min(lefts), min(tops), right, bottom, size[0] * points, size[1] * points)
    return Line(" ".join(row[11] for row in words), number, median(heights), box=box, scanned=True)


def grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # 16 bits or more, which a plain conversion would clip to white
        image = image.convert("F")
        lightest = cast(float, image.getextrema()[1])
        image = image.point(lambda value: value * (255 / (lightest or 1)))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("L")
    scale = min((MOST_PIXELS / (image.width * image.height)) ** 0.5, 32_000 / max(image.size))
    return ImageOps.scale(image, scale) if scale < 1 else image
