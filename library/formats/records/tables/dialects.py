"""The lists that other programs export, whose headings and cells have meanings of their own."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from library.formats.records.columns import FROM_ALL_COLUMNS, fields_for, fold, holds_topics
from library.formats.records.references import web_of_science
from library.formats.records.source import ReadOptions
from library.formats.records.tables import dspace_columns
from library.formats.records.values.fields import Entry
from library.formats.records.values.further_fields import type_for
from library.formats.records.values.languages import first_language
from library.formats.records.values.lists import split


@dataclass(frozen=True, slots=True)
class Dialect:
    # The field of each heading that it knows. None keeps a column as metadata.
    fields: Callable[[Sequence[str], ReadOptions], Mapping[str, str | None]]
    # Makes a record's entries of those of a row, whose values are still its cells.
    entries: Callable[[list[Entry]], list[Entry]]


@dataclass(frozen=True, slots=True)
class _Program:
    """`columns` gives a field's folded headings. A cell that `cells` does not name is read as in any list."""

    signs: tuple[frozenset[str], ...]  # it has all the headings of one of these
    columns: Mapping[str, str]
    cells: Mapping[str, Callable[[str], Any]] = field(default_factory=dict)
    source: str = ""  # of its ids
    # Columns of one field, of which only the first that is filled counts. The others are metadata.
    rivals: tuple[tuple[str, ...], ...] = ()

    def fields(self, headings: Sequence[str], options: ReadOptions) -> Mapping[str, str | None]:
        known = {
            name: None if own == "metadata" else own for own, names in self.columns.items() for name in names.split()
        }
        return {heading: known[fold(heading)] for heading in headings if fold(heading) in known}

    def entries(self, row: list[Entry]) -> list[Entry]:
        fields = {fold(heading): own for heading, _cell, own in row}
        beaten = set[str]()
        for rivals in self.rivals:
            first, *others = [name for name in rivals if name in fields] or [""]
            beaten.update(name for name in others if fields[name] == fields[first])
        entries: list[Entry] = []
        for heading, cell, own in row:
            if (name := fold(heading)) in beaten:
                own = "author_keywords" if own == "topics" else None
            entries.append((heading, self.cells[name](cell.strip()) if own and name in self.cells else cell, own))
            if own == "id" and self.source and name in self.columns["id"].split():
                entries.append(("id_source", self.source, "source"))
        return entries


def _by(separator: str) -> Callable[[str], list[str]]:
    return lambda cell: [part.strip() for part in cell.split(separator) if part.strip()]


def _language(cell: str) -> str:
    """These programs take any text as a language."""
    return first_language(re.split("[,;]", cell))


def _in_role(role: str) -> Callable[[str], Any]:
    return lambda cell: [{"name": name, "role": role} for name in _by(";")(cell)]


def _uris(cell: str) -> list[dict[str, str]]:
    return [{"uri": uri} for uri in re.findall(r"[^\s<>]+", cell)]


def _quoted_number(cell: str) -> list[str]:
    """Goodreads keeps a spreadsheet from rounding it: ="0306406152"."""
    return [cell.removeprefix("=").strip('"')]


def _shelves(cell: str) -> list[str]:
    return [shelf for shelf in _by(",")(cell) if shelf not in ("read", "to-read", "currently-reading")]


def _published(cell: str) -> str:
    """Calibre's "undefined" is the year 101."""
    return "" if cell.startswith(("0100", "0101")) else cell


def _comments(cell: str) -> str:
    if not re.search(r"</(p|div|span|b|i)>|<br", cell):
        return cell
    paragraphs = re.split(r"(?i)</(?:p|div|li|h\d)>|<br[^<>]*>", cell)
    texts = (html.unescape(re.sub("<[^<>]*>", "", one)) for one in paragraphs)
    return "\n\n".join(" ".join(text.split()) for text in texts if text.strip())


def _signs(*signs: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(sign.split()) for sign in signs)


