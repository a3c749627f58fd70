"""Finding the year, the DOI, the ISBN and what kind of work it is."""

import datetime
import math
import re
from collections.abc import Iterator, Sequence

from library.formats.describing import cues
from library.formats.describing.pages import Page, Printed
from library.formats.describing.titles import is_date_line

_YEAR = re.compile(r"(?<![\w:])(?<!\d{4}-)(?<!\d{4}/)((?:1[89]|20)\d\d)(?![\da-z]|-\d{3}[\dx]\b)")
_PUBLISHED = re.compile(
    r"\b(?:(?:first )?published(?: online| in| on)?|publication date|date of publication"
    r"|(?:yayi[mn](?:lanma)?|basim) (?:tarihi|yili)|ngay (?:dang(?: bai)?|xuat ban)|nam xuat ban)(?: ?/ ?\w+)?\W"
)
_COPYRIGHT = re.compile(r"©|\bcopyright\b|\(c\) ?(?=\d{4})")
_ACCEPTED = re.compile(
    r"\b(?:accepted|kabul(?: tarihi)?|(?:ngay )?(?:chap nhan|duyet)(?: dang)?(?: bai)?|available online)\b"
)
_DEFENDED = re.compile(r"\b(?:(?:savunma|teslim|sunus) tarihi|date of (?:submission|defen[cs]e)|date|tarih)\W")
_RECEIVED = re.compile(
    r"\b(?:received|submitted|revised|gelis|basvuru|ngay nhan|downloaded|accessed|retrieved|indirme)\b"
)
_CITED_AS = re.compile(r"\b(?:to cite|cite (?:this|as)|citation|atif|trich dan)\b")
_NOTE = re.compile(r"(?:in )?proceedings of|appearing in|ngay (?:chap|duyet)|kabul tarihi|available online")
_MONTH = re.compile(rf"\b(?:{cues.MONTH}|thang \d+)\W+(?=\d{{4}}\W*$)")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]+")
_ISBN = re.compile(r"\be?-?isbn\b[^\d]{0,20}?(?:1[03]\W+)?((?:97[89][- ]?)?(?:\d[- ]?){9}[\dx])\b")
_ARTICLE = re.compile(r"(?:research|original|review) article|(?:arastirma|derleme) makalesi")


def thesis_kind(page: Page) -> str:
    """From the lines that say what the work is. An article's footnote may name the thesis that it is made from."""
    lines = [line for line in page.head if not line.plain.startswith("*")]
    if not page.is_cover and not any(cues.BODY.match(line.plain) for line in lines[:3]):
        lines = [line for line in lines if line.is_paragraph and cues.KIND.match(line.plain)]
    said = "\n".join(line.plain.strip("(-) ") for line in lines)
    for kind, pattern in cues.THESES.items():
        if re.search(pattern, said, re.MULTILINE) or re.search(pattern, said.replace("\n", " ")):
            return kind
    return ""


def other_kind(page: Page, title: Sequence[Printed], has_abstract: bool) -> str:
    around = [line.plain for line in _imprint_lines(page, title)]
    if has_abstract or not page.is_cover:
        if any(map(cues.CONFERENCE.search, around)) and not any(
            re.search("journal|dergisi|tap chi", line) for line in around
        ):
            return "conference paper" if has_abstract else ""
        if any(cues.JOURNAL.search(line) or _ARTICLE.search(line) for line in around):
            return "article"
    return "report" if title and page.is_cover and any(cues.REPORT.search(line.plain) for line in page.head) else ""


def year_on_cover(page: Page, title: Sequence[Printed]) -> str:
    lines = [line for line in page.head if line not in title]
    dated = [match["year"] for line in lines if is_date_line(line) and (match := cues.DATE_LINE.match(line.plain))]
    return (
        next(filter(_can_be, reversed(dated)), "")
        or next(_years_after(_DEFENDED, lines), "")
        or year_in_imprint(page, title)
        or next(_years_after(_MONTH, lines[::-1], reach=6), "")
    )


