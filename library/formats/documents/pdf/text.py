"""A PDF page's text in the order in which it is read.

PDFium gives characters in the order in which they were drawn. Where a font lacks some letters, as many
lack Vietnamese ones, a word processor draws each line with gaps and then fills them from another font.
TeX draws a letter and its accent one over the other.
"""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_NEAR = (1, -1, 2, -2, 3, -3, 4, -4)  # where an accent's letter is looked for first
_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen that ends a line, and also for some letters that it cannot name
# PDFium may end a line before or after an accent that is raised, so such an end is passed over.
_LINE = re.compile(
    rf"(?=[\s\S])(?:[^\n{_HYPHEN}]++|(?<={_ACCENT.pattern}\r)\n|\n(?={_ACCENT.pattern}))*+[\n{_HYPHEN}]?"
)


class _Letter(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float
    is_guess: bool  # a space or line end that PDFium put in


def text_of(layer: pdfium.PdfTextPage) -> str:
    """Looking at each letter is slow, so it is done only in the lines that need it."""
    text, count = layer.get_text_range(), layer.count_chars()
    if _RIGHT_TO_LEFT.search(text):
        return text
    # PDFium leaves some characters out of the text, and then a place in it is no longer a character's index.
    parts = (
        [(line[0], range(*line.span())) for line in _LINE.finditer(text)]
        if len(text) == count
        else [(text, range(count))]
    )
    return "".join([_text_in(layer.raw, *part) for part in parts])


def _text_in(layer: raw.FPDF_TEXTPAGE, drawn: str, indexes: range) -> str:
    has_accents = bool(_ACCENT.search(drawn))
    is_plain = _HYPHEN not in drawn[:-1] and (not drawn.endswith(_HYPHEN) or raw.FPDFText_IsHyphen(layer, indexes[-1]))
    if is_plain and not has_accents and not _goes_back(layer, indexes):
        return drawn
    letters = list(_letters(layer, indexes))
    text = "".join(map(_in_order, _lines(_with_accents(letters) if has_accents else letters)))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _goes_back(layer: raw.FPDF_TEXTPAGE, indexes: range) -> bool:
    """Whether a run of text starts inside the line just drawn."""
    if (count := raw.FPDFText_CountRects(layer, indexes.start, len(indexes))) < 2:
        return False
    runs = []
    sides = west, north, east, south = [ctypes.c_double() for _ in range(4)]
    for number in range(count):
        raw.FPDFText_GetRect(layer, number, *sides)
        runs.append((west.value, south.value, east.value, north.value))
    return any(
        bottom < (next_bottom + next_top) / 2 < top and next_left < right - (top - bottom) / 2
        for (_, bottom, right, top), (next_left, next_bottom, _, next_top) in pairwise(runs)
    )


def _letters(layer: raw.FPDF_TEXTPAGE, indexes: range) -> Iterator[_Letter]:
    box = raw.FS_RECTF()
    for index in indexes:
        text = chr(raw.FPDFText_GetUnicode(layer, index))
        if text < " " and text not in "\t\r\n":
            text = _HYPHEN if raw.FPDFText_IsHyphen(layer, index) else "\ufffd" if text == "\0" else text
        raw.FPDFText_GetLooseCharBox(layer, index, box)
        is_guess = text <= " " and bool(raw.FPDFText_IsGenerated(layer, index))
        yield _Letter(text, box.left, box.bottom, box.right, box.top, is_guess)


def _with_accents(letters: list[_Letter]) -> list[_Letter]:
    """Join each accent to the letter that it is drawn over. One that has a place of its own stays."""
    joined = set()
    for place in [place for place, letter in enumerate(letters) if letter.text in _ACCENTS]:
        accent = letters[place]
        for other in (*(place + step for step in _NEAR), *range(place - 5, place - 150, -1)):
            if 0 <= other < len(letters) and _lies_over(accent, base := letters[other]):
                text = unicodedata.normalize("NFC", base.text.replace("ı", "i") + _ACCENTS[accent.text])
                letters[other] = base._replace(text=text)
                joined.add(place)
                break
    kept: list[_Letter] = []
    between: list[_Letter] = []
    had_accent = False
    for place, letter in enumerate(letters):
        if place in joined:
            had_accent = True
        elif letter.is_guess:
            between.append(letter)
        else:
            # PDFium guessed its spaces and line ends from where the accent lay.
            if had_accent and kept and _follows(letter, kept[-1]):
                between = [letter._replace(text=" ", is_guess=True)] * _is_apart(kept[-1], letter)
            kept += [*between, letter]
            between, had_accent = [], False
    return kept + between


def _lies_over(accent: _Letter, letter: _Letter) -> bool:
    width, height = letter.right - letter.left, letter.top - letter.bottom
    return (
        letter.left + width / 8 < (accent.left + accent.right) / 2 < letter.right - width / 8
        and abs(accent.bottom - letter.bottom) < 0.6 * height
        and letter.text.isalpha()
        and letter.text not in _ACCENTS
    )


def _follows(letter: _Letter, before: _Letter) -> bool:
    return letter.left >= before.left and abs(letter.bottom - before.bottom) < (before.top - before.bottom) / 2


def _is_apart(before: _Letter, after: _Letter) -> bool:
    return after.left - before.right > min(before.top - before.bottom, after.top - after.bottom) / 8


def _lines(letters: list[_Letter]) -> Iterator[list[_Letter]]:
    line = []
    for letter in letters:
        line.append(letter)
        if letter.text in ("\n", _HYPHEN):
            yield line
            line = []
    yield line


def _in_order(line: list[_Letter]) -> str:
    as_drawn = "".join([letter.text for letter in line])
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
        parts.append(" " + after.text if _is_apart(before, after) else after.text)
    return "".join(parts) + "\n" * as_drawn.endswith("\n")
