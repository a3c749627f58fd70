"""Finding the title: of the blocks of lines that are set alike, the one that stands out and is nothing else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from library.formats.describing import cues
from library.formats.describing.names import has_a_common_family, has_rank, is_surely_a_name, names_in
from library.formats.describing.pages import Front, Page, Printed, is_heading, keywords_start, language_of

_TITLE_PAGES = 4  # a picture, a repository's notice or an empty page may come first
_MOST_WORDS = 55
_LABELS = (
    *(cues.AUTHOR_LABEL, cues.ADVISER_LABEL, cues.OTHERS_LABEL, cues.EDITOR_LABEL, cues.TRANSLATOR_LABEL),
    cues.OTHER_LABEL,
)
# A line that ends so goes on in the next, whatever that looks like.
_UNFINISHED = re.compile(r"(?i)(?:\b(?:of|for|and|in|on|at|the|to|with|a|ve|ile|và|của|tại|cho|trong|ở|với)|[,:–-])$")
_COVER_SHEET = re.compile(r"downloaded|repository|terms (?:of use|and conditions)|indirilmistir|acik erisim")
_NUMBERED = re.compile(
    r"(?:\d{1,2}(?:\.\d+)*[.)]|\d\.\d|[ivx]{1,4}\.|(?:chapter|chuong|bolum|figure|table|tablo|sekil) \d)"
)


@dataclass
class Block:
    """Lines that are set alike and close together."""

    front: Front
    page: Page
    lines: list[Printed]
    labelled: bool = False  # as the title

    @cached_property
    def text(self) -> str:
        first = self.lines[0]
        label = cues.TITLE_LABEL.match(first.plain) or cues.ABSTRACT.match(first.plain)
        lines = [first.text[label.end() if label else 0 :], *(line.text for line in self.lines[1:])]
        text = self.front.joined(lines, times=2)  # a title is seldom hyphenated, and the text has this line too
        text = re.sub(r"(?:[ ,]*[*∗†‡§⋆¹²³⁴]|\(\*+\))+$", "", text).strip(" _")
        return text[1:-1].strip() if re.fullmatch(r'["“][^"“”]*["”]|\([^()]{20,}\)', text) else text

    @property
    def size(self) -> float:
        sizes = sorted(line.size for line in self.lines)
        return sizes[len(sizes) // 2]

    @cached_property
    def language(self) -> str:
        return language_of(self.text)

    def is_like_a_title(self) -> bool:
        text, first = self.text, self.lines[0]
        words, is_small = text.split(), self.size < 1.25 * self.front.text_size
        if not 0 < len(words) <= _MOST_WORDS or sum(map(str.isalpha, text)) < max(4, 0.55 * len("".join(words))):
            return False
        if first.scanned and sum(word.isalpha() and len(word) > 2 for word in words) < max(2, len(words) / 4):
            return False  # a logo or a stamp
        if is_small and (words[0].islower() or (first.is_prose and text.endswith((".", ",", ";", ":")))):
            return False
        # "19. yüzyılda …" is no section's heading.
        return not _NUMBERED.match(first.plain) or (len(words) > 4 and first in self.page.head)


@dataclass(frozen=True)
class Title:
    block: Block
    text: str
    is_sure: bool  # False for a line that only heads the page, which a title in the file's properties outranks


def find_title(front: Front, stated: Sequence[str]) -> Title | None:
    """`stated` are the titles in the file's properties, which count as a hint."""
    hints = {key(title) for title in stated}
    for page in front.pages[:_TITLE_PAGES]:
        if page.lines and is_heading(page.lines[0]) and not cues.ABSTRACT.match(page.lines[0].plain):
            continue
        found = blocks(front, page)
        candidates = [block for block in found if block.is_like_a_title() and _stands_out(block)]
        candidates = [block for block in candidates if not _is_labelled_translation(block, candidates)]
        if candidates:
            largest = max(block.size for block in candidates)
            best = max(candidates, key=lambda block: _score(block, largest, hints))
            over = next((block for block in candidates if block.lines[-1] is page.over(best.lines[0])), None)
            if over and _runs_on(over, best.lines[0]):
                best = over
            is_sure = best.labelled or best.size > 1.25 * front.text_size or _has_byline(best)
            return Title(best, _with_subtitle(best, found), is_sure or (page.is_cover and len(page.lines) > 3))
        is_notice = any(_COVER_SHEET.search(line.plain) for line in page.lines)
        if not is_notice and sum(len(line.words) for line in page.lines if line.is_prose) > 150:
            break  # the text has begun
    return None


