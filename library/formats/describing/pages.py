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
from library.formats.describing.paragraphs import with_places

_USUAL_SIZE = 12
_LONGEST_LINE = 10_000  # characters, of a paragraph
_SEARCHED = 200_000  # characters of the text, for how it spells a word
_MARGIN = 0.11  # of the page's height
_UNSEEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ufffc-\uffff\ue000-\uf8ff\ud800-\udfff]")
_LIGATURE = re.compile("[\ufb00-\ufb06\xa0\u2000-\u200a\u202f]")
_NAME_END = re.compile(" ?(?:universitesi|enstitusu|fakultesi|bolumu|dali)")
_LETTERS = {"vi": re.compile("[ơưđăàáãèéìíòóõùúý\u1ea0-\u1ef9]"), "tr": re.compile("[ğışçöü\u0307]")}


class Printed:
    """A line in its place. The paragraphs of a word processor's file are given places, so that one logic serves."""

    def __init__(self, line: Line, box: Box) -> None:
        self.text, self.plain = line.text, cues.plain(line.text)
        self.page, self.size, self.bold, self.style = line.page, line.size, line.bold, line.style
        self.left, self.top, self.right = box.left, box.top, box.right
        self.scanned, self.is_paragraph = line.scanned, line.box is None
        self.words = line.text.split()
        self.is_prose = len(self.words) > 4 and 2 * sum([word[0].islower() for word in self.words]) >= len(self.words)
        self.in_margin = not self.is_paragraph and not _MARGIN < box.top / box.page_height < 1 - _MARGIN
        off_centre = abs(box.left + box.right - box.page_width) / 2
        self.centred = line.centred or (off_centre < 0.05 * box.page_width and box.left > 0.17 * box.page_width)

    def __repr__(self) -> str:
        return f"<{self.text}>"

    @cached_property
    def in_capitals(self) -> bool:
        return sum(map(str.isupper, self.text)) > 1.2 * sum(map(str.islower, self.text))

    def is_as_large(self, other: "Printed") -> bool:
        return abs(self.size - other.size) <= (0.2 if self.scanned else 0.065) * max(self.size, other.size)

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
        words = start = 0
        for place, line in enumerate(self.lines):
            if place and (is_heading(line) or keywords_start(line) is not None):
                return self.lines[: start if words > 25 else place]
            if not (line.is_prose or (words and (line.text[0].islower() or line.text.endswith(".")))):
                words, start = 0, place + 1
            elif words and _is_set_off(self.lines[place - 1], line):  # a title may read like a sentence
                words, start = len(line.words), place
            elif (words := words + len(line.words)) > 60:
                return self.lines[:start]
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
        tidied = [_tidied(line) for line in _with_names_whole(lines)]
        placed = [Printed(line, box) for line, box in with_places(tidied) if any(map(str.isalnum, line.text))]
        self.pages = [Page(number, list(group)) for number, group in groupby(placed, lambda line: line.page)]
        sizes: Counter[float] = Counter()
        for line in [line for line in placed if line.is_prose and len(line.words) > 6] or placed:
            sizes[line.size] += len(line.text)
        self.text_size = max(sizes, key=sizes.__getitem__, default=_USUAL_SIZE)

    @cached_property
    def language(self) -> str:
        return language_of_body(self.text)

    def after(self, page: Page) -> Page | None:
        return next((other for other in self.pages if other.number == page.number + 1), None)

    def joined(self, lines: Sequence[str], *, times: int = 1) -> str:
        """Lines as running text. A hyphen at a line's end goes if the document has the whole word so many `times`."""
        whole = ""
        for line in lines:
            before, after = re.search(r"(\w+)-$", whole[-40:]), re.match(r"\w+", line)
            if not (before and after):
                whole += " " + line
            else:
                whole = (
                    whole[:-1]
                    if before[1].isalpha() and self.text.count(before[1] + after[0], 0, _SEARCHED) >= times
                    else whole
                ) + line
        return " ".join(whole.split())


def _is_set_off(over: Printed, line: Printed) -> bool:
    return not over.is_as_large(line) or (over.bold and over.centred and not line.bold)


def is_heading(line: Printed) -> bool:
    """Whether an abstract or a section begins here."""
    plain = line.plain
    return bool(cues.ABSTRACT.match(plain) or cues.INTRODUCTION.match(plain) or cues.FRONT_SECTION.match(plain))


def keywords_start(line: Printed) -> int | None:
    """Where, in a line that opens a list of keywords, its label ends."""
    match = cues.KEYWORDS.match(line.plain)
    if not match or (line.text[0].islower() and not match["mark"]):
        return None
    rest = line.text[match.end() :]
    return match.end() if match["mark"] or not rest or re.search("[,;·\t]", rest[:60]) else None


def language_of(text: str) -> str:
    """By its letters and its commonest words, which tell even for a title. Empty if they do not."""
    words = re.findall(r"[^\W\d_]+", text[:1500].lower().replace("\u0307", "ı"))
    scores = dict.fromkeys(ANALYSERS, 0.0)
    for code in ANALYSERS:
        stop_words, letters = analyser_for(code).stop_words, _LETTERS.get(code)
        rest = [word for word in words if word not in stop_words or len(word) == 1]
        scores[code] = 1.5 * (len(words) - len(rest)) + (len(list(filter(letters.search, rest))) if letters else 0)
    scores["en"] += sum(word.endswith(("tion", "tions", "ing", "ity", "ment", "ics", "sis", "ive")) for word in words)
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0.14 * len(words) else ""


def language_of_body(text: str) -> str:
    """What most of its parts are in, since an abstract or the references may be in another language."""
    votes = Counter(language_of(text[len(text) * tenth // 10 :][:200]) for tenth in range(1, 9))
    del votes[""]
    return max(votes, key=votes.__getitem__, default="")


def _scanned_size(line: Line) -> float:
    """From its width, since its height depends on whether it happens to have accents and descenders."""
    widths = (0.25 if letter in " .,:;()ilıjtfIİ" else 0.72 if letter.isupper() else 0.51 for letter in line.text)
    by_width = (line.box.right - line.box.left) / (sum(widths) or 1) if line.box else 0
    return round(min(max(by_width, 0.9 * line.size), 1.7 * line.size)) or _USUAL_SIZE


def _with_names_whole(lines: Iterable[Line]) -> list[Line]:
    """A lone "ÜNİVERSİTESİ" belongs to the line before it."""
    whole: list[Line] = []
    for line in lines:
        if whole and whole[-1].page == line.page and len(line.text) < 15 and _NAME_END.fullmatch(cues.plain(line.text)):
            whole[-1] = replace(whole[-1], text=f"{whole[-1].text} {line.text}")
        else:
            whole.append(line)
    return whole


def _tidied(line: Line) -> Line:
    size = _scanned_size(line) if line.scanned else line.size or _USUAL_SIZE
    text = _LIGATURE.sub(
        lambda match: unicodedata.normalize("NFKC", match[0]), _UNSEEN.sub("", line.text[:_LONGEST_LINE])
    )
    text = re.sub("  +", " ", unicodedata.normalize("NFC", text)).strip()
    return line if (text, size) == (line.text, line.size) else replace(line, text=text, size=size)
