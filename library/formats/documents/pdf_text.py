"""A PDF page's text in the order in which it is read.

PDFium gives characters in the order in which they were drawn. Where a font lacks some letters, as many
lack Vietnamese ones, a word processor draws each line with gaps and then fills them from another font.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# TeX draws ğ as a breve and a g. Only a cedilla may also follow its letter.
_ACCENTS = {"¨": "\u0308", "˘": "\u0306", "˙": "\u0307", "ˆ": "\u0302", "¸": "\u0327"}
_ACCENTED = re.compile("¨[aouAOU]|˘[agAG]|˙I|ˆ[aeouAEOU]|¸[csCS]|[csCS]¸")


class _Letter(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float
    is_guess: bool  # a space or line end that PDFium put in


def text_of(layer: pdfium.PdfTextPage) -> str:
    text = layer.get_text_range()
    if _goes_back(layer) and not _RIGHT_TO_LEFT.search(text):
        text = "".join(map(_in_order, _lines(layer)))
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return _ACCENTED.sub(_composed, text) if any(accent in text for accent in _ACCENTS) else text


def _composed(match: re.Match[str]) -> str:
    letter, accent = sorted(match[0])  # the letters are ASCII, and so sort first
    return unicodedata.normalize("NFC", letter + _ACCENTS[accent])


def _goes_back(layer: pdfium.PdfTextPage) -> bool:
    """Whether a run of text starts inside the line just drawn. Far cheaper than looking at each letter."""
    runs = (layer.get_rect(number) for number in range(layer.count_rects()))
    return any(
        bottom < (next_bottom + next_top) / 2 < top and next_left < right - (top - bottom) / 2
        for (_, bottom, right, top), (next_left, next_bottom, _, next_top) in pairwise(runs)
    )


def _lines(layer: pdfium.PdfTextPage) -> Iterator[list[_Letter]]:
    line = []
    for index in range(layer.count_chars()):
        text = "\ufffe" if raw.FPDFText_IsHyphen(layer, index) else chr(raw.FPDFText_GetUnicode(layer, index))
        is_guess = bool(raw.FPDFText_IsGenerated(layer, index))
        left, bottom, right, top = layer.get_charbox(index, loose=True)
        line.append(_Letter(text, left, bottom, right, top, is_guess))
        if text in "\n\ufffe":
            yield line
            line = []
    yield line


def _in_order(line: list[_Letter]) -> str:
    as_drawn = "".join(letter.text for letter in line)
    drawn = [letter for letter in line if not letter.is_guess]
    returns = sum(after.right < before.left for before, after in pairwise(drawn))
    if not 0 < returns < len(drawn) / 2:  # upside-down text returns at every letter
        return as_drawn
    placed = sorted(drawn, key=lambda letter: letter.left)
    size = max(letter.top - letter.bottom for letter in placed)
    parts = [placed[0].text]
    for before, after in pairwise(placed):
        gap = after.left - before.right
        is_ligature = before[1:] == after[1:] and before.text != after.text
        if abs(after.bottom - before.bottom) > size or (gap < -size / 3 and not is_ligature):
            return as_drawn  # a formula, or one text printed over another
        parts.append(" " + after.text if gap > size / 7 else after.text)
    return "".join(parts) + "\n" * as_drawn.endswith("\n")
