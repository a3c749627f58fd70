"""A file's first paragraphs with their look, from which it is described."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypedDict

from classifier.languages import plain_form
from library.formats.describing.layout import FRONT_PARAGRAPHS, Line


class Look(TypedDict, total=False):
    """What a style or a stretch of text says of itself. It inherits the rest."""

    size: float
    bold: bool
    centred: bool
    style: str
    raised: bool  # a footnote's or an affiliation's mark
    new_page: bool
    in_table: bool
    ends_row: bool  # Word 97 ends a row with the same mark as a cell


_STYLES = {
    "subtitle": "sub ?title|alt ?(konu )?baslik|altyazi|tieu de phu",
    "heading": r"(heading|baslik|tieu de|de muc) ?\d",
    "title": "(paper|article|document|book|main)? ?title|konu basligi|(tez|makale) basligi|tieu de|KonuBal|Tiu",
    "author": "authors?( ?names?)?|yazar(lar)?( adi)?|tac gia",
    "abstract": "abstract|ozet|tom tat",
}


def style_named(name: str) -> Look:
    name = plain_form(name.replace("_20_", " "))
    kinds = [kind for kind, names in _STYLES.items() if re.fullmatch(names, name, re.IGNORECASE)]
    return Look(style=kinds[0]) if kinds else Look()


def inherited(styles: Mapping[str, tuple[str, Look]], name: str) -> Look:
    """`styles` gives each style's parent and its own look."""
    look, seen = Look(), set()
    while name in styles and name not in seen:
        seen.add(name)
        name, own = styles[name]
        look = own | look
    return look


class Front:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._runs: list[tuple[str, Look]] = []
        self._page = 1
        self._row = self._column = 0
        self._gap = self._closed = False

    @property
    def is_full(self) -> bool:
        return self._closed or len(self.lines) >= FRONT_PARAGRAPHS

    @property
    def is_begun(self) -> bool:
        """Whether the paragraph has any words yet."""
        return any(text.strip() for text, _ in self._runs)

    def close(self) -> None:
        """What follows, such as the notes, is no part of the first pages."""
        self.end_if_begun()
        self._closed = True

    def extend(self, lines: Iterable[Line]) -> None:
        """Add those of a file that lies inside this one."""
        before = self._page - 1
        for line in lines:
            if not self.is_full:
                self._page = before + line.page
                self.lines.append(replace(line, page=self._page))

    def write(self, text: str, look: Look) -> None:
        if text and not (look.get("raised") or self.is_full):
            self._runs.append((text, look))

    def end_paragraph(self) -> None:
        """An empty one leaves a gap."""
        runs, self._runs = self._runs, []
        parts = map(_spaced, "".join(text for text, _ in runs).split("\n"))
        if not (text := "\n".join(filter(None, parts))):
            self._gap = True
            return
        letters: Counter[tuple[float, bool, bool, str]] = Counter()
        for words, look in runs:
            key = look.get("size", 0), look.get("bold", False), look.get("centred", False), look.get("style", "")
            letters[key] += len(words.strip())
        size, bold, centred, style = max(letters, key=letters.__getitem__)
        after_gap = self._gap and bool(self.lines) and self.lines[-1].page == self._page
        cell = (self._row, self._column) if runs[-1][1].get("in_table") else None
        self.lines.append(
            Line(text, self._page, size, bold, centred=centred, style=style, after_gap=after_gap, cell=cell)
        )
        self._gap = False

    def end_cell(self) -> None:
        self.end_if_begun()
        self._gap &= not self._is_in_row()  # an empty cell leaves none
        self._column += 1

    def end_row(self) -> None:
        self.end_if_begun()
        self._gap = not self._is_in_row()
        self._row, self._column = self._row + 1, 0

    def _is_in_row(self) -> bool:
        return bool(self.lines and (cell := self.lines[-1].cell) and cell[0] == self._row)

    def end_if_begun(self) -> None:
        if self.is_begun:
            self.end_paragraph()

    def leave_gap(self) -> None:
        self.end_if_begun()
        self._gap = True

    def turn_page(self) -> None:
        """A file may record one break twice, so a page on which nothing stands is not counted."""
        self.end_if_begun()
        if self.lines:
            self._page = self.lines[-1].page + 1


def _spaced(line: str) -> str:
    """Typists set columns with tabs, or with many spaces."""
    return "\t".join(filter(None, (" ".join(part.split()) for part in re.split(r"\t|\s{5}", line))))
