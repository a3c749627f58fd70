"""Putting together what the first pages say, each value with its page."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from library.formats.describing import abstracts, cues, imprint, keywords, people, titles
from library.formats.describing.layout import Line
from library.formats.describing.pages import Front, Page, Printed
from library.formats.record import ADVISER, INSTITUTION, Contributor, InLanguage

_FURTHER_PAGES = 3  # after the cover: the inner title page, the copyright page and the page of approval


class Description:
    """Values under the names of a record's fields, and the page on which each is printed."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.pages: dict[str, int] = {}
        self.title_is_sure = False

    def offer(self, name: str, value: Any, page: int) -> None:
        """The first value that is not empty stays."""
        if value and name not in self.values:
            self.values[name], self.pages[name] = value, page


def describe(lines: Iterable[Line], text: str, stated_titles: Sequence[str] = ()) -> Description:
    """`text` is the whole document's, and `stated_titles` are those in its file's properties."""
    front, found = Front(lines, text), Description()
    if not front.pages:
        return found
    title = titles.find_title(front, stated_titles)
    summaries = abstracts.find_abstracts(front, title.block.lines[0] if title else None)
    page = title.block.page if title else front.pages[0]
    following = front.pages[front.pages.index(page) + 1 :][:_FURTHER_PAGES]
    further = [other for other in following if other.number <= page.number + _FURTHER_PAGES]
    for cover in (page, *(further[:1] if page.is_cover else ())):
        found.offer("type", imprint.thesis_kind(cover), cover.number)
    is_thesis = "type" in found.values

    language = _language(front, title, summaries, is_thesis)
    others: list[titles.Block] = []
    if title:
        others = _other_titles(front, title, summaries, further if is_thesis else [])
        _offer_titles(found, title, others, language)
        found.title_is_sure = title.is_sure or is_thesis or bool(summaries)
    _offer_abstracts(found, front, title, summaries, language)
    printed_title = [line for block in ([title.block, *others] if title else []) for line in block.lines]
    if title and title.text != title.block.text:  # it has a subtitle
        printed_title += [line for line in page.head if line.top > printed_title[0].top and line.text in title.text]
    if title or is_thesis:
        credits = _credits(page, further, title, printed_title, is_thesis)
        # Under the title in its own language, names have their accents.
        own = next((block for block in others if block.text == found.values["title"] and block.page is page), None)
        if own and not is_thesis:
            found.offer("authors", people.authors_under(own, credits[0]), page.number)
        _offer_authors(found, credits, title, is_thesis)
        if is_thesis:
            credits[0].note_unlabelled_adviser()
        credits += [_credits_beside(summary) for summary in summaries if is_thesis]
        _offer_contributors(found, credits, printed_title, is_thesis)
    _offer_imprint(found, page, further, printed_title, bool(summaries))
    return found


def _language(
    front: Front, title: titles.Title | None, summaries: Sequence[abstracts.Abstract], is_thesis: bool
) -> str:
    """A thesis's cover is in its own language. An article may open with the title and abstract in another."""
    of_title = title.block.language if title else ""
    if is_thesis and of_title:
        return of_title
    if len(front.text) < 2 * sum(len(summary.text) for summary in summaries):  # there is little but its abstracts
        return of_title or summaries[0].language
    return front.language or of_title


def _other_titles(
    front: Front, title: titles.Title, summaries: Sequence[abstracts.Abstract], covers: Sequence[Page]
) -> list[titles.Block]:
    """A translation stands next to the title, next to its abstract's heading, or on a cover of its own."""
    own, page = title.block, title.block.page
    on_page = titles.blocks(front, page, page.head)
    neighbours = (page.under(own.lines[-1]), page.over(own.lines[0]))
    near = [
        block
        for block in on_page
        if block.lines[0] is neighbours[0] or (block.lines[-1] is neighbours[1] and block.size > front.text_size)
    ]
    if summaries and any(cues.TITLE_LABEL.match(line.plain) for line in page.lines):
        near += [block for block in titles.blocks(front, page) if block.labelled]
    for summary in (summary for summary in summaries if summary.language != own.language):
        candidates = titles.blocks(front, summary.page, summary.preamble)
        over = [line for line in summary.page.lines if line.top < summary.start.top][-14:]
        candidates += [
            block
            for block in reversed(titles.blocks(front, summary.page, over))
            if block.lines[0].bold or block.lines[0].in_capitals or block.size > 1.1 * front.text_size
        ]
        near += [block for block in candidates if block.language == summary.language]
    near += [
        block
        for cover in covers[:1]
        if imprint.thesis_kind(cover)
        for block in titles.blocks(front, cover)
        if block.lines[0].is_as_large(own.lines[0])
    ]
    return titles.translations(own, [block for block in near if not cues.JOURNAL.search(cues.plain(block.text))])