def _is_labelled_translation(block: Block, others: Sequence[Block]) -> bool:
    """Some journals label the English title, in a box under the title and its authors."""
    return block.labelled and any(
        other.lines[0].top < block.lines[0].top
        and other.size > block.size
        and len(other.text) > len(block.text) / 2
        and len({other.language, block.language} - {""}) == 2
        and _has_byline(other)
        for other in others
    )


def translations(title: Block, found: Sequence[Block]) -> list[Block]:
    """Those of the blocks that could be the title in another language, the first in each."""
    others: dict[str, Block] = {}
    for block in found:
        differs = block.language and block.language != (title.language or ("en" if title.text.isascii() else ""))
        is_running_head = block.lines[0].in_margin and block.size < block.front.text_size
        is_as_long = 0.5 < len(block.text) / len(title.text) < 2
        if differs and is_as_long and block.is_like_a_title() and not (is_running_head or _is_citation(block)):
            others.setdefault(block.language, block)
    return list(others.values())


def key(text: str) -> str:
    """What two printings of the same words have in common."""
    return re.sub(r"[\W_]+", "", cues.plain(text))


def blocks(front: Front, page: Page, lines: Sequence[Printed] | None = None) -> list[Block]:
    """The page's blocks, without the lines that are known to be something else than a title."""
    found = []
    for run in _runs(page, page.lines if lines is None else lines):
        # Running text is left alone, but for a first line that may head it.
        is_text = (
            len(run) > 4 and 2 * sum(line.is_prose for line in run) > len(run) and run[0].size < 1.12 * front.text_size
        )
        for part in _parts(page, list(takewhile(lambda line: not line.is_prose, run)) if is_text else run):
            over = page.over(part[0])
            level = [line for line in page.lines if line.is_level(part[0]) and line.left < part[0].left]
            is_under_label = any(_is_bare(cues.TITLE_LABEL, line) for line in (over, *level[-1:]) if line)
            labelled = is_under_label or bool(cues.TITLE_LABEL.match(part[0].plain))
            found += [Block(front, page, lines, labelled) for lines in _by_language(part)]
    return found


def _is_bare(label: re.Pattern[str], line: Printed) -> bool:
    return bool(label.fullmatch(line.plain))


def _runs(page: Page, lines: Sequence[Printed]) -> list[list[Printed]]:
    runs: list[list[Printed]] = []
    for line in lines:
        run = next((run for run in reversed(runs[-6:]) if run[-1].overlaps(line)), None)
        if run and _goes_on(run, line, page):
            run.append(line)
        else:
            runs.append([line])
    return runs


def _goes_on(run: list[Printed], line: Printed, page: Page) -> bool:
    last = run[-1]
    pitch = line.top - last.top
    if not last.is_as_large(line) or last.style != line.style or pitch > 2.5 * max(last.size, line.size):
        return False
    is_in_brackets = last.text.rfind("(") > last.text.rfind(")")
    if (is_in_brackets or _UNFINISHED.search(last.text)) and last.bold == line.bold:
        return True
    if len(run) > 1 and pitch > 1.45 * (last.top - run[-2].top):
        return False
    is_aside = line.text.startswith("(") and not any(map(str.islower, line.text))
    # The Latin name of a species keeps its small letters in a title of capitals.
    has_capitals = all(re.search(r"\b[^\Wa-z\d]{4,}\b", one.text) for one in (last, line)) and not _is_byline(line)
    return (last.bold == line.bold or is_aside) and (last.in_capitals == line.in_capitals or is_aside or has_capitals)


def _parts(page: Page, run: list[Printed]) -> Iterator[list[Printed]]:
    """A run without its furniture. A title may itself name a university, a place or a year, in any of its lines."""
    part: list[Printed] = []
    for place, line in enumerate(run):
        following = run[place + 1] if place + 1 < len(run) else None
        if part and not _ends_a_title(part[-1], line, following):
            part.append(line)
            continue
        if part:
            yield part
        part = [] if _is_furniture(line) and not _opens_a_title(page, run, place) else [line]
    if part:
        yield part


def _is_furniture(line: Printed) -> bool:
    plain = line.plain
    if label := cues.TITLE_LABEL.match(plain) or cues.ABSTRACT.match(plain):
        return label.end() == len(plain) or (line.is_prose and not cues.TITLE_LABEL.match(plain))
    return bool(
        _is_never_in_a_title(line) or cues.BODY.match(plain) or is_date_line(line) or _is_byline(line)
        or re.fullmatch(rf"\W*{cues.PLACE}\W*", plain)
    )  # fmt: skip


