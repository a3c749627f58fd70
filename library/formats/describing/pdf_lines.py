"""The lines of a PDF page's text layer, with their places, sizes and weights.

Asking PDFium about every letter takes several times as long as reading the page. So a line of running text is
judged by three of its letters, and only the others are taken apart.
"""

import ctypes
import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import islice, pairwise
from statistics import median_high
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from library.formats.describing.layout import FRONT_PAGES, Box, Line

_DRAWN_LINE = re.compile("[^\r\n\ufffe]+\ufffe?")  # the last is PDFium's mark for a hyphen that ends a line
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_LOOSE_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_NO_BYLINE = re.compile(r"(?i)http|(?:19|20)\d\d|[uü]nivers|fakülte|department|đại học")
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|medi(?!um)|bx\d|cmb\d|[-.]bd?i?$")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# Loose enough for the unmended letters of old fonts, as in "TãM T¾T".
_ABSTRACT = re.compile(
    r"(?im)^\W{0,3}(?:a ?b ?s ?t ?r ?a ?c ?t|s ?u ?m ?m ?a ?r ?y|(?:\w+ )?(?:ö|¨ ?o) ?z(?: ?e ?t\w?)?"
    r"|t\S{1,3}m t\S{1,3}t)\b(?![^\n]*(?:\. ?){5}|[ .]+[ivx]+\s*$)"
)
_KEYWORDS = re.compile(r"(?im)^\W{0,3}(?:key ?words?|anahtar \w+|t\S{1,2} kh\S{2,3})\s*:")
_CLOSING = re.compile(rf"{_KEYWORDS.pattern}|^\W*(?:1|i)\W+introduction")
_CREDITS = re.compile(r"(?i)©|copyright|supervis|advis[eo]r|dan\S{1,4}man|ng d\S{1,3}n\b|çevir|translat|edit[eoö]")
_TITLE_PAGES = 4
_SPARSE_PAGE, _FULL_PAGE = 600, 1600  # characters: of a title page, and the most of a copyright page
_SMALLEST_WATERMARK = 14  # points
_MOST_LINES = 250  # of a page; a map or a chart may have thousands
# Gaps, in letter heights: between words, between names that no comma parts, and between columns.
_SPACE, _TAB, _COLUMN = 0.14, 0.8, 2.6


class _Piece(NamedTuple):
    """A letter, or a whole line of running text."""

    text: str
    left: float
    right: float
    baseline: float  # down from the top of the page
    size: float
    place: int  # of one of its letters in the text layer
    spaced: bool = False  # a space was drawn before it


def front_lines(page: pdfium.PdfPage, layer: pdfium.PdfTextPage, number: int, before: Sequence[Line]) -> list[Line]:
    """The page's lines if it may describe the document, and else none. `before` are those of the earlier pages."""
    if number > FRONT_PAGES:
        return []
    text = layer.get_text_range()
    is_sparse = len(text) < _SPARSE_PAGE or (len(text) < _FULL_PAGE and (number == 2 or _CREDITS.search(text)))
    if not before or (number <= _TITLE_PAGES and is_sparse):
        return lines_of(page, layer, number)
    earlier = "\n".join(line.text for line in before if line.page == number - 1)
    # An abstract may run on into the next page, unless its keywords have come.
    opened = _ABSTRACT.split(earlier)[1:]
    if (
        (opened and not _CLOSING.search(opened[-1]))
        or _ABSTRACT.search(text)
        or _KEYWORDS.search(text)
        or "ISBN" in text
    ):
        return lines_of(page, layer, number, roughly=len(before) > 25 or number > 2)
    # Some journals print their name and year only in the running heads, which are drawn first or last.
    return lines_of(page, layer, number, roughly=True, ends_only=True) if number == 2 else []


def lines_of(
    page: pdfium.PdfPage, layer: pdfium.PdfTextPage, number: int, *, roughly: bool = False, ends_only: bool = False
) -> list[Line]:
    """In the order in which they are drawn, without text that runs sideways. `number` counts from 1.

    `roughly` overlooks raised marks within a line, which matter only where authors are named.
    """
    letters = _Letters(page, layer, roughly)
    drawn = list(islice(_DRAWN_LINE.finditer(letters.text), _MOST_LINES))
    drawn = drawn[:3] + drawn[3:][-3:] if ends_only else drawn
    rows: list[list[_Piece]] = []
    for piece in _with_accents([piece for match in drawn for piece in letters.pieces(match[0], match.start())]):
        if rows and (_is_level(rows[-1][0], piece) or _is_level(rows[-1][-1], piece)):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [letters.line(cell, number) for row in rows for cell in _cells(row) if not letters.is_watermark(cell[0])]