def _offer_titles(found: Description, title: titles.Title, others: list[titles.Block], language: str) -> None:
    printed = [(title.text, title.block.language, title.block.page.number)]
    printed += [(block.text, block.language, block.page.number) for block in others]
    if title.block.language != language:
        printed.sort(key=lambda one: one[1] != language)
    (text, _, page), *rest = printed
    found.offer("title", text, page)
    if rest:
        found.offer("other_titles", [InLanguage(language=code, text=text) for text, code, _ in rest], rest[0][2])


def _offer_abstracts(
    found: Description, front: Front, title: titles.Title | None, summaries: list[abstracts.Abstract], language: str
) -> None:
    fitting = [summary for summary in summaries if summary.language in (language, "") or not language]
    own = min(fitting, key=lambda summary: summary.language != language, default=None)
    if own:
        found.offer("abstract", own.text, own.page.number)
    if rest := [summary for summary in summaries if summary is not own]:
        translated = [InLanguage(language=summary.language, text=summary.text) for summary in rest]
        found.offer("other_abstracts", translated, rest[0].page.number)
    last_page = max((summary.page.number + 2 for summary in summaries), default=front.pages[0].number + 1)
    lists = keywords.find_keywords(front, title.block.lines[0] if title else None, last_page)
    for printed in sorted(lists, key=lambda one: one.language != language):
        found.offer("author_keywords", printed.words, printed.page)


def _credits(
    page: Page, further: Sequence[Page], title: titles.Title | None, printed_title: Sequence[Printed], is_thesis: bool
) -> list[people.Credits]:
    """Those of the title page, and of the pages after a cover that give the title again."""
    credits, whole = [people.Credits(page, page.head, printed_title)], titles.key(title.text) if title else ""
    for other in further if page.is_cover else ():
        repeated = [line for line in other.head if titles.key(line.text) in whole]
        if is_thesis or sum(len(line.text) for line in repeated) > len(whole) / 2:
            credits.append(people.Credits(other, other.head, repeated))
    return credits


def _credits_beside(summary: abstracts.Abstract) -> people.Credits:
    """A thesis names its adviser again, above or under its abstract."""
    labelled = [line for line in summary.page.lines if ":" in line.text and cues.ADVISER_LABEL.match(line.plain)]
    return people.Credits(summary.page, [*summary.preamble, *labelled])


def _offer_authors(
    found: Description, credits: Sequence[people.Credits], title: titles.Title | None, is_thesis: bool
) -> None:
    first, *others = credits
    found.offer("authors", people.authors_on(first, title.block if title else None, is_thesis), first.page.number)
    for other in others:
        if other.page.is_cover and other.has_title:
            found.offer("authors", people.authors_on(other, None, is_thesis), other.page.number)


def _offer_contributors(
    found: Description, credits: Sequence[people.Credits], title: Sequence[Printed], is_thesis: bool
) -> None:
    named = []
    for role in (ADVISER, "editor", "translator"):
        if one := next((one for one in credits if one.named.get(role)), None):
            named += [(Contributor(name=name, role=role), one.page.number) for name in one.named[role]]
    for one in credits if is_thesis else ():
        if university := people.university_on(one.page, title):
            named.append((Contributor(name=university, role=INSTITUTION), one.page.number))
            break
    if named:
        found.offer("contributors", [contributor for contributor, _ in named], named[0][1])


def _offer_imprint(
    found: Description, page: Page, further: Sequence[Page], title: Sequence[Printed], has_abstract: bool
) -> None:
    found.offer("type", imprint.other_kind(page, title, has_abstract), page.number)
    if page.is_cover or found.values.get("type") in cues.THESES:
        found.offer("date", imprint.year_on_cover(page, title), page.number)
    found.offer("date", imprint.year_in_imprint(page, title), page.number)
    if page.is_cover and further and len(further[0].lines) < 3:  # the cover's last lines have slipped onto it
        found.offer("date", imprint.year_on_cover(further[0], []), further[0].number)
    if has_abstract and further and not page.is_cover:
        found.offer("date", imprint.year_in_running_head(further[0]), further[0].number)
    doi = imprint.doi_on(page, title)
    found.offer("identifiers", [doi] if doi else [], page.number)
    if found.values.get("type") in ("article", "conference paper"):
        return  # an ISBN on its page is that of the whole volume
    for other in (page, *further) if page.is_cover else (page,):
        isbns = imprint.isbns_on(other)
        is_imprint = bool(isbns) or any(re.match("©|copyright", line.plain) for line in other.head)
        if other is not page and (is_imprint or imprint.thesis_kind(other)):
            found.offer("date", imprint.year_on_cover(other, []), other.number)
        if isbns:
            own_doi = doi or imprint.doi_on(other, title)
            found.values["identifiers"] = [*([own_doi] if own_doi else []), *isbns]
            found.pages.setdefault("identifiers", other.number)
            found.offer("type", "book" if page.is_cover else "", other.number)
            break
