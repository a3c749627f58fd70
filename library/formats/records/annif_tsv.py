"""Annif's corpora: lines of `text<TAB><uri> <uri>`, or texts with their subjects in a file beside each."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from library.formats.limits import limits
from library.formats.record import FormatError, Record, Row, Subject
from library.formats.records import text
from library.formats.records.registry import HEAD_BYTES
from library.formats.records.source import ReadOptions, Source
from library.formats.records.tables import delimited
from library.formats.records.values.fields import storable
from library.formats.records.values.markup import as_ascii

_BRACKETED = r"<[a-zA-Z][\w+.-]*:[^<>\s]+>"
_BARE = r"(?:https?://|urn:)[^<>\s\"]+"
_URIS = re.compile(rf"{_BRACKETED}|{_BARE}")
_LABELLED = re.compile(rf'\t[ "]*(?:{_BRACKETED} *)+["\t ]*$')
_LABELLED_BARE = re.compile(rf"\t *(?:{_BARE} *)+$")
_SUBJECT_LINE = re.compile(rf'"?{_BRACKETED}"?(?:\t.*)?')
_BLANK = '\t\r\n "\x1a'
_LONG_TEXT = 10_000
_HEADER = re.compile(r'"?(?:text|document|title)"?\t"?(?:subjects?|uris?|subject[ _]uris|topics?|labels?)"?', re.I)


def matches(name: str, head: bytes) -> bool:
    if not name.endswith((".tsv", ".key")) or head.startswith((b"PK\x03\x04", b"%PDF", b"-----BEGIN")):
        return False
    lines = _lines(head)
    if name.endswith(".key") or _lists_subjects(lines) or _has_one_column(lines):
        return True
    if any(line.rstrip().count("\t") > 1 for line in lines):
        return False
    # Without brackets, the URIs must start on the first line: under a header they are a table's links.
    labelled = any(map(_LABELLED.search, lines)) or bool(_LABELLED_BARE.search(lines[0]))
    return labelled or (len(lines) == 1 and len(head) > _LONG_TEXT)  # a first text longer than the head


def _lines(head: bytes) -> list[str]:
    return [line for line in re.split("[\r\n]", as_ascii(head)) if line.strip(_BLANK)]


def _lists_subjects(lines: list[str]) -> bool:
    return bool(lines and _SUBJECT_LINE.fullmatch(lines[0].strip()))


def _has_one_column(lines: list[str]) -> bool:
    return not any("\t" in line.strip() for line in lines) and all(len(line) < _LONG_TEXT for line in lines)


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    with source.open() as stream:
        lines = _lines(stream.read(HEAD_BYTES))
    is_key = source.name.lower().removesuffix(".gz").endswith(".key")
    if _lists_subjects(lines) or (is_key and not any(map(_LABELLED.search, lines))):
        return _subjects_beside(source, options)
    if _has_one_column(lines):
        return _subjects_beside(source, options) if _text_of(source) else delimited.read(source, options)
    return _labelled_lines(source, options)


def _labelled_lines(source: Source, options: ReadOptions) -> Iterator[Row]:
    limit = limits()
    with text.opened(source, options) as stream:
        numbered = enumerate(text.lines(stream, limit.max_record_size), 1)
        lines = ((number, line) for number, line in numbered if line is None or line.strip(_BLANK))
        for number, line in lines:
            if line is None:
                yield Row(source.name, number, error=str(limit.exceeded("max_record_size", "The line")))
            elif not _HEADER.fullmatch(line.strip()):
                yield source.row(number, _record, line)


def unquoted(cell: str) -> str:
    """Annif's TSV has no quoting, so a text may begin with a quote. But spreadsheets quote whole cells."""
    cell = cell.strip()
    whole = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if whole else cell


def _record(line: str) -> Record:
    text.check_undamaged(line)
    words, tab, subjects = storable(line).rstrip("\r\n").partition("\t")
    if not tab or _URIS.sub("", subjects).strip('\t ,;"'):
        raise FormatError("A line must be a text, one tab, and its subjects as <URI> <URI>. Correct it.")
    if not (words := unquoted(words)):
        raise FormatError("The line has subjects but no text. Add the text, or remove the line.")
    uris = dict.fromkeys(uri.strip("<>") for uri in _URIS.findall(subjects))
    return Record(text=words, topics=[Subject(uri, uri) for uri in uris])


def _text_of(source: Source) -> str:
    """The name of the document that a file of subjects lies beside, if there is one."""
    names = (PurePosixPath(source.name).with_suffix(ending).name for ending in (".txt", ".pdf"))
    return next(filter(source.folder.has, names), "")


def _subjects_beside(source: Source, options: ReadOptions) -> Iterator[Row]:
    path = PurePosixPath(source.name)
    if not (name := _text_of(source)):
        name = path.with_suffix(".txt").name
        raise FormatError(
            f"The file lists subjects, but no “{name}” came with it. If it is a vocabulary, import it as topics."
        )
    if path.suffix.lower() == ".key" and source.folder.has(path.with_suffix(".tsv").name):
        return  # that one has the same subjects with their URIs
    record, limit, size = Record(file=source.beside(name)), limits(), 0
    with text.opened(source, options) as stream:
        for line in text.lines(stream, limit.max_record_size):
            size += limit.max_record_size + 1 if line is None else len(line)
            limit.check("max_record_size", size, "The list of subjects")
            if line and line.strip(_BLANK):
                record.topics.append(_subject(line))
    yield Row(source.name, None, record)


def _subject(line: str) -> Subject:
    text.check_undamaged(line)
    first, name, notation, *_rest = [*map(unquoted, storable(line).split("\t")), "", ""]
    if _URIS.fullmatch(first):
        return Subject(name or first.strip("<>"), first.strip("<>"), notation)
    if name or first.startswith("<"):
        raise FormatError("Each line must be a name, a <URI>, or a <URI>, a tab and a name. Correct the file.")
    return Subject(first)
