"""One record as a citation: in words, and for reference managers as RIS or BibTeX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from classifier.languages import plain_form, unescaped
from library.formats.internal_fields import words_of
from library.formats.record import INSTITUTION, Record

_DOI = re.compile(r"(?i)(?:doi:\s*|info:doi/|https?://(?:dx\.)?doi\.org/)?(10\.\d{4,9}/\S+)")
_ISBN = re.compile(r"(?i)(?:(?:urn:)?isbn[:\s]*)?((?:97[89][- ]?)?(?:\d[- ]?){9}[\dX])(?:\s+\(.*)?")
_ISSN = re.compile(r"(?i)(?:(?:urn:)?e?-?issn[:\s]*)?(\d{4}-\d{3}[\dX])")
# The names under which reference managers and repositories keep where a work appeared, as `words_of` spells them.
_APPEARED = {
    "within": "journal, journaltitle, journal name, journal title, container title, publication title, booktitle, "
    "secondary title, source title, dc relation journal, dc relation ispartof, dergi, tap chi",
    "volume": "volume, dc identifier volume, oaire citation volume, cilt",
    "issue": "issue, number, dc identifier issue, oaire citation issue, sayi",
    "pages": "pages, page, sayfalar",
    "first": "start page, dc identifier startpage, oaire citation start page",
    "last": "end page, dc identifier endpage, oaire citation end page",
}
PARTS = {name: part for part, names in _APPEARED.items() for name in names.split(", ")}
# Each type in RIS and in BibTeX.
_TYPES = {
    "article": ("JOUR", "article"),
    "book": ("BOOK", "book"),
    "chapter": ("CHAP", "incollection"),
    "conference paper": ("CPAPER", "inproceedings"),
    "report": ("RPRT", "techreport"),
    "thesis": ("THES", "phdthesis"),
    "bachelor's thesis": ("THES", "mastersthesis"),
    "master's thesis": ("THES", "mastersthesis"),
    "doctoral thesis": ("THES", "phdthesis"),
}
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
# BibTeX counts braces even after a backslash, so a lone one would end the field.
_LATEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"} | {mark: f"\\{mark}" for mark in "&%$#_"}


@dataclass(frozen=True)
class Citation:
    """Every value is on one line. Names stay as catalogued, since only a comma tells which part is the family's."""

    url: str
    title: str
    type: str
    language: str
    authors: list[str]
    editors: list[str]
    date: str
    publisher: str
    institution: str
    abstract: str
    keywords: list[str]
    doi: str
    isbn: str
    issn: str
    within: str  # the journal, book or proceedings
    volume: str
    issue: str
    first_page: str
    last_page: str

    @classmethod
    def of(cls, record: Record, url: str) -> "Citation":
        def named(role: str) -> list[str]:
            return [_line(one["name"]) for one in record.contributors if one["role"] == role]

        def number(pattern: re.Pattern[str]) -> str:
            return next((found[1] for one in record.identifiers if (found := pattern.fullmatch(one.strip()))), "")

        plain = {name: value for name, value in record.metadata.items() if isinstance(value, str | int)}
        parts = {PARTS[key]: _line(str(value)) for name, value in plain.items() if (key := words_of(name)) in PARTS}
        first, *last = re.split(r"\s*[-–]+\s*", parts.get("pages") or parts.get("first", ""), maxsplit=1)
        return cls(
            url=url,
            title=_line(record.title),
            type=record.type.lower(),
            language=record.language,
            authors=list(filter(None, map(_line, record.authors))),
            editors=named("editor"),
            date=record.date,
            publisher=_line(record.publisher),
            institution="; ".join(named(INSTITUTION)),
            abstract=_line(record.abstract),
            keywords=list(map(_line, record.author_keywords)),
            doi=number(_DOI),
            isbn=number(_ISBN),
            issn=number(_ISSN),
            within=parts.get("within", ""),
            volume=parts.get("volume", ""),
            issue=parts.get("issue", ""),
            first_page=first,
            last_page=last[0] if last else parts.get("last", ""),
        )

    @property
    def is_thesis(self) -> bool:
        return self.type.endswith("thesis")

    @property
    def issued_by(self) -> str:
        return (self.institution or self.publisher) if self.is_thesis else (self.publisher or self.institution)

    @property
    def key(self) -> str:
        """Such as kaya2020deniz: in ASCII, for BibTeX and for a file's name."""
        name = self.authors[0].partition(",")[0].split()[-1:] if self.authors else []
        word = next((word for word in self.title.split() if len(word) > 3), "")
        return re.sub("[^a-z0-9]", "", plain_form("".join([*name, self.date[:4], word])))[:40] or "record"

    def pages(self, dash: str) -> str:
        return dash.join(filter(None, [self.first_page, self.last_page]))

    @property
    def appeared_in(self) -> str:
        """Such as "Journal of Hydrology, 12(3), 45–67"."""
        numbers = self.volume + (f"({self.issue})" if self.issue else "")
        return ", ".join(filter(None, [self.within, numbers, self.pages("–")])) if self.within else ""

    def in_words(self, type_title: str = "") -> str:
        """Authors, year, title, source and address, in APA's order. A thesis says that it is one, by `type_title`."""
        title = f"{self.title} [{type_title}]" if self.is_thesis and type_title else self.title
        names, year = "; ".join(self.authors or self.editors), f" ({self.date[:4]})" if self.date else ""
        issued_by = "" if self.within and self.type == "article" else self.issued_by
        parts = [*([names + year, title] if names else [title + year]), self.appeared_in, issued_by]
        sentences = [part if part.endswith((".", "?", "!")) else f"{part}." for part in parts if part]
        return " ".join([*sentences, f"https://doi.org/{self.doi}" if self.doi else self.url])

    def as_ris(self) -> str:
        code = _TYPES.get(self.type, ("GEN",))[0]
        tags = [
            ("TY", code),
            ("TI", self.title),
            *(("AU", name) for name in self.authors),
            *(("ED", name) for name in self.editors),
            ("PY", self.date[:4]),
            ("DA", "/".join([*self.date.split("-"), "", ""][:4]) if len(self.date) > 4 else ""),
            ("T2", self.within),
            ("VL", self.volume),
            ("IS", self.issue),
            ("SP", self.first_page),
            ("EP", self.last_page),
            ("PB", self.issued_by),
            ("M3", self.type if self.is_thesis else ""),
            ("SN", self.isbn or self.issn),
            ("DO", self.doi),
            ("LA", self.language),
            ("AB", self.abstract),
            *(("KW", keyword) for keyword in self.keywords),
            ("UR", self.url),
        ]
        return "".join(f"{tag}  - {value}\r\n" for tag, value in tags if value) + "ER  - \r\n"

    def as_bibtex(self) -> str:
        kind = _TYPES.get(self.type, ("", "misc"))[1]
        fields = ",\n".join(f"  {name} = {{{value}}}" for name, value in self._bibtex_fields(kind) if value)
        return f"@{kind}{{{self.key},\n{fields}\n}}\n"

    def _bibtex_fields(self, kind: str) -> Iterator[tuple[str, str]]:
        yield "title", f"{{{_latex(self.title)}}}"  # the further braces keep its capitals
        yield "author", " and ".join(map(self._bibtex_name, self.authors))
        yield "editor", " and ".join(map(self._bibtex_name, self.editors))
        issuer = "school" if self.is_thesis else "institution" if kind == "techreport" else "publisher"
        texts = {
            "year": self.date[:4],
            "month": self.date[5:7].lstrip("0"),
            "journal" if kind == "article" else "booktitle": self.within,
            "volume": self.volume,
            "number": self.issue,
            "pages": self.pages("--"),
            issuer: self.issued_by,
            "type": self.type.capitalize() if self.type in ("thesis", "bachelor's thesis") else "",
            "isbn": self.isbn,
            "issn": self.issn,
            "language": self.language,
            "abstract": self.abstract,
            "keywords": "; ".join(self.keywords),
        }
        yield from ((name, _latex(text)) for name, text in texts.items())
        yield "doi", self.doi.replace("{", "%7B").replace("}", "%7D")
        yield "url", self.url

    def _bibtex_name(self, name: str) -> str:
        """Braces keep whole a body's name, and a Vietnamese one, whose last word is not the family's."""
        is_whole = re.search(r"(?i)\band\b", name) or name.count(",") > 2 or (self.language == "vi" and "," not in name)
        return f"{{{_latex(name)}}}" if is_whole else _latex(name)


def doi_in(identifier: str) -> str:
    """The bare DOI, if it is one in any of its spellings."""
    return found[1] if (found := _DOI.fullmatch(identifier.strip())) else ""


def _line(text: str) -> str:
    return " ".join(unescaped(text).split())


def _latex(text: str) -> str:
    return "".join(_LATEX.get(letter, letter) for letter in text)
