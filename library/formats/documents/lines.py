"""Make text read as it was written: tidy its characters, and rejoin what a page's layout broke."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

_REPLACEMENTS = {
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ﬁ, ﬂ
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\xa0\u2007\u202f", " "),
    **dict.fromkeys("\u2010\u2011", "-"),
}
# What has no replacement above is invisible or cannot be stored, and is dropped.
_UNWANTED = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\xa0\xad\u2007\u200b\u2010\u2011\u2028\u2029\u202f\u2060"
    "\ud800-\udfff\ufb00-\ufb06\ufeff\ufffc\ufffe\uffff]"
)
_BREAK = "\ufffe"  # PDFium's mark for a hyphen that ends a line
_BROKEN_WORD = re.compile(rf"\b(\w++){_BREAK}(?=(\w+))")
_VIETNAMESE = re.compile("[ơưđ\u1ea0-\u1ef9]")
_LIST_ITEM = re.compile(r"[•▪◦●*\uf000-\uf0ff]|\(?\d{1,2}[.)]\s")
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*((page|sayfa|trang) )?\d{1,4}( ?(/|of) ?\d{1,4})?[-– ]*")


def tidy(text: str) -> str:
    """NFC, with plain line ends and spaces, no control characters, and at most one empty line in a row."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text)  # a terminal's colours
    text = _UNWANTED.sub(lambda match: _REPLACEMENTS.get(match[0], ""), text.replace("\r\n", "\n"))
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    return unicodedata.normalize("NFC", re.sub(r"\n\n\n+", "\n\n", text).strip())


def paragraphs(text: str) -> str:
    """For formats in which a line is a paragraph: one empty line between them, and single spaces."""
    return "\n\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def rejoin(pages: Sequence[str]) -> str:
    """Printed pages as running text: lines joined into paragraphs, and broken words made whole."""
    printed = [unicodedata.normalize("NFC", page).replace(_BREAK, "-\n").splitlines() for page in pages]
    lines: list[tuple[str, bool]] = []
    for page in _without_running_heads([[" ".join(line.split()) for line in page] for page in printed]):
        lengths = sorted(len(line) for line in page if line)
        full = 0.8 * lengths[len(lengths) * 3 // 4] if lengths else 0
        # An empty line after a line, as OCR gives, ends a paragraph as a short line does.
        lines += [(line, len(line) >= full and after != "") for line, after in pairwise([*page, None]) if line]
    parts = []
    for (line, is_full), (following, _) in pairwise([*lines, ("", False)]):
        parts.append(_joined(line, is_full, following))
    return _mend_words("".join(parts))


def _joined(line: str, is_full: bool, following: str) -> str:
    if line.endswith("\xad"):
        return line[:-1]
    if line.endswith(("-", "\u2010")) and line[-2:-1].isalnum() and following[:1].isalnum():
        return line[:-1] + _BREAK
    if following[:1].islower() or (is_full and not _LIST_ITEM.match(following)):
        return line + " "
    return line + "\n\n"


def _mend_words(text: str) -> str:
    """Drop the hyphen of "classifi-cation" and keep that of "long-term", going by the rest of the text."""
    if _BREAK not in text:
        return text
    whole = _BROKEN_WORD.sub(r"\1_", text).lower()
    words = set(re.findall(r"\w+", whole))
    compounds = set(re.findall(r"\b(?=(\w++-\w+))", whole))
    # Vietnamese is written in syllables, which are never broken.
    is_vietnamese = len(_VIETNAMESE.findall(whole)) > len(whole) / 25

    def mend(match: re.Match[str]) -> str:
        before, after = match.groups()
        left, right = before.lower(), after.lower()
        keep = left + right not in words and (
            is_vietnamese
            or f"{left}-{right}" in compounds
            or len(before) == 1
            or not (before[-1].isalpha() and after[0].isalpha())
            or before[-1].isupper() != after[0].isupper()
            or (min(len(left), len(right)) > 3 and left in words and right in words)
        )
        return before + "-" if keep else before

    return _BROKEN_WORD.sub(mend, text)


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """Drop page numbers, and the repeats of a line that heads or foots many pages."""
    filled = [[number for number, line in enumerate(page) if line] for page in pages]
    edges = [
        {number: _forms(page[number], index) for number in (*numbers[:2], *numbers[-2:]) if len(numbers) > 5}
        for index, (page, numbers) in enumerate(zip(pages, filled, strict=True))
    ]
    counts = Counter(form for edge in edges for form in set().union(*edge.values()))
    running = {form for form, count in counts.items() if count >= max(3, len(pages) / 3)}
    seen: set[str] = set()
    result = []
    for index, (page, numbers, edge) in enumerate(zip(pages, filled, edges, strict=True)):
        dropped = set()
        for number, forms in edge.items():
            # A lone number may be a year or a table's cell, unless it counts the pages.
            counts_pages = forms & running or str(index + 1) in re.findall(r"\d+", page[number])
            is_outermost = number in (numbers[0], numbers[-1])
            if forms & seen or (is_outermost and counts_pages and _PAGE_NUMBER.fullmatch(page[number])):
                dropped.add(number)
        seen.update(*(forms & running for forms in edge.values()))
        kept = [number for number in numbers if number not in dropped]
        result.append([page[n] for n in range(kept[0], kept[-1] + 1) if n not in dropped] if kept else [])
    return result


def _forms(line: str, page: int) -> set[str]:
    """What stays the same from page to page: the line itself, or the line with a number that counts pages."""
    numbers = islice(re.finditer(r"\b\d{1,4}\b", line), 8)
    return {line} | {f"{line[: n.start()]}\0{int(n[0]) - page}{line[n.end() :]}" for n in numbers}
