"""BibTeX and BibLaTeX. bibtexparser gets one entry at a time, so memory stays flat and a bad entry fails alone."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from library.formats.limits import limits
from library.formats.record import ADVISER, INSTITUTION, FormatError, Record, Row
from library.formats.records import text
from library.formats.records.references.reference import in_role, record_of, terms_in, within_known_topics
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.dates import iso_date
from library.formats.records.values.further_fields import type_for

_BLOCK = re.compile(r"\s*@\s*\w+\s*[{(]")
_FIRST_ENTRY = re.compile(
    rb"(?:%[^\r\n]*\s+|[^\r\n]{0,40}\s+EXPORT DATE[^\r\n]*\s+)*+"  # Scopus puts its name first
    rb"@(?i:(?:string|preamble|comment)\s*[{(]|[a-z]+\s*[{(][^\s,]*,\s*[\w-]+\s*=)"
)
_PIECE = re.compile(r'\\.|[{}"#]', re.DOTALL)
_VERBATIM = ("url", "doi", "file", "eprint", "pdf")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LONGEST_ABBREVIATION = 10_000  # each may be made of others, and so double in length
_LONGEST_WITH_COMMANDS = 100_000  # characters; pylatexenc takes a second for as many


def matches(name: str, head: bytes) -> bool:
    is_named = name.endswith((".bib", ".bibtex")) and not head.startswith(b"%PDF")
    return is_named or bool(_FIRST_ENTRY.match(text.ascii_start(head)))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    import bibtexparser
    from bibtexparser.model import DuplicateFieldKeyBlock, Entry, ParsingFailedBlock, String

    for library in ("bibtexparser", "pylatexenc"):
        logging.getLogger(library).setLevel(logging.CRITICAL)  # the import's report names each bad entry
    strings = {month: month for month in _MONTHS}
    for number, lines in text.entries(source, options, _BLOCK.match):
        try:
            for block in bibtexparser.parse_string("\n".join(text.sound(lines)), parse_stack=[]).blocks:
                if isinstance(block, String):
                    if len(value := _joined(block.value, strings)) > _LONGEST_ABBREVIATION:
                        raise FormatError("This abbreviation stands for over 10,000 characters. Shorten it.")
                    strings[block.key.lower()] = value
                elif isinstance(
                    entry := block.ignore_error_block if isinstance(block, DuplicateFieldKeyBlock) else block, Entry
                ):
                    yield source.row(number, _record, entry, strings, source, options)
                elif isinstance(block, ParsingFailedBlock):
                    raise FormatError(
                        "This is not valid BibTeX: a brace, a quotation mark or a comma is missing. Add it."
                    )
        except FormatError as error:
            yield Row(source.name, number, error=str(error))


def _record(entry: Any, strings: dict[str, str], source: Source, options: ReadOptions) -> Record:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    values: dict[str, str] = {}
    for field in entry.fields:
        key, value = field.key.lower(), _joined(field.value, strings)
        # Scopus and IEEE repeat the field of keywords.
        values[key] = f"{values[key]}; {value}" if values.get(key, value) != value else value

    def take(*keys: str) -> str:
        return next((_plain(values.pop(key), key) for key in keys if values.get(key)), "")

    def names(*keys: str) -> list[str]:
        written = (name for key in keys for name in split_multiple_persons_names(values.pop(key, "")))
        return [_plain(name) for name in written if name != "others"]

    kind = entry.entry_type.lower()
    if kind == "thesis" and type_for(values.get("type", "")) != values.get("type", ""):
        kind = values.pop("type")
    is_thesis = kind.endswith("thesis")
    fields = {
        "title": " : ".join(filter(None, [take("title"), take("subtitle")])),
        "authors": names("author"),
        "contributors": [
            *in_role("editor", names("editor")),
            *in_role("translator", names("translator")),
            *in_role(ADVISER, names("advisor", "adviser", "supervisor")),
            *in_role(INSTITUTION, [take("school", "institution")] if is_thesis else []),
        ],
        "date": take("date").partition("/")[0] or _date(take("year"), take("month")),
        "publisher": take("publisher", "institution", "organization"),
        "abstract": take("abstract"),
        "subjects": terms_in([take("keywords", "keyword")]),
        "author_keywords": terms_in([take("author_keywords")]),
        "identifiers": [*filter(None, [take("doi"), *terms_in([take("isbn"), take("issn")]), take("url")])],
        "language": take("language", "langid"),
        "rights": take("copyright", "rights"),
        "type": "" if kind == "misc" else type_for(kind),
    }
    files = _paths(values.pop("file", ""))
    # A key is its owner's handle, which another list may well give to another work.
    others = {"citation_key": entry.key} | {key: take(key) for key in list(values)}
    return within_known_topics(record_of(fields, others, files, source, options), options)


def _joined(written: str, strings: dict[str, str]) -> str:
    """A value without its braces or quotation marks, with its abbreviations and any # worked out."""
    parts, start, depth, quoted = [], 0, 0, False
    for mark in _PIECE.finditer(written):
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not (depth or quoted):
            parts.append(written[start : mark.start()].strip())
            start = mark.end()
    parts.append(written[start:].strip())
    pieces = [part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part) for part in parts]
    limits().check("max_record_size", sum(map(len, pieces)), "The record")
    return "".join(pieces)


