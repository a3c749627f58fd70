"""Annif's vocabularies: TSV (`<uri>`, label, notation) and CSV (uri, notation, label_en, label_tr, ...)."""

import csv
import io
import re
from collections.abc import Iterator

from library.formats.encoding import decode
from library.formats.record import FormatError
from library.formats.records.annif_tsv import unquoted
from library.formats.records.values.languages import first_language
from library.formats.vocabularies.concept import Concept, Problem, Vocabulary, label

_URI = re.compile(r"<\s*([^<>\s]+)\s*>|([a-z][a-z0-9+.-]*:[^<>\s]+)", re.I)
_HEADER = re.compile(r"""(?:^|[,;\t|])[ "]*uri[ "]*(?:[,;\t|]|$)""", re.I)
_LABEL = re.compile(r"(?:pref)?label(?:[ _@-]+([\w-]+))?")
_FIRST_CELL = re.compile(r"""[ "]*(?:<[^<>\s]+>|[a-z][a-z0-9+.-]*:[^\s,;|"]+)[ "]*([,;\t|])""", re.I)
_TSV_COLUMNS = ["uri", "label", "notation"]


def read(data: bytes) -> Vocabulary:
    lines = io.StringIO(decode(data), newline=None).readlines()
    start, separator, has_header = _layout(lines)
    rows = _rows(lines, start, separator, has_header)
    columns = [label(cell).lower() for cell in next(rows)[1]] if has_header else _TSV_COLUMNS
    languages = _languages(columns)
    vocabulary = Vocabulary(flat=True)
    for number, cells in rows:
        if has_header and [label(cell).lower() for cell in cells] == columns:
            continue  # two lists were joined
        try:
            vocabulary.concepts.append(_concept(number, cells, columns, languages))
        except FormatError as error:
            vocabulary.errors.append(Problem(number, str(error)))
    return vocabulary


def _layout(lines: list[str]) -> tuple[int, str, bool]:
    """Where the list starts, below any title; its separator; and whether it starts with a header."""
    for place, line in enumerate(lines):
        if found := _FIRST_CELL.match(line):
            return place, "\t" if "\t" in line else found[1], False
        if _HEADER.search(line.rstrip("\n")):
            return place, max("\t,;|", key=line.count), True
    raise FormatError(
        "The file is not one of Annif's vocabularies. Give lines of <URI>, a tab and a name, "
        "or a table with the columns uri, notation and label_en, label_tr and so on."
    )


def _rows(lines: list[str], start: int, separator: str, has_header: bool) -> Iterator[tuple[int, list[str]]]:
    if separator == "\t" and not has_header:
        for number, line in enumerate(lines[start:], start + 1):
            if line.strip('\t\n "'):
                yield number, [unquoted(cell) for cell in line.split("\t")]
        return
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    last = start
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield last + 1, cells
            last = start + reader.line_num
    except csv.Error:
        raise FormatError(f"The quotation marks from line {last + 1} on do not pair up. Correct them.") from None


def _languages(columns: list[str]) -> dict[int, str]:
    """The language of each column of names."""
    named = [column for column in columns if column in ("uri", "notation") or _LABEL.fullmatch(column)]
    if twice := next((column for column in named if named.count(column) > 1), None):
        raise FormatError(f"Two columns are headed “{twice}”. Remove or rename one.")
    languages = {
        place: first_language([found[1] or ""])
        for place, column in enumerate(columns)
        if (found := _LABEL.fullmatch(column))
    }
    if not languages or "uri" not in columns:
        raise FormatError("The table needs the column uri, and one of names headed like label_en. Add them.")
    return languages


def _concept(number: int, cells: list[str], columns: list[str], languages: dict[int, str]) -> Concept:
    cells = [label(cell) for cell in cells]
    if any(cells[len(columns) :]):
        raise FormatError(f"The line has more than {len(columns)} cells. Quote a name that holds the separator.")
    cells += [""] * len(columns)
    found = _URI.fullmatch(written := cells[columns.index("uri")])
    if not found:
        raise FormatError(f"“{written[:60]}” is not a URI. Give one such as <http://example.org/topic/1>.")
    names = {language: cells[place] for place, language in languages.items() if cells[place]}
    notation = cells[columns.index("notation")] if "notation" in columns else ""
    # Annif keeps the line of a subject that has left its vocabulary, and empties the label.
    return Concept(found[1] or found[2], names, notation=notation, deprecated=not (names or notation), row=number)
