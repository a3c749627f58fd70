"""Finding the abstracts, under their headings or without one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from library.formats.describing import cues
from library.formats.describing.pages import Front, Page, Printed, is_heading, keywords_start, language_of

_FEWEST_WORDS, _MOST_WORDS = 15, 1200
_LONGEST_PREAMBLE = 25  # lines
_SENTENCE_END = re.compile(r"[.!?][\"”’)\]*¹²³]*$")
SECTION = re.compile(r"(?:\d|[IVX]{1,3})[.)]?\s+[^\W\d]")
_FOOTNOTE = re.compile(r"\*|\d ?(?:prof|dr|doc|ogr|ars)\b")


@dataclass
class Abstract:
    text: str
    page: Page
    start: Printed  # its heading, or else its first line
    # From the heading to the text: a thesis repeats its title and names its adviser there.
    preamble: list[Printed] = field(default_factory=list)

    @cached_property
    def language(self) -> str:
        return language_of(self.text)


def find_abstracts(front: Front, title: Printed | None) -> list[Abstract]:
    """The first in each language."""
    found: dict[str, Abstract] = {}
    has_begun = False
    for page in front.pages:
        begins = [line for line in page.lines if _begins_the_text(line) and not _lists_contents(page)]
        for place, line in enumerate(page.lines):
            # The first section may begin in the next column, higher up than the abstract's heading.
            has_begun |= any(first.top < line.top and first.overlaps(line) for first in begins)
            # What stands above the title is the end of the article before.
            if (title and (page.number, line.top) <= (title.page, title.top)) or (start := _text_starts(line)) is None:
                continue
            if title and page.number == title.page and not found and not page.is_cover:
                has_begun |= (
                    sum(len(one.words) for one in page.lines[:place] if one.is_prose and one.top > title.top) > 200
                )
            for abstract in _under_heading(front, page, line, start):
                # Within the text, "Summary" heads a section's, unless it is a translation or has a page of its own.
                if not has_begun or place < 2 or abstract.language not in ("", front.language):
                    found.setdefault(abstract.language, abstract)
        has_begun |= bool(begins)

    if not found and title:
        return _without_heading(front, next(page for page in front.pages if page.number == title.page), title)
    return list(found.values())


def _begins_the_text(line: Printed) -> bool:
    return bool(cues.INTRODUCTION.match(line.plain)) and not line.text.rstrip().endswith(tuple("0123456789:"))


def _lists_contents(page: Page) -> bool:
    listed = sum(
        bool(re.search(r"\.{4}|(?:\. ){4}|…|(?:^|\s)(?:\d{1,3}|[ivx]{1,5})$", line.text)) for line in page.lines
    )
    return listed > 4 or any(re.match("(?:table of )?contents|icindekiler|muc luc", line.plain) for line in page.lines)


def _text_starts(line: Printed) -> int | None:
    """Where, in a line that opens an abstract, its heading ends."""
    if match := cues.ABSTRACT.match(line.plain):
        rest = line.text[match.end() :]
        is_listed = (
            re.search(r"\.{4}|(?:\. ){3}|…{2}", line.text) or re.fullmatch(r"[ivx\d]+", rest) or line.text[0].isdigit()
        )
        return None if is_listed or line.text[0].islower() else match.end()
    match = cues.RUN_IN_ABSTRACT.match(line.plain)
    if match and line.is_prose and line.text[0].isupper() and line.text[match.end()].isupper():
        return match.end()
    return None


def _under_heading(front: Front, page: Page, heading: Printed, start: int) -> list[Abstract]:
    lines = list(page.down_from(heading))
    opening = heading.text[start:]
    is_run_in = bool(opening) and (heading.is_prose or len(opening.split()) < 4 or not heading.bold)
    preamble = [heading] if opening and not is_run_in else []
    if is_run_in:
        body = [heading, *lines]
    else:
        beside = page.beside(heading)
        if (
            beside
            and beside.is_prose
            and not (lines and lines[0].is_prose and lines[0].top - heading.top < 4.5 * heading.size)
        ):
            lines = [beside, *page.down_from(beside)]  # the heading stands in the margin
        elif (lines and not any(line.is_prose for line in lines[:_LONGEST_PREAMBLE])) or not lines:
            lines = [line for line in page.lines if line.top > heading.top + heading.size]
        place = _first_of_the_text(lines)
        if place is None:
            return []
        body = [lines[place], *page.down_from(lines[place])]
        preamble += [line for line in page.lines if heading.top < line.top < body[0].top and line.overlaps(body[0])]
    kept = _running_text(front, page, body)
    texts = [kept[0].text[_text_starts(kept[0]) or 0 :], *(line.text for line in kept[1:])]
    return [Abstract(text, page, heading, preamble) for text in _in_each_language(front, texts)]


def _first_of_the_text(lines: list[Printed]) -> int | None:
    """Past the title, author, department and date that a thesis prints between the heading and the text."""
    for place, line in enumerate(lines[:_LONGEST_PREAMBLE]):
        if cues.ABSTRACT_PART.match(line.plain):
            return place
        if is_heading(line) and not line.is_prose:
            return None
        is_labelled = any(
            label.match(line.plain) for label in (cues.ADVISER_LABEL, cues.AFTER_ABSTRACT, cues.TITLE_LABEL)
        )
        if not is_labelled and keywords_start(line) is None and _opens_running_text(line, lines[place + 1 : place + 4]):
            return place
    return None


def _opens_running_text(line: Printed, following: list[Printed]) -> bool:
    """A first line may be full of names, but it is a full line that runs on into a sentence."""
    if line.is_paragraph:
        return line.is_prose and len(line.words) >= _FEWEST_WORDS and bool(re.search(r"[.!?:]", line.text))
    run = [line]
    for other in following:
        is_full = run[-1].right > other.right - 4 * line.size
        if not (is_full and other.is_as_large(line) and other.top - run[-1].top < 2.6 * line.size):
            break
        run.append(other)
    is_title = line.in_capitals or (line.bold and line.centred and not all(other.bold for other in following))
    if (
        is_title
        or len(line.words) < 4
        or len(run) < 2
        or not (line.is_prose or 2 * sum(one.is_prose for one in run) >= len(run))
    ):
        return False
    if len(run) == 2:
        return bool(_SENTENCE_END.search(run[1].text))
    return run[1].top - line.top < 1.4 * (run[2].top - run[1].top)


def _running_text(front: Front, page: Page, lines: list[Printed]) -> list[Printed]:
    """The lines up to the abstract's end, which may be in the next column or on the next page."""
    kept = lines[:1]
    for _ in range(3):
        stopped = _extend(kept, lines[1:] if lines[0] is kept[-1] else lines)
        last = kept[-1]
        is_finished = bool(_SENTENCE_END.search(last.text))
        has_keywords = any(keywords_start(line) is not None for line in page.down_from(last))
        is_at_the_foot = stopped and (stopped.in_margin or _is_at_the_foot(stopped)) and not has_keywords
        if stopped and not is_at_the_foot and (is_finished or is_closing(stopped)):
            break
        further = _next_column(page, last) if not is_finished else []
        if not further and (following := front.after(page)):
            page = following
            further = [line for line in page.lines if (line.is_prose and line.is_as_large(last)) or not line.in_margin]
            further = [line for line in further if any(map(str.isalpha, line.text)) and len(line.text) > 4]
            # After a whole sentence, only keywords to come show that the abstract goes on.
            closing = next(filter(is_closing, further), None)
            if is_finished and not (closing and keywords_start(closing) is not None):
                break
        if not (further and further[0].is_as_large(last) and (further[0].is_prose or not is_finished)) or is_closing(
            further[0]
        ):
            break
        lines = [further[0], *page.down_from(further[0])]
        kept.append(further[0])
    return kept