def _is_never_in_a_title(line: Printed) -> bool:
    plain = line.plain
    return bool(
        is_heading(line)
        or cues.KIND.match(plain)
        or cues.ADDRESS.search(plain)
        or keywords_start(line) is not None
        or (cues.AFTER_ABSTRACT.match(plain) and (len(line.words) < 3 or re.search(r"[:\d]", plain)))
        or cues.TITLE_LABEL.match(plain)
        or any(label.match(plain) for label in _LABELS)
        or (cues.RUN_IN_AUTHOR.match(plain) and names_in(line.text[plain.index("by ") + 3 :]))
        or (has_rank(line.text) and names_in(line.text))
        or (cues.JOURNAL.search(plain) and re.search(r"\d", plain))
    )


def _ends_a_title(last: Printed, line: Printed, following: Printed | None) -> bool:
    if _is_never_in_a_title(line):
        return True
    if _UNFINISHED.search(last.text) or (following and not _is_furniture(following) and not _is_byline(line)):
        return False
    if cues.BODY.match(line.plain):  # a title may end with the university that it studies, but not with a department
        return line.plain.endswith(("dali", "enstitusu")) or (line.is_paragraph and not line.bold)
    if _is_byline(line):
        return not _reads_on(line, last)
    return is_date_line(line) and len(last.words) < 3 and line.text[0] != "("


def _reads_on(line: Printed, neighbour: Printed) -> bool:
    """Whether what looks like a name is a line of a title in capitals, as "LÂM ĐỒNG" or "DENİZ TİCARETİ" may be."""
    is_close = abs(line.top - neighbour.top) < 1.9 * line.size
    is_alike = line.text.isupper() and neighbour.in_capitals and not _is_byline(neighbour)
    return is_close and is_alike and not (has_a_common_family(line.text) or re.search(r"[\d*]", line.plain))


def _opens_a_title(page: Page, run: list[Printed], place: int) -> bool:
    """As "ANKARA ÜNİVERSİTESİ / ÖĞRENCİLERİNİN …" does, under the lines that name the university itself."""
    line = run[place]
    if place or len(run) < 2 or _is_never_in_a_title(line) or _is_furniture(run[1]):
        return False
    if _is_byline(line):
        return _reads_on(line, run[1])
    return any(other.top < line.top and cues.UNIVERSITY.search(other.plain) for other in page.lines) and bool(
        cues.UNIVERSITY.search(line.plain) and page.is_cover
    )


def _is_byline(line: Printed) -> bool:
    names = names_in(line.text)
    return bool(names) and 2 * sum(map(is_surely_a_name, names)) >= len(names)


def is_date_line(line: Printed) -> bool:
    match = cues.DATE_LINE.match(line.plain)
    if not match:
        return False
    rest = re.sub(
        rf"\b(?:{cues.PLACE}|{cues.MONTH}|nam|thang|ngay|hoc|donemi|yariyili)\b",
        "",
        f"{match['before']} {match['after']}",
    )
    words = re.findall("[a-z]+", rest)
    is_parted = bool(re.search(r"[,/-] *$", match["before"]) or re.search("[,-]", line.plain))
    return not words or (len(words) <= 2 and is_parted and not cues.NOT_OF_A_NAME.search(rest))


def _by_language(lines: list[Printed]) -> list[list[Printed]]:
    """A title and its translation are often set alike, one right under the other."""
    if len(lines) <= 8 and not all(line.text.isascii() for line in lines):
        splits = []
        for place in range(1, len(lines)):
            one, other = (" ".join(line.text for line in half) for half in (lines[:place], lines[place:]))
            languages = {language_of(one), language_of(other)}
            if len(languages - {""}) == 2 and 0.55 < len(one) / len(other) < 1.8 and not other[0].islower():
                seam = {language_of(lines[place - 1].text), language_of(lines[place].text)}
                if len(seam) == 2 and not _UNFINISHED.search(lines[place - 1].text):
                    splits.append((len(seam - {""}), -abs(len(one) - len(other)), place))
        if splits:
            place = max(splits)[2]
            return [lines[:place], lines[place:]]
    return [lines]


