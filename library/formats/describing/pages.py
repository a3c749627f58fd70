"""The first pages as a reader sees them: which line stands under which, and which are set alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from classifier.languages import ANALYSERS, analyser_for
from library.formats.describing import cues
from library.formats.describing.layout import Box, Line

_USUAL_SIZE = 12
_MARGIN = 0.11  # of the page's height
_UNSEEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ufffc-\uffff\ue000-\uf8ff\ud800-\udfff]")
_LIGATURE = re.compile("[\ufb00-\ufb06\xa0\u2000-\u200a\u202f]")
_LETTERS = {"vi": re.compile("[ơưđăàáãèéìíòóõùúý\u1ea0-\u1ef9]"), "tr": re.compile("[ğışçöü\u0307]")}


class Printed:
    """A line in its place. The paragraphs of a word processor's file are given places, so that one logic serves."""

    def __init__(self, line: Line, box: Box) -> None:
        self.text, self.plain = line.text, cues.plain(line.text)
        self.page, self.size, self.bold, self.style = line.page, line.size, line.bold, line.style
        self.left, self.top, self.right = box.left, box.top, box.right
        self.scanned, self.is_paragraph = line.scanned, line.box is None
        self.words = line.text.split()
        self.is_prose = len(self.words) > 4 and 2 * sum(word[0].islower() for word in self.words) >= len(self.words)
        self.in_margin = not self.is_paragraph and not _MARGIN < box.top / box.page_height < 1 - _MARGIN
        off_centre = abs(box.left + box.right - box.page_width) / 2
        self.centred = line.centred or (off_centre < 0.05 * box.page_width and box.left > 0.17 * box.page_width)

    def __repr__(self) -> str:
        return f"<{self.text}>"

    @cached_property
    def in_capitals(self) -> bool:
        return sum(map(str.isupper, self.text)) > 1.2 * sum(map(str.islower, self.text))

    def is_as_large(self, other: "Printed") -> bool:
        return abs(self.size - other.size) <= (0.3 if self.scanned else 0.065) * max(self.size, other.size)

    def overlaps(self, other: "Printed") -> bool:
        return self.left < other.right and other.left < self.right

    def is_level(self, other: "Printed") -> bool:
        return abs(self.top - other.top) < 0.5 * max(self.size, other.size)


class Page:
    def __init__(self, number: int, drawn: list[Printed]) -> None:
        self.number, self.drawn = number, drawn
        self.lines = sorted(drawn, key=lambda line: (round((line.top + line.size) / 3), line.left))  # from the top

    def under(self, line: Printed) -> Printed | None:
        """The next line down, in the same column."""
        later = (other for other in self.lines if other.top > line.top and not other.is_level(line))
        return next(filter(line.overlaps, later), None)

    def over(self, line: Printed) -> Printed | None:
        earlier = (other for other in reversed(self.lines) if other.top < line.top and not other.is_level(line))
        return next(filter(line.overlaps, earlier), None)

    def beside(self, line: Printed) -> Printed | None:
        level = (other for other in self.lines if other.left >= line.right and other.is_level(line))
        return min(level, key=lambda other: other.left, default=None)

    def down_from(self, line: Printed) -> Iterator[Printed]:
        """The lines under this one. They keep to its column, which is as wide as the widest of them so far."""
        left, right, last = line.left, line.right, line
        for other in self.lines:
            if other.top > last.top and not other.is_level(last) and other.left < right and left < other.right:
                left, right, last = min(left, other.left), max(right, other.right), other
                yield other

    @cached_property
    def head(self) -> list[Printed]:
        """The lines above its running text, its abstract or its first section."""
        words = 0
        for place, line in enumerate(self.lines):
            words = words + len(line.words) if line.is_prose else 0
            if words > 60 or (place and is_heading(line)):
                while words and place and self.lines[place - 1].is_prose:
                    place -= 1
                return self.lines[:place]
        return self.lines

    @cached_property
    def is_cover(self) -> bool:
        """It has a page to itself, or, in a file that records no pages, ends as a cover does, with a date."""
        if len(self.head) == len(self.lines):
            return len(self.lines) < 50 and not (self.lines and is_heading(self.lines[0]))
        return bool(self.head) and self.head[-1].is_paragraph and bool(cues.DATE_LINE.match(self.head[-1].plain))


class Front:
    def __init__(self, lines: Iterable[Line], text: str) -> None:
        self.text = text  # the whole document's
        placed = list(_placed(lines))
        self.pages = [Page(number, list(group)) for number, group in groupby(placed, lambda line: line.page)]
        sizes: Counter[float] = Counter()
        for line in [line for line in placed if line.is_prose and len(line.words) > 6] or placed:
            sizes[line.size] += len(line.text)
        self.text_size = max(sizes, key=sizes.__getitem__, default=_USUAL_SIZE)

    def after(self, page: Page) -> Page | None:
        return next((other for other in self.pages if other.number == page.number + 1), None)

    def joined(self, lines: Sequence[str]) -> str:
        """Lines as running text. A word that was broken at a hyphen is spelt as in the document's text."""
        whole = ""
        for line in lines:
            before, after = re.search(r"(\w+)-$", whole[-40:]), re.match(r"\w+", line)
            if not (before and after):
                whole += " " + line
            else:
                whole = (whole[:-1] if before[1] + after[0] in self.text else whole) + line
        return " ".join(whole.split())


def is_heading(line: Printed) -> bool:
    """Whether an abstract or a section begins here."""
    plain = line.plain
    return bool(cues.ABSTRACT.match(plain) or cues.INTRODUCTION.match(plain) or cues.FRONT_SECTION.match(plain))


def language_of(text: str) -> str:
    """By its letters and its commonest words, which tell even for a title. Empty if they do not."""
    words = re.findall(r"[^\W\d_]+", text.lower().replace("\u0307", "ı"))
    scores = dict.fromkeys(ANALYSERS, 0.0)
    for code in ANALYSERS:
        stop_words, letters = analyser_for(code).stop_words, _LETTERS.get(code)
        scores[code] = sum(
            1.5 if word in stop_words and len(word) > 1 else bool(letters and letters.search(word)) for word in words
        )
    scores["en"] += sum(word.endswith(("tion", "tions", "ing", "ity", "ment", "ics", "sis", "ive")) for word in words)
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0.14 * len(words) else ""


def _placed(lines: Iterable[Line]) -> Iterator[Printed]:
    top = 0.0
    for line in lines:
        size = line.size or _USUAL_SIZE
        text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _UNSEEN.sub("", line.text))
        top += size * (2 if line.after_gap else 0.2)
        for part in unicodedata.normalize("NFC", text).split("\n"):
            top += 1.2 * size
            if any(map(str.isalnum, part)):
                part = re.sub(r" {4,}", "\t", part.strip()) if line.box is None else part.strip()
                yield Printed(
                    replace(line, text=re.sub("  +", " ", part), size=size), line.box or Box(0, top, 1, top, 9, 1)
                )
