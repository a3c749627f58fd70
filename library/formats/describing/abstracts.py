"""Finding the abstracts and the authors' keywords."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from library.formats.describing import cues
from library.formats.describing.pages import Front, Page, Printed, is_heading, language_of

_FEWEST_WORDS, _MOST_WORDS = 15, 1200
_MOST_KEYWORDS = 25
_SENTENCE_END = re.compile(r"[.!?][\"”’)\]*¹²³]*$")
_SECTION = re.compile(r"(?:\d|[IVX]{1,3})[.)]?\s+[^\W\d]")
_FOOTNOTE = re.compile(r"\*|\d ?(?:prof|dr|doc|ogr|ars)\b")


@dataclass
class Abstract:
    text: str
    page: Page
    start: Printed  # its heading, or else its first line
    preamble: list[Printed] = field(
        default_factory=list
    )  # from the heading to its text: a thesis repeats its title there

    @property
    def language(self) -> str:
        return language_of(self.text)


def find_abstracts(front: Front, title: Printed | None) -> list[Abstract]:
    """The first in each language."""
    found: dict[str, Abstract] = {}
    for page in front.pages:
        for line in page.lines:
            # What stands above the title is the end of the article before.
            if title and (page.number, line.top) < (title.page, title.top):
                continue
            if (start := _text_starts(line)) is not None:
                for abstract in _under_heading(front, page, line, start):
                    found.setdefault(abstract.language, abstract)
        # Further on, "Summary" heads a chapter's or a section's.
        if any(map(_begins_the_text, page.lines)) and not _lists_contents(page):
            break
    if not found and title:
        return _without_heading(front, next(page for page in front.pages if page.number == title.page), title)
    return list(found.values())


def find_keywords(front: Front, title: Printed | None, last_page: int) -> Iterator[tuple[list[str], str, int]]:
    """Each printed list, with its language and its page."""
    for page in front.pages:
        for line in page.lines if page.number <= last_page else ():
            if title and page.number == title.page and line.top < title.top and not page.head.count(line):
                continue
            if (start := _keywords_start(line)) is not None and (keywords := _keywords(front, page, line, start)):
                label = line.plain[:start]
                yield keywords, "tr" if "anahtar" in label else "vi" if "khoa" in label else "en", page.number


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
        is_word = line.text[0].islower() or (
            rest
            and match[0].endswith("-")
            and line.plain[match.end() - 2].isalpha()
            and line.text[match.end() - 1] == "-"
            and rest[0].islower()
        )
        return None if is_listed or is_word else match.end()
    match = cues.RUN_IN_ABSTRACT.match(line.plain)
    if match and line.is_prose and line.text[0].isupper() and line.text[match.end()].isupper():
        return match.end()
    return None


def _keywords_start(line: Printed) -> int | None:
    match = cues.KEYWORDS.match(line.plain)
    if not match or (line.text[0].islower() and not match["mark"]):
        return None
    rest = line.text[match.end() :]
    return match.end() if match["mark"] or not rest or rest[0].isupper() or re.search("[,;·]", rest[:40]) else None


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
            and not (lines and lines[0].is_prose and lines[0].top - heading.top < 3 * heading.size)
        ):
            lines = [beside, *page.down_from(beside)]  # the heading stands in the margin
        elif (lines and not any(line.is_prose for line in lines[:25])) or not lines:
            lines = [line for line in page.lines if line.top > heading.top + heading.size]
        place = _first_of_the_text(lines)
        if place is None:
            return []
        preamble, body = preamble + lines[:place], [lines[place], *page.down_from(lines[place])]
    kept = _running_text(front, page, body)
    texts = [opening if line is heading else line.text for line in kept]
    return [Abstract(text, page, heading, preamble) for text in _in_each_language(front, texts)]


def _first_of_the_text(lines: list[Printed]) -> int | None:
    """Past the title, author, department and date that a thesis prints between the heading and the text."""
    for place, line in enumerate(lines[:25]):
        if (is_heading(line) and not cues.ABSTRACT_PART.match(line.plain) and not line.is_prose) or _keywords_start(
            line
        ) is not None:
            return None
        following = lines[place + 1 : place + 4]
        if cues.ABSTRACT_PART.match(line.plain):
            return place
        if (
            cues.ADVISER_LABEL.match(line.plain)
            or cues.AFTER_ABSTRACT.match(line.plain)
            or cues.TITLE_LABEL.match(line.plain)
        ):
            continue
        if line.is_paragraph:
            if line.is_prose and len(line.words) >= _FEWEST_WORDS and re.search(r"[.!?:]", line.text):
                return place
            continue
        # Its first line may be full of names, but it runs on into a sentence.
        run = [line]
        for other in following:
            if (
                other.is_as_large(line)
                and other.top - run[-1].top < 2.6 * line.size
                and run[-1].right > other.right - 4 * line.size
            ):
                run.append(other)
            else:
                break
        is_text = 2 * sum(other.is_prose for other in run) > len(run) or (line.is_prose and len(run) > 1)
        is_close = len(run) < 3 or run[1].top - line.top < 1.4 * (run[2].top - run[1].top)
        is_title = line.bold and place + 1 < len(lines) and not all(other.bold for other in following) and line.centred
        if (
            len(line.words) > 3
            and not line.in_capitals
            and is_text
            and is_close
            and not is_title
            and (len(run) > 2 or _SENTENCE_END.search(run[-1].text))
        ):
            return place
    return None


def _running_text(front: Front, page: Page, lines: list[Printed]) -> list[Printed]:
    """The lines up to the abstract's end, which may be in the next column or on the next page."""
    kept = lines[:1]
    for _ in range(3):
        stopped = _extend(kept, lines[1:] if lines[0] is kept[-1] else lines)
        last = kept[-1]
        is_finished = bool(_SENTENCE_END.search(last.text))
        if stopped and (is_finished or (_is_closing(stopped) and not _is_at_the_foot(stopped))):
            break
        further = _next_column(page, last) if not is_finished else []
        if not further and (following := front.after(page)):
            page = following
            further = [line for line in page.lines if (line.is_prose and line.is_as_large(last)) or not line.in_margin]
            further = [line for line in further if any(map(str.isalpha, line.text)) and len(line.text) > 4]
            # After a whole sentence, only keywords to come show that the abstract goes on.
            closing = next(filter(_is_closing, further), None)
            if is_finished and not (closing and _keywords_start(closing) is not None):
                break
        if not (further and further[0].is_as_large(last) and (further[0].is_prose or not is_finished)) or _is_closing(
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
        if _is_closing(line) or (is_finished and not is_part and _is_a_heading(line, last)):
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


def _is_closing(line: Printed) -> bool:
    if _keywords_start(line) is not None or _text_starts(line) is not None:
        return True
    is_section = (cues.INTRODUCTION.match(line.plain) or cues.FRONT_SECTION.match(line.plain)) and not line.text[
        0
    ].islower()
    is_note = (cues.AFTER_ABSTRACT.match(line.plain) and not line.plain.startswith("http")) or _FOOTNOTE.match(
        line.plain
    )
    return bool(is_section or is_note)


def _is_at_the_foot(line: Printed) -> bool:
    return bool(_FOOTNOTE.match(line.plain) or cues.AFTER_ABSTRACT.match(line.plain))


def _is_a_heading(line: Printed, last: Printed) -> bool:
    if line.style == "heading" or (line.in_capitals and len(line.text) > 5 and not _SENTENCE_END.search(line.text)):
        return True
    is_short = len(line.words) < 9 and not _SENTENCE_END.search(line.text)
    is_bold = line.bold and not last.bold and not re.search(r"[:.] \S", line.text[3:])
    return (
        is_bold
        or (is_short and bool(_SECTION.match(line.text)))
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
    for place in range(1, len(lines)):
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
    """Some journals print no heading: the abstract is what stands between the authors and the keywords or first section."""
    later = [
        line for line in page.lines if line.top > title.top and (line.style == "abstract" or line not in page.head)
    ]
    if not later or not later[0].is_prose:
        return []
    kept = later[:1]
    stopped = _extend(kept, list(page.down_from(later[0])))
    is_closed = stopped and (
        _keywords_start(stopped) is not None
        or _begins_the_text(stopped)
        or stopped.plain.startswith(("ccs", "pacs", "doi"))
    )
    if not (is_closed or later[0].style == "abstract") or sum(len(line.words) for line in kept) > 450:
        return []
    return [Abstract(text, page, later[0]) for text in _in_each_language(front, [line.text for line in kept])]


def _keywords(front: Front, page: Page, label: Printed, start: int) -> list[str]:
    texts = [label.text[start:]] if label.text[start:].strip() else []
    last = label
    if (
        not texts
        and (beside := page.beside(label))
        and beside.left - label.right < 8 * label.size
        and re.search("[,;]", beside.text)
        and not page.under(label)
    ):
        texts, last = [beside.text], beside
    for line in islice(page.down_from(last), 12):
        is_near = line.top - last.top < (2.45 if texts else 3) * line.size and (line.is_as_large(last) or not texts)
        if (
            not is_near
            or _is_closing(line)
            or (texts and (texts[-1].endswith(".") or _starts_afresh(line, last, texts)))
        ):
            break
        texts.append(line.text)
        last = line
    is_one_a_line = len(texts) > 1 and not re.search("[,;·•]", "".join(texts))
    listed = ";".join(texts) if is_one_a_line else front.joined(texts)
    separator = next(
        (
            mark
            for mark in (r"[;·•|]", r",(?![^(]*\))", r" [-–—/] ")
            if len(re.findall(mark, listed)) > (mark[0] == "[" and "," in listed)
        ),
        r"[;,]|\. ",
    )
    keywords = [keyword for part in re.split(separator, listed) if (keyword := part.strip(" .,;:*\t"))]
    if any(len(keyword.split()) > 10 for keyword in keywords) or not any(
        len(keyword) > 1 and not re.fullmatch(r"[ivx\d]+", keyword) for keyword in keywords
    ):
        return []
    return list(dict.fromkeys(keywords))[:_MOST_KEYWORDS]


def _starts_afresh(line: Printed, last: Printed, texts: list[str]) -> bool:
    if (
        line.bold > last.bold
        or _SECTION.match(line.text)
        or (line.in_capitals and not last.in_capitals and len(line.words) > 2)
    ):
        return True
    if texts[-1].endswith((",", ";", "-")):
        return False
    is_listed_across = bool(re.search("[,;·•]", "".join(texts)))
    # A line that had room for the next word was the last.
    had_room = line.is_paragraph or last.right + len(line.words[0]) * line.size * 0.6 < line.right
    return (is_listed_across and had_room) or (not is_listed_across and len(line.words) > 6)