def _stands_out(block: Block) -> bool:
    first, page = block.lines[0], block.page
    if block.labelled or first.style == "title":
        return True
    is_near_top = first in page.head or _has_byline(block)
    if block.size > (1.2 if first.scanned else 1.12) * block.front.text_size:
        return is_near_top or block.size >= max(line.size for line in page.lines)
    is_set_off = first.bold or first.in_capitals or first.centred or first.style == "heading"
    has_company = any(cues.BODY.match(line.plain) or cues.KIND.match(line.plain) for line in page.head)
    if page.is_cover and has_company:
        return True
    is_first = not any(line.is_prose and not line.in_margin for line in page.lines[: page.lines.index(first)])
    return is_near_top and ((is_set_off and is_first and not first.in_margin) or _has_byline(block))


def _has_byline(block: Block) -> bool:
    """Whether authors are named right under it, or under its translation."""
    under = [line for line in block.page.lines if line.top > block.lines[-1].top][:5]
    return any(
        _is_byline(line) or cues.AUTHOR_LABEL.match(line.plain) or (names_in(line.text) and "*" in line.plain)
        for line in under
    ) and not (under and is_heading(under[0]))


def is_between_bodies(page: Page, first: Printed, last: Printed) -> bool:
    """Then these lines are part of an institution's name, which took more than one."""
    ends_as_one = last is not first and cues.BODY.match(last.plain)
    neighbours = ((first, page.over(first)), (last, last if ends_as_one else page.under(last)))
    return all(
        other and abs(other.top - line.top) < 2 * line.size and cues.BODY.match(other.plain)
        for line, other in neighbours
    )


def _is_citation(block: Block) -> bool:
    return bool(re.search(r"\((?:19|20)\d\d\)\.|\bet al\b", block.text))


def _score(block: Block, largest: float, hints: set[str]) -> float:
    first, page, plain = block.lines[0], block.page, cues.plain(block.text)
    words, own = len(block.text.split()), key(block.text)
    # A journal's name is often the largest thing on the page, and is given again with the volume.
    is_masthead = words < 12 and (
        cues.JOURNAL.search(plain)
        or (cues.CONFERENCE.search(plain) and re.search(r"\d|national|ulus|quoc|ky yeu|proceedings", plain))
        or any(
            own in key(line.text) and len(line.words) < words + 12 and len(re.findall(r"\d+", line.text)) > 1
            for line in page.lines
            if line not in block.lines and (line.in_margin or line in page.head) and words < 7
        )
    )
    return (
        6 * block.size / largest
        + 0.35 * min(words, 6)
        + 0.4 * first.bold
        + 0.3 * first.in_capitals
        + 5 * (block.labelled and (first in page.head or not page.is_cover))
        + 3 * (first.style == "title")
        + 2 * (own in hints and words > 2)
        + 1.2 * _has_byline(block)
        - 4 * bool(is_masthead)
        - 3 * _is_citation(block)
        - 3 * is_between_bodies(page, first, block.lines[-1])
        - 1.5 * (bool(names_in(block.text)) and words < 4)
        - 1.0 * (first not in page.head)
        - 0.6 * page.lines.index(first) / len(page.lines)
    )


def _runs_on(block: Block, line: Printed) -> bool:
    """A word or two in capitals, such as "KẾ HOẠCH", is the start of a title that goes on in small letters."""
    last = block.lines[-1]
    is_alike = last.bold and line.bold and line.is_as_large(last) and line.top - last.top < 2.3 * last.size
    return len(block.text.split()) < 3 and last.in_capitals and is_alike and not cues.JOURNAL.search(last.plain)


def _with_subtitle(title: Block, found: list[Block]) -> str:
    last = title.lines[-1]
    under = title.page.under(last)
    block = next((block for block in found if block.lines[0] is under), None)
    if (
        not (block and under and block.is_like_a_title() and not block.labelled)
        or under not in title.page.head
        or names_in(under.text, whole=False)
    ):
        return title.text
    goes_on = _runs_on(title, under)
    is_close = under.top - last.top < 2.3 * last.size and (goes_on or under.size > 1.1 * title.front.text_size)
    is_translation = block.language and title.language and block.language != title.language
    is_other = (
        cues.JOURNAL.search(under.plain) or cues.CONFERENCE.search(under.plain) or cues.UNIVERSITY.search(under.plain)
    )
    is_announced = title.text.endswith(":") or under.style == "subtitle"
    if is_translation or not (
        is_announced or (is_close and not is_other and (title.page.is_cover or goes_on or _has_byline(block)))
    ):
        return title.text
    is_one_phrase = _UNFINISHED.search(last.text) or block.text.startswith(("(", "-", "–")) or title.text.endswith("?")
    return f"{title.text}{' ' if is_one_phrase or under.is_as_large(last) else ': '}{block.text}"
