"""Finding the keywords that the authors printed."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from library.formats.describing.abstracts import SECTION, is_closing
from library.formats.describing.pages import Front, Page, Printed, keywords_start

_MOST_KEYWORDS = 25
_MOST_WORDS = 10  # in one; a longer "keyword" shows that the list ran on into the text
_LISTED = re.compile("[,;·•]")


class Keywords(NamedTuple):
    words: list[str]
    language: str
    page: int


def find_keywords(front: Front, title: Printed | None, last_page: int) -> Iterator[Keywords]:
    for page in front.pages:
        for line in page.lines if page.number <= last_page else ():
            is_anothers = title and (page.number, line.top) < (title.page, title.top)
            if not is_anothers and (start := keywords_start(line)) is not None:
                label = line.plain[:start]
                if words := _split(front, _lines(page, line, start)):
                    yield Keywords(
                        words, "tr" if "anahtar" in label else "vi" if "khoa" in label else "en", page.number
                    )


def _lines(page: Page, label: Printed, start: int) -> list[str]:
    texts, last = list(filter(None, [label.text[start:].strip()])), label
    beside, under = page.beside(label), page.under(label)
    is_under = under and under.top - label.top < 2 * label.size and not is_closing(under)
    if not texts and not is_under and beside and _LISTED.search(beside.text):
        texts, last = [beside.text], beside
    for line in islice(page.down_from(last), 12):
        if is_closing(line) or line.top - last.top > (2.45 if texts else 3.1) * line.size:
            break
        if texts and _starts_afresh(line, last, texts):
            break
        texts.append(line.text)
        last = line
    return texts


def _starts_afresh(line: Printed, last: Printed, texts: list[str]) -> bool:
    is_heading = line.bold > last.bold or (line.in_capitals > last.in_capitals and len(line.words) > 2)
    if texts[-1].endswith(".") or is_heading or SECTION.match(line.text) or not line.is_as_large(last):
        return True
    if texts[-1].endswith((",", ";", "-")):
        return False
    if not _LISTED.search("".join(texts)):  # one on each line
        return len(line.words) > 6
    # A line that had room for the next word was the last.
    return line.is_paragraph or last.right + 0.6 * line.size * len(line.words[0]) < line.right


def _split(front: Front, lines: list[str]) -> list[str]:
    listed = front.joined(lines) if _LISTED.search("".join(lines)) else ";".join(lines)
    # Between semicolons a comma belongs to its keyword, as in "Neoplasms, breast".
    if len(re.findall("[;·•|]", listed)) > ("," in listed):
        parts = re.split("[;·•|]", listed)
    else:
        parts = re.split(r"[;,](?![^(]*\))" if "," in listed else r" [-–—/] |\. |\t", listed)
    words = [word for part in parts if len(word := part.strip(" .,;:*\t")) > 1 and not word.isdigit()]
    return [] if any(len(word.split()) > _MOST_WORDS for word in words) else list(dict.fromkeys(words))[:_MOST_KEYWORDS]