def year_in_imprint(page: Page, title: Sequence[Printed]) -> str:
    """The issue's year outranks the day of publication online, and that the copyright and the acceptance."""
    lines = _imprint_lines(page, title)
    undated = [line for line in lines if not (_RECEIVED.search(line.plain) or _ACCEPTED.search(line.plain))]
    of_issue = [line for line in undated if cues.JOURNAL.search(line.plain) or cues.CONFERENCE.search(line.plain)]
    # "Proceedings of the 30th Conference, / Toronto, 2004" has its year in the next line.
    under = [(line, page.under(line)) for line in of_issue]
    run_on = [
        one
        for line, one in under
        if one and one.top - line.top < 2 * line.size and len(one.words) < 12 and one not in title
    ]
    run_on = [line for line in run_on if not (_RECEIVED.search(line.plain) or _ACCEPTED.search(line.plain))]
    running = [
        line
        for line in undated
        if line.in_margin and re.search(r"\(\d{4}\)|\d+ ?[-–] ?\d+|arxiv", line.plain) and not line.is_prose
    ]
    over = (line for line in undated if title and line.top < title[0].top)
    masthead = [line for line in over if re.search(r"\d\W.*\d{4}|\d{4}\W+\d", line.plain)]
    years = (
        *(year for line in of_issue for year in _years(line.plain)),
        *_years_after(_PUBLISHED, lines),
        *(year for line in run_on for year in _years(line.plain)),
        *_years_after(_COPYRIGHT, lines),
        *_years_after(_CITED_AS, lines, reach=200),
        *(year for line in running for year in _years(line.plain)),
        *(year for line in page.head if line not in title and is_date_line(line) for year in _years(line.plain)),
        *(year for line in masthead for year in _years(line.plain)),
        *_years_after(_ACCEPTED, lines),
    )
    return years[0] if years else ""


def year_in_running_head(page: Page) -> str:
    heads = (line.plain for line in page.lines if line.in_margin and cues.JOURNAL.search(line.plain))
    return next(
        (year for head in heads if not re.match(r"[*\d]+\W", head) or len(head) < 70 for year in _years(head)), ""
    )


def doi_on(page: Page, title: Sequence[Printed]) -> str:
    for line in _imprint_lines(page, title):
        if match := _DOI.search(re.sub(r"(?<=[./]) (?=\d)", "", line.text) if line.scanned else line.text):
            doi, under = match[0], page.under(line)
            is_cut = doi.endswith(("/", "-", ".", "_")) and match.end() == len(line.text)
            if (
                is_cut
                and under
                and re.fullmatch(r"\S*\d\S*", under.text)
                and under.top - line.top < 2 * line.size
                and len(under.text) > 3
            ):
                doi += under.text
            doi = doi.rstrip(".,;]")
            return doi[:-1] if doi.count(")") > doi.count("(") and doi.endswith(")") else doi
    return ""


def isbns_on(page: Page) -> list[str]:
    found = (re.sub("[- ]", "", match[1]).upper() for line in page.lines for match in _ISBN.finditer(line.plain))
    return list(dict.fromkeys(filter(_has_right_check_digit, found)))


def _has_right_check_digit(isbn: str) -> bool:
    digits = [10 if digit == "X" else int(digit) for digit in isbn]
    if len(digits) == 10:
        return sum(digit * (10 - place) for place, digit in enumerate(digits)) % 11 == 0
    return len(digits) == 13 and sum(digit * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10 == 0


def _imprint_lines(page: Page, title: Sequence[Printed]) -> list[Printed]:
    """The lines that speak of the work itself. Running text and references give other works' years and DOIs."""
    sizes = sorted(line.size for line in page.lines if line.is_prose)
    text_size = sizes[len(sizes) // 2] if sizes else 0
    references = next((line.top for line in page.lines if cues.REFERENCES.match(line.plain)), math.inf)
    # References above the title end the article before.
    start, end = (title[0].top, math.inf) if title and references < title[0].top else (0, references)

    def is_about_it(line: Printed) -> bool:
        if line in title or re.match(r"\[\d+\]|\d{1,2}\. [^\W\d]+,? [A-Z]", line.text):
            return False
        is_small = line.size < text_size
        if line.in_margin and (is_small or not line.is_prose or cues.ADDRESS.search(line.plain)):
            return True
        if not start <= line.top < end and line is not page.lines[0]:
            return False
        if line.plain.startswith("http"):
            return line in page.head or (is_small and len(line.words) == 1)
        is_labelled = _NOTE.match(line.plain) or cues.AFTER_ABSTRACT.match(line.plain) or _PUBLISHED.match(line.plain)
        return line in page.head or bool(is_labelled and not line.text[0].islower()) or line.plain.startswith("doi:")

    return list(filter(is_about_it, page.lines))


def _years_after(cue: re.Pattern[str], lines: Sequence[Printed], reach: int = 40) -> Iterator[str]:
    for line in lines:
        if match := cue.search(line.plain):
            yield from _years(line.plain[match.end() : match.end() + reach])[:1]


def _years(plain: str) -> list[str]:
    without_numbers = re.sub(
        r"\S*(?:https?:|\b10\.\d{4})\S*|issn\W*\d{4}\W*\d{3}[\dx]|\b(?:pp?|ss?|tr|pages)\W+\d+ ?- ?\d+", " ", plain
    )
    return list(filter(_can_be, _YEAR.findall(without_numbers.replace(":", " "))))


def _can_be(year: str) -> bool:
    return int(year) <= datetime.date.today().year + 1
