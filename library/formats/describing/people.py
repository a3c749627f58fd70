"""Finding the authors, and the advisers, editors, translators and university."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from library.formats.describing import cues
from library.formats.describing.names import has_rank, is_surely_a_name, is_unlike_words, names_in
from library.formats.describing.pages import Page, Printed, is_heading
from library.formats.describing.titles import Block, is_between_bodies, is_date_line, key
from library.formats.record import ADVISER

AUTHOR = "author"
_STUDENT_NUMBER = re.compile(r"[\W\d]*\w{0,3}\d{4}\W*")
_EARLIER_DEGREE = re.compile(r"[bm]\.? ?(?:sc?|a|eng)\b.*\d{4}")  # the author's, under their name
_ROLES = {
    AUTHOR: cues.AUTHOR_LABEL,
    ADVISER: cues.ADVISER_LABEL,
    "editor": cues.EDITOR_LABEL,
    "translator": cues.TRANSLATOR_LABEL,
    "": cues.OTHERS_LABEL,
}
_RUN_IN = {
    AUTHOR: cues.RUN_IN_AUTHOR,
    ADVISER: re.compile(
        r"(?:(?:supervised|advised) by|under the (?:supervision|guidance) of|(?:tez )?danismani?,?|supervisor) +"
    ),
    "editor": re.compile("edited by +"),
    "translator": re.compile("translated by +"),
}
_ROLE_AFTER = {
    ADVISER: re.compile(r"[(,] *(?:tez |thesis |co-?)?(?:danismani?|supervisor|advis[eo]r)\)?\W*$"),
    "editor": re.compile(r"\((?:eds?\.?|editors?|chu bien)\)\W*$"),
}


class Credits:
    """The people whom a page names with their roles, as in "Danışman: Prof. Dr. Ayşe Kaya"."""

    def __init__(self, page: Page, lines: Sequence[Printed], title: Sequence[Printed] = ()) -> None:
        self.page = page
        self.named: dict[str, list[str]] = {}
        self.taken, self.has_title = set(title), bool(title)
        for line in lines:
            if line not in self.taken:
                self._read(line)

    def _read(self, line: Printed) -> None:
        # A word processor's line may hold two labels, with a tab between them.
        for cell in re.split(r"\t+(?=[^\t:]+:)", line.text):
            if (labelled := _role(cues.plain(cell))) is not None:
                role, start = labelled
                self.taken.add(line)
                self._add(role, names_in(cell[start:], whole=False))
                if "," not in cell[:start]:  # as in "Danışman, Tarih Anabilim Dalı", under the name
                    self._read_on(role, line)
                if role == ADVISER and not self.named[role]:
                    self._read_back(line)
        for role, ending in _ROLE_AFTER.items():
            if line not in self.taken and (match := ending.search(line.plain)):
                self.taken.add(line)
                self._add(role, names_in(line.text[: match.start()]))

    def _read_on(self, role: str, label: Printed) -> None:
        last = label
        beside = self.page.beside(label)
        if beside and _role(beside.plain) is None and (names := names_in(beside.text, whole=False)):
            self.taken.add(last := beside)
            if rest := self._rest_of_name(beside):
                self.taken.add(last := rest)
                names = names_in(f"{beside.text} {rest.text}") or names
            self._add(role, names)
        for line in islice(self.page.down_from(last), 12):
            has_some = bool(self.named[role])
            if line in self.taken or _role(line.plain) or line.top - last.top > (3.2 if has_some else 5) * line.size:
                break
            names = names_in(line.text, whole=False)
            if is_date_line(line) or not (names or _STUDENT_NUMBER.fullmatch(line.plain)):
                break
            is_promised = role == ADVISER and re.search(r"ors\b|lar", label.plain) and len(self.named[role]) == 1
            if names and has_some and not (is_promised or _is_of_one_list(role, last, line)):
                break
            last = line
            # A table's cells come row by row, so the student's name may come between this label and the adviser's.
            under = self.page.under(line)
            if not (role == ADVISER and line.is_paragraph and under and has_rank(under.text) > has_rank(line.text)):
                self.taken.add(line)
                self._add(role, names)

    def _rest_of_name(self, line: Printed) -> Printed | None:
        """A narrow cell may push a name's last word into the next line, which then has no label beside it."""
        under = self.page.under(line)
        if not under or line.is_paragraph or under.top - line.top > 2 * line.size or not under.text.isalpha():
            return None
        is_labelled = any(other.is_level(under) and other is not under for other in self.page.lines)
        return None if is_labelled or re.fullmatch(cues.PLACE, under.plain) else under

    def _read_back(self, label: Printed) -> None:
        """The role may be printed under the name."""
        over = self.page.over(label)
        if over and over not in self.taken and has_rank(over.text) and label.top - over.top < 2.5 * label.size:
            self.taken.add(over)
            self._add(ADVISER, names_in(over.text))

    def note_unlabelled_adviser(self) -> None:
        """On a thesis's cover that has no such label, the one professor is the adviser."""
        ranked = [line for line in self.page.head if line not in self.taken and cues.SENIOR.search(line.plain)]
        if len(ranked) == 1 and has_rank(ranked[0].text) and not self.named.keys() & {""}:
            self.named[ADVISER] = self.named.get(ADVISER) or names_in(ranked[0].text)

    def _add(self, role: str, names: list[str]) -> None:
        self.named[role] = distinct([*self.named.get(role, []), *names])