class _Letters:
    def __init__(self, page: pdfium.PdfPage, layer: pdfium.PdfTextPage, roughly: bool) -> None:
        self.layer, self.roughly = layer.raw, roughly
        self.text = layer.get_text_range()
        if len(self.text) != (count := layer.count_chars()):  # so that a letter's place in it is its index
            codes = (raw.FPDFText_GetUnicode(self.layer, index) for index in range(count))
            self.text = "".join(
                "\ufffe" if code == 2 else chr(code) if 0 < code < 0xD800 or 0xE000 <= code < 0x110000 else " "
                for code in codes
            )
        self.width, self.height = page.get_size()
        self.bounds, self.rotation = page.get_bbox(), page.get_rotation()
        self.rect, self.matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self.x, self.y = ctypes.c_double(), ctypes.c_double()
        self.font = ctypes.create_string_buffer(128)
        self.sizes: dict[tuple[float, float], tuple[float, float]] = {}

    def pieces(self, text: str, start: int) -> list[_Piece]:
        words = text.split()
        is_plain = self.roughly or 2 * sum(map(str.islower, words)) >= len(words) or _NO_BYLINE.search(text)
        if is_plain and len(text.strip()) > 8 and not _LOOSE_ACCENT.search(text):
            half = len(text) - len(text[len(text.rstrip()) // 2 :].lstrip())
            ends = (len(text) - len(text.lstrip()), half, len(text.rstrip()) - 1)
            first, middle, last = (self._letter(start + offset) for offset in ends)
            is_even = middle.size >= max(1, 0.9 * min(first.size, last.size)) and all(
                abs(end.baseline - middle.baseline) < 0.5 for end in (first, last)
            )
            if is_even and first.left < middle.left < last.left and self._is_unbroken(start, len(text), middle.size):
                return [middle._replace(text=text.strip(), left=first.left, right=last.right, spaced=True)]
        places = (start + offset for offset, letter in enumerate(text) if not letter.isspace())
        return [letter for letter in map(self._letter, places) if letter.size]

    def _is_unbroken(self, start: int, count: int, size: float) -> bool:
        """Whether its runs of text follow each other, with no column's gap and no letter filled in afterwards."""
        left, top, right, bottom = (ctypes.c_double() for _ in range(4))
        spans = []
        for number in range(raw.FPDFText_CountRects(self.layer, start, count)):
            raw.FPDFText_GetRect(self.layer, number, left, top, right, bottom)
            spans.append(sorted((self._shown(left.value, top.value)[0], self._shown(right.value, bottom.value)[0])))
        return all(-size / 2 < after[0] - before[1] < _COLUMN * size for before, after in pairwise(spans))

    def _letter(self, index: int) -> _Piece:
        rect = self.rect
        raw.FPDFText_GetLooseCharBox(self.layer, index, rect)
        (left, top), (right, bottom) = self._shown(rect.left, rect.top), self._shown(rect.right, rect.bottom)
        # Letters that reach equally high and low are of one size, on one baseline.
        if (top, bottom) not in self.sizes:
            self.sizes[top, bottom] = self._measure(index, abs(bottom - top))
        baseline, size = self.sizes[top, bottom]
        # PDFium puts a space of its own after a loose accent.
        spaced = index > 1 and self.text[index - 1] == " " and self.text[index - 2] not in _ACCENTS
        return _Piece(self.text[index], min(left, right), max(left, right), baseline, size, index, spaced)

    def _measure(self, index: int, height: float) -> tuple[float, float]:
        matrix = self.matrix
        raw.FPDFText_GetMatrix(self.layer, index, matrix)
        raw.FPDFText_GetCharOrigin(self.layer, index, self.x, self.y)
        baseline = self._shown(self.x.value, self.y.value)[1]
        if abs((math.degrees(math.atan2(matrix.b, matrix.a)) - self.rotation + 180) % 360 - 180) > 10:
            return baseline, 0
        size = abs(raw.FPDFText_GetFontSize(self.layer, index) * math.hypot(matrix.c, matrix.d))
        # A font of bitmaps, as old TeX made, states a size that has nothing to do with its letters'.
        return baseline, size if size > height / 4 else height

    def _shown(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self.bounds
        if not self.rotation:
            return x - left, top - y
        return {90: (y - bottom, x - left), 180: (right - x, y - bottom), 270: (top - y, right - x)}[self.rotation]

    def line(self, pieces: list[_Piece], number: int) -> Line:
        main = [piece for piece in pieces if piece.text[0].isalpha()] or pieces
        size = median_high([size for piece in main for size in [piece.size] * len(piece.text)])
        main = [piece for piece in main if piece.size >= size]
        baseline = main[0].baseline
        box = Box(
            pieces[0].left, baseline - 0.8 * size, pieces[-1].right, baseline + 0.2 * size, self.width, self.height
        )
        bold = self._is_bold(main[len(main) // 2].place) and self._is_bold(main[-1].place)
        return Line(_text(pieces, baseline, size), number, round(size, 1), bold, box)

    def is_watermark(self, piece: _Piece) -> bool:
        """Large, and pale grey or see-through. White is no sign of one: it is what a dark cover's title has."""
        if piece.size < _SMALLEST_WATERMARK:
            return False
        values = [ctypes.c_uint() for _ in range(4)]
        if not raw.FPDFText_GetFillColor(self.layer, piece.place, *values):
            return False
        *colour, opacity = (value.value for value in values)
        return 0 < opacity < 140 or (min(colour) > 175 and max(colour) < 240 and max(colour) - min(colour) < 12)

    def _is_bold(self, index: int) -> bool:
        self.font.value = b""
        raw.FPDFText_GetFontInfo(self.layer, index, self.font, len(self.font), None)
        return bool(_BOLD.search(self.font.value))


def _is_level(one: _Piece, other: _Piece) -> bool:
    small, large = sorted((one.size, other.size))
    return abs(one.baseline - other.baseline) < (0.55 if small < 0.9 * large else 0.3) * large


def _with_accents(pieces: list[_Piece]) -> list[_Piece]:
    """Each loose accent on the letter that it is printed over or under."""
    letters = [piece for piece in pieces if piece.text not in _ACCENTS]
    place = 0
    for piece in pieces:
        if piece.text not in _ACCENTS:
            place += 1
            continue
        middle = (piece.left + piece.right) / 2
        for near in sorted(range(max(0, place - 120), min(place + 3, len(letters))), key=lambda n: abs(n - place)):
            under = letters[near]
            if under.left < middle < under.right and abs(under.baseline - piece.baseline) < 0.6 * under.size:
                if len(under.text) == 1:
                    text = unicodedata.normalize("NFC", under.text.replace("ı", "i") + _ACCENTS[piece.text])
                    letters[near] = under._replace(text=text)
                break
    return letters


def _cells(row: list[_Piece]) -> list[list[_Piece]]:
    placed = sorted(row, key=lambda piece: piece.left)
    if placed != row:  # its spaces were drawn in another order too
        placed = [piece._replace(spaced=False) for piece in placed]
    cells: list[list[_Piece]] = []
    for piece in placed:
        before = cells[-1][-1] if cells else None
        if before is None or piece.left - before.right > _COLUMN * max(piece.size, before.size):
            cells.append([piece])
        elif piece.text != before.text or not 0 < piece.left - before.left < 0.08 * piece.size:  # drawn twice, as bold
            cells[-1].append(piece)
    return cells


def _text(pieces: list[_Piece], baseline: float, size: float) -> str:
    """Raised digits are written as such, and other raised marks as stars."""
    gaps = [0.0, *((after.left - before.right) / size for before, after in pairwise(pieces))]
    spaces = sorted(gap for gap in gaps if gap > _SPACE)
    wide = max(_TAB, 1.8 * spaces[(len(spaces) - 1) // 3]) if spaces else _TAB  # a justified line's are all wide
    parts: list[str] = []
    for piece, gap in zip(pieces, gaps, strict=True):
        text = piece.text
        if piece.size < 0.88 * size and piece.baseline < baseline - 0.15 * size:
            is_ordinal = re.search(r"\d[snrt]?$", "".join(parts[-2:])) and text in "stndrh"
            text = text.translate(_RAISED) if text.isdigit() else text if is_ordinal or text in "®™" else "*"
        parts.append("\t" * (gap > wide) + " " * (gap > _SPACE or piece.spaced) + text)
    return "".join(parts).replace("\ufffe", "-").replace("\t ", "\t")