def _plain(latex: str, key: str = "") -> str:
    if key in _VERBATIM:
        return re.sub(r"\\(?=[_%&#~])|[{}]", "", latex).strip()
    if re.search(r"[\\{}~]|--|``|''", latex) and len(latex) <= _LONGEST_WITH_COMMANDS:
        # To BibTeX these are text, though LaTeX would take them for a comment, a tab and an unfinished formula.
        latex = re.sub(
            r"(?<!\\)([%&$])" if len(re.findall(r"(?<!\\)\$", latex)) % 2 else r"(?<!\\)([%&])", r"\\\1", latex
        )
        try:
            latex = _converter().latex_to_text(latex)
        except (RecursionError, LookupError, TypeError, AttributeError):  # as a command without its arguments gives
            latex = re.sub("[{}]", "", latex)
    # An accent on \i leaves the dotless letter under it.
    return unicodedata.normalize("NFC", re.sub("ı(?=[\u0300-\u036f])", "i", " ".join(latex.split())))


@cache
def _converter() -> Any:
    """With the commands for Vietnamese, which pylatexenc lacks."""
    from pylatexenc import latex2text, latexwalker, macrospec

    def marked(mark: str) -> Any:
        return lambda node, l2tobj: l2tobj.node_arg_to_text(node, 0) + mark

    letters = {"ohorn": "ơ", "OHORN": "Ơ", "uhorn": "ư", "UHORN": "Ư", "abreve": "ă", "ABREVE": "Ă"}
    letters |= {"acircumflex": "â", "ACIRCUMFLEX": "Â", "ecircumflex": "ê", "ECIRCUMFLEX": "Ê"}
    letters |= {"ocircumflex": "ô", "OCIRCUMFLEX": "Ô", "dj": "đ", "DJ": "Đ"}
    marks = {"h": "\u0309", "horn": "\u031b"}
    parsing, texts = latexwalker.get_default_latex_context_db(), latex2text.get_default_latex_context_db()
    parsing.add_context_category("vi", macros=[macrospec.MacroSpec(name, "{") for name in marks], prepend=True)
    replacements = letters | {name: marked(mark) for name, mark in marks.items()}
    texts.add_context_category(
        "vi", macros=[latex2text.MacroTextSpec(*one) for one in replacements.items()], prepend=True
    )

    class Converter(latex2text.LatexNodes2Text):
        def latex_to_text(self, latex: str, **flags: Any) -> str:
            return str(super().latex_to_text(latex, latex_context=parsing))

    return Converter(latex_context=texts)


def _date(year: str, month: str) -> str:
    day, whole = iso_date(f"{year}-{month}" if month.isdecimal() else f"{month} {year}", "dmy")
    return day if month and whole else year


def _paths(written: str) -> list[str]:
    """Zotero, JabRef and Mendeley write description:path:type, and part several files by semicolons."""
    files = (re.split(r"(?<!\\):", file) for file in re.split(r"(?<!\\);", written) if file.strip())
    paths = (":".join(parts[1:-1] if len(parts) > 2 else parts) for parts in files)
    return [re.sub(r"\\([:;_\\])", r"\1", path).strip() for path in paths]