_ZOTERO = _Program(
    _signs("itemtype abstractnote", "itemtype manualtags", "key itemtype publicationyear"),
    {
        "id": "key",
        "abstract": "abstractnote",
        "topics": "manualtags",
        "author_keywords": "automatictags",
        "date": "date publicationyear",
        "identifiers": "url",
        "type": "itemtype",
        "metadata": "type",
    },
    {
        "itemtype": type_for,
        "manualtags": _by(";"),
        "automatictags": _by(";"),
        "language": _language,
        "isbn": str.split,
        "issn": _by(","),
    },
    source="zotero",
    rivals=(("date", "publicationyear"),),
)
_GOODREADS = _Program(
    _signs("bookid title isbn13", "bookid title exclusiveshelf"),
    {
        "id": "bookid",
        "authors": "author additionalauthors",
        "identifiers": "isbn isbn13",
        "date": "yearpublished originalpublicationyear",
        "topics": "bookshelves",
    },
    {"isbn": _quoted_number, "isbn13": _quoted_number, "additionalauthors": _by(","), "bookshelves": _shelves},
    source="goodreads",
    rivals=(("yearpublished", "originalpublicationyear"),),
)
_CALIBRE = _Program(
    _signs(
        "title authorsort",
        "title titlesort",
        "title authors pubdate",
        "title authors tags uuid",
        "title authors tags comments",
    ),
    {"topics": "tags", "abstract": "comments", "date": "pubdate", "language": "languages"},
    {
        "authors": lambda cell: [name for names in split(cell, "authors") for name in _by(" & ")(str(names))],
        "tags": _by(","),
        "comments": _comments,
        "pubdate": _published,
        "languages": _language,
        "identifiers": lambda cell: [re.sub("^(isbn|doi):", "", one) for one in _by(",")(cell)],
    },
)
# Its text files have tags as their headings, and its workbooks words.
_WEB_OF_SCIENCE = _Program(
    _signs("pt ti", "au ti py", "articletitle utuniquewosid", "articletitle sourcetitle publicationtype"),
    {
        "id": "ut utuniquewosid",
        "title": "ti articletitle",
        "authors": "af au authorfullnames authors",
        "contributors": "be bookeditors",
        "abstract": "ab",
        "topics": "wc de woscategories authorkeywords",
        "date": "py publicationyear",
        "language": "la",
        "publisher": "pu",
        "identifiers": "di bn sn ei eissn",
        "type": "dt pt documenttype publicationtype",
        "metadata": "id publicationdate",  # ID is its Keywords Plus
    },
    {
        **dict.fromkeys(("wc", "de", "woscategories", "authorkeywords"), _by(";")),
        **dict.fromkeys(("be", "bookeditors"), _in_role("editor")),
        **dict.fromkeys(("pt", "publicationtype"), type_for),
        **dict.fromkeys(("la", "language"), _language),
    },
    source=web_of_science.SOURCE,
    rivals=(
        *(("af", "au"), ("authorfullnames", "authors"), ("wc", "de"), ("woscategories", "authorkeywords")),
        *(("dt", "pt"), ("documenttype", "publicationtype")),
    ),
)
_ANNIF = _Program(_signs("text subjecturis"), {"topics": "subjecturis"}, {"subjecturis": _uris})
_PROGRAMS = (_ZOTERO, _GOODREADS, _CALIBRE, _WEB_OF_SCIENCE, _ANNIF)
_DSPACE = Dialect(dspace_columns.fields, dspace_columns.entries)


def dialect_of(headings: Sequence[str]) -> Dialect | None:
    names = set(map(fold, headings))
    if "classmarkid" in names:  # an export may have another program's columns among its metadata
        return None
    if dspace_columns.matches(headings):
        return _DSPACE
    program = next((one for one in _PROGRAMS if any(sign <= names for sign in one.signs)), None)
    return Dialect(program.fields, program.entries) if program else None


def fields_in(headings: Sequence[str], options: ReadOptions) -> tuple[str | None, ...]:
    """As `fields_for`, with what a dialect knows. A mapped column, a scheme's, and any that was added come first."""
    usual = fields_for(headings, options.columns, options.scheme_headings)
    if not (dialect := dialect_of(headings)):
        return usual
    known = dialect.fields(headings, options)
    loosely = {fold(heading) for heading in options.columns if heading not in headings}
    fields = dict(zip(headings, usual, strict=True))
    mapped = {heading for heading in headings if heading in options.columns or fold(heading) in loosely}
    taken = {fields[heading] for heading in headings if heading in mapped or heading not in known} - FROM_ALL_COLUMNS
    for heading in known.keys() - mapped:
        if fields[heading] == "topics" or not holds_topics(fields[heading]):
            fields[heading] = None if known[heading] in taken else known[heading]
    return tuple(fields.values())