def _extend(kept: list[Printed], lines: list[Printed]) -> Printed | None:
    """Adds the lines that go on from those kept. Returns the first that does not, unless it is a page's number."""
    pitch = 0.0
    for line in lines:
        last = kept[-1]
        step = line.top - last.top
        is_finished = bool(_SENTENCE_END.search(last.text))
        is_part = bool(cues.ABSTRACT_PART.match(line.plain))
        if line.in_margin and (not any(map(str.isalpha, line.text)) or re.fullmatch("[ivx]+", line.plain)):
            return None
        if is_closing(line) or (is_finished and not is_part and _is_a_heading(line, last)):
            return line
        is_after_part = bool(cues.ABSTRACT_PART.fullmatch(last.plain))
        if not (line.is_as_large(last) or is_part or is_after_part or (len(kept) == 1 and not is_finished)):
            return line
        widest = 2.8 * pitch if pitch else 3.5 * line.size
        if not line.is_paragraph and (step > widest or (pitch and step > 1.5 * pitch and _is_other_text(line, kept))):
            return line
        pitch = min(pitch or step, step)
        kept.append(line)
    return None


def _is_other_text(line: Printed, kept: list[Printed]) -> bool:
    """Whether, after a gap, a line is set to another measure than the abstract, or is no running text."""
    left = min(other.left for other in kept)
    return (
        line.in_margin
        or line.left < left - line.size
        or not (line.is_prose or cues.ABSTRACT_PART.match(line.plain) or len(line.words) > 7)
    )