def _is_of_one_list(role: str, last: Printed, line: Printed) -> bool:
    """An adviser has a rank and a student has none, so a change shows where one's names end and the other's begin."""
    was_ranked, is_ranked = bool(cues.SENIOR.search(last.plain)) or has_rank(last.text), has_rank(line.text)
    if role == ADVISER:
        return is_ranked >= was_ranked
    return role != AUTHOR or (is_ranked <= was_ranked and line.is_as_large(last))


def _role(plain: str) -> tuple[str, int] | None:
    """The role that a line's label gives, and where the label ends."""
    for patterns in (_ROLES, _RUN_IN):
        for role, label in patterns.items():
            if match := label.match(plain):
                return role, match.end()
    return None


def distinct(names: Sequence[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(key(name), name)
    return list(first.values())


def authors_on(credits: Credits, title: Block | None, is_thesis: bool) -> list[str]:
    """`title` is None on a further title page."""
    page = credits.page
    if named := credits.named.get(AUTHOR):
        return named
    if is_thesis:
        return _student(page, credits.taken, title)
    if title is None:
        return _byline([line for line in page.head if line not in credits.taken], page, sure=True)
    over = [line for line in page.head if line.top < title.lines[0].top and line not in credits.taken]
    return (
        authors_under(title, credits)
        or _byline(over[-3:], page, sure=True)
        or _alone(_under(title, credits), title)
        or _alone(over[-1:], title)
    )


def authors_under(title: Block, credits: Credits) -> list[str]:
    return _byline(_under(title, credits), title.page)


def _under(title: Block, credits: Credits) -> list[Printed]:
    """The lines from the title to the abstract or the text."""
    page = title.page
    under = (line for line in page.lines if line.top > title.lines[-1].top and line not in credits.taken)
    if title.lines[0] in page.head:
        return list(takewhile(page.head.__contains__, under))
    return list(islice(takewhile(lambda line: not is_heading(line), under), 12))


def _alone(lines: Sequence[Printed], title: Block) -> list[str]:
    """On a book's cover, next to the title, nothing but its words tells a name from a subtitle."""
    found: list[str] = []
    for last, line in zip([*lines[:1], *lines], lines if title.page.is_cover else (), strict=False):
        is_next = line.top - last.top < 2 * line.size and line.is_as_large(last) and line.bold == last.bold
        names = names_in(line.text)
        if not (is_next and names and all(is_unlike_words(name, title.front.text) for name in names)):
            break
        found += names
    return found


def _student(page: Page, taken: set[Printed], title: Block | None) -> list[str]:
    """A thesis's author stands alone, above or under the title, and has no professor's rank."""
    lines = [
        line
        for line in page.head
        if line not in taken and names_in(line.text) and not is_date_line(line) and not cues.BODY.match(line.plain)
        if not (has_rank(line.text) and cues.SENIOR.search(line.plain)) and not is_between_bodies(page, line, line)
    ]
    sure = [line for line in lines if is_surely_a_name(names_in(line.text)[0])]
    if title and not sure:  # the line after "Master of Science in" is a subject
        sure = [line for line in lines if not ((over := page.over(line)) and over.plain.endswith((" in", " of")))]
    if not sure:
        return []
    first = next((line for line in sure if not has_rank(line.text)), sure[0])
    together = [first]
    for line in lines:
        is_next = 0 <= line.top - together[-1].top < 3.2 * line.size and line not in together
        is_alike = (line.is_as_large(together[-1]) or line in sure) and line.bold == first.bold
        if is_next and is_alike and has_rank(line.text) == has_rank(first.text):
            together.append(line)
    return distinct([name for line in together for name in names_in(line.text)])


def _byline(lines: Sequence[Printed], page: Page, *, sure: bool = False) -> list[str]:
    """The first line of names shows how names are set, which tells the others from their affiliations."""
    found: list[str] = []
    first: Printed | None = None
    used: set[Printed] = set()
    for place, line in enumerate(lines):
        if line in used or is_date_line(line) or re.match(r"[*\d]+ ?[a-z]", line.plain) or cues.BODY.match(line.plain):
            continue
        if first and not (line.is_as_large(first) and line.bold == first.bold):
            continue
        wrapped = list(_wrapped(line, page))
        while not (names := names_in(_unwrapped(wrapped), whole=len(wrapped) > 1)) and len(wrapped) > 1:
            wrapped.pop()
        if not names or (
            re.search(r"\d{4}", re.sub(r"\S+@\S+|(?:\d{4}-){3}\w{4}", "", line.text)) and not is_surely_a_name(names[0])
        ):
            continue
        is_sure = (
            any(map(is_surely_a_name, names)) or "*" in line.plain or has_rank(line.text) or line.style == "author"
        )
        if not (is_sure or (not sure and _is_placed_as_a_name(line, lines[place + 1 :], first, page, used))):
            continue
        first = first or line
        used.update(wrapped)
        found += names
    return distinct(found)


def _is_placed_as_a_name(
    line: Printed, later: Sequence[Printed], first: Printed | None, page: Page, used: set[Printed]
) -> bool:
    if not names_in(line.text):
        return False
    if first is None:
        has_affiliation = any(cues.UNIVERSITY.search(other.plain) or "@" in other.plain for other in later[:8])
        return (
            has_affiliation
            or len(names_in(line.text)) > 2
            or any(cues.ABSTRACT.match(other.plain) for other in page.lines[len(page.head) :][:1])
        )
    if any(line.is_level(other) for other in used):
        return True
    over, under = page.over(line), page.under(line)
    # Where affiliations are set as names are, "Bell Labs" or "Santa Clara" has only its place to tell it by.
    is_set_apart = any(
        not (other.is_as_large(first) and other.bold == first.bold)
        for other in (over, under)
        if other and other in page.head and other.top > first.top
    )
    starts_a_group = bool(
        over and ("@" in over.plain or (line.top - over.top > 1.9 * line.size and not line.is_paragraph))
    )
    return is_set_apart or starts_a_group or len(names_in(line.text)) > 1


def _wrapped(line: Printed, page: Page) -> Iterator[Printed]:
    """A list of names, with the lines that it runs on into."""
    yield line
    last = line
    while re.search(r",|\band$|\bve$|\bva$", last.plain) and (under := page.under(last)):
        if not under.is_as_large(line) or under.bold != line.bold or under.top - last.top > 2 * line.size:
            break
        yield (last := under)


def _unwrapped(lines: Sequence[Printed]) -> str:
    """A name may be broken between two lines, and then one of its halves is a single word."""
    text = lines[0].text
    for line in lines[1:]:
        end, start = re.split(r"[,;]| and ", text)[-1], re.split(r"[,;]| and ", line.text)[0]
        is_broken = (not (names_in(end) and names_in(start)) and text[-1].isalpha()) or text.endswith(".")
        text += ("" if text.endswith("-") else " " if is_broken else ", ") + line.text
    return text


def university_on(page: Page, title: Sequence[Printed]) -> str:
    """Where a Vietnamese university has member universities, the member grants the degree."""
    named = []
    for line in page.head:
        if line not in title and not _EARLIER_DEGREE.match(line.plain):
            for cell in line.text.split("\t"):
                cell = re.sub(r"(?i)^(?:t\.? ?c\.?|at|of|to)\s+", "", cell.strip())
                plain = cues.plain(cell)
                if cues.UNIVERSITY.search(plain) and cues.BODY.match(plain) and not cues.AUTHOR_LABEL.match(plain):
                    named.append(_up_to_the_university(cell, plain))
    return next((name for name in named if cues.plain(name).startswith("truong")), named[0] if named else "")


def _up_to_the_university(text: str, plain: str) -> str:
    if match := re.match(r".*?(?:universitesi|teknoloji enstitusu)", plain):
        return text[: match.end()]
    parts = text.split(",")
    place = next(place for place, part in enumerate([*parts, "university"]) if cues.UNIVERSITY.search(cues.plain(part)))
    return (text if place in (0, len(parts)) else ",".join(parts[place:])).strip(" ,.")
