"""Annif's corpora: lines of `text<TAB><uri> <uri>`, or texts with their subjects in a file beside each."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePosixPath

from library.formats.limits import limits
from library.formats.record import FormatError, Record, Row, Subject
from library.formats.records import text
from library.formats.records.source import MissingFile, ReadOptions, Source
from library.formats.records.values.fields import storable
from library.formats.records.values.markup import as_ascii

_BRACKETED = r"<[a-zA-Z][\w+.-]*:[^<>\s]+>"
_BARE = r"(?:https?://|urn:)[^<>\s\"]+"
_URIS = re.compile(rf"{_BRACKETED}|{_BARE}")
_LABELLED = re.compile(rf'\t[ "]*(?:{_BRACKETED} *)+["\t ]*$')
_LABELLED_BARE = re.compile(rf"\t *(?:{_BARE} *)+$")
_SUBJECT_LINE = re.compile(rf"({_BRACKETED})\t([^\t]*)(?:\t([^\t]*))?")
_HEADER = re.compile(r'"?(?:text|document|title)"?\t"?(?:subjects?|uris?|subject[ _]uris|topics?|labels?)"?', re.I)


def matches(name: str, head: bytes) -> bool:
    if not name.endswith((".tsv", ".key")):
        return False
    lines = [line for line in re.split("[\r\n]", as_ascii(head)) if line.strip()]
    if not lines:
        return False
    if _SUBJECT_LINE.fullmatch(lines[0].strip()):
        return True
    if any(line.rstrip().count("\t") > 1 for line in lines):
        return False
    # Without brackets, the URIs must start on the first line: under a header they are a table's links.
    labelled = any(map(_LABELLED.search, lines)) or bool(_LABELLED_BARE.search(lines[0]))
    return labelled or (len(lines) == 1 and len(head) > 10_000)  # a first text longer than the head


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    limit = limits()
    with text.opened(source, options) as stream:
        numbered = enumerate(text.lines(stream, limit.max_record_size), 1)
        lines = ((number, line) for number, line in numbered if line is None or line.strip('\t\r\n "\x1a'))
        for place, (number, line) in enumerate(lines):
            if line is None:
                yield Row(source.name, number, error=str(limit.exceeded("max_record_size", "The line")))
            elif place == 0 and _SUBJECT_LINE.fullmatch(line.strip()):
                yield Row(source.name, None, _text_beside(source, chain([line], (rest or "" for _, rest in lines))))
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


def _text_beside(source: Source, lines: Iterable[str]) -> Record:
    name = PurePosixPath(source.name).with_suffix(".txt").name
    try:
        record = Record(file=source.beside(name))
    except MissingFile:
        raise FormatError(
            f"The file lists subjects, but no “{name}” came with it. If it is a vocabulary, import it as topics."
        ) from None
    limit, size = limits(), 0
    for line in lines:
        size += len(line)
        limit.check("max_record_size", size, "The list of subjects")
        text.check_undamaged(line)
        found = _SUBJECT_LINE.fullmatch(storable(line).strip(" \r\n"))
        if not found:
            raise FormatError("Each line must be <URI>, a tab and a name. Correct the file.")
        uri = found[1].strip("<>")
        record.topics.append(Subject(found[2].strip() or uri, uri, (found[3] or "").strip()))
    return record