def is_closing(line: Printed) -> bool:
    """Whether it begins something that is no part of an abstract."""
    if keywords_start(line) is not None or _text_starts(line) is not None:
        return True
    if line.text[0].islower():
        return False
    return bool(cues.INTRODUCTION.match(line.plain) or cues.FRONT_SECTION.match(line.plain) or _is_at_the_foot(line))


def _is_at_the_foot(line: Printed) -> bool:
    return bool(_FOOTNOTE.match(line.plain) or cues.AFTER_ABSTRACT.match(line.plain))


def _is_a_heading(line: Printed, last: Printed) -> bool:
    if line.style == "heading" or (line.in_capitals and len(line.text) > 5 and not _SENTENCE_END.search(line.text)):
        return True
    is_short = len(line.words) < 9 and not _SENTENCE_END.search(line.text)
    is_bold = line.bold and not last.bold and not re.search(r"[:.] \S", line.text[3:])
    return (
        is_bold
        or (is_short and bool(SECTION.match(line.text)))
        or (line.is_paragraph and is_short and not line.text.endswith((":", ";", ",")) and line.text[0].isalpha())
    )


def _next_column(page: Page, last: Printed) -> list[Printed]:
    later = page.drawn[page.drawn.index(last) + 1 :]
    return [
        line
        for line in later
        if line.left > last.right
        and line.top < last.top
        and line.is_as_large(last)
        and len(line.words) > 1
        and not line.in_capitals
    ][:1]


def _in_each_language(front: Front, lines: list[str]) -> Iterator[str]:
    """One heading may serve an abstract and its translation. Keywords may follow within the last line."""
    parts, start = [], 0
    is_mixed = language_of(" ".join(lines)[:200]) != language_of(" ".join(lines)[-200:])
    for place in range(1, len(lines)) if is_mixed else ():
        if _SENTENCE_END.search(lines[place - 1]):
            before, after = " ".join(lines[start:place]), " ".join(lines[place : place + 2])
            if (
                min(len(before), len(after)) > 100
                and "" != language_of(before[-300:]) != language_of(after[:300]) != ""
            ):
                parts.append(lines[start:place])
                start = place
    for part in (*parts, lines[start:]):
        text = front.joined(part)
        if tail := re.search(r"(?<=\.) (?:key ?words|anahtar (?:kelime|sozcuk)ler|tu khoa) ?:", cues.plain(text)):
            text = text[: tail.start()]
        if _FEWEST_WORDS <= len(text.split()) <= _MOST_WORDS:
            yield text


def _without_heading(front: Front, page: Page, title: Printed) -> list[Abstract]:
    """Where no heading is printed, the abstract stands between the authors and the keywords or first section."""
    later = [
        line for line in page.lines if line.top > title.top and (line.style == "abstract" or line not in page.head)
    ]
    if not later or not later[0].is_prose:
        return []
    kept = later[:1]
    stopped = _extend(kept, list(page.down_from(later[0])))
    is_closed = stopped and (
        keywords_start(stopped) is not None
        or _begins_the_text(stopped)
        or stopped.plain.startswith(("ccs", "pacs", "doi"))
    )
    if not (is_closed or later[0].style == "abstract") or sum(len(line.words) for line in kept) > 450:
        return []
    return [Abstract(text, page, later[0]) for text in _in_each_language(front, [line.text for line in kept])]
