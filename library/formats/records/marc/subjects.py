"""A MARC record's subject headings, and who assigned each."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

import pymarc

from library.formats.record import Subject
from library.formats.records.marc.punctuation import tidy, unpunctuated

SUBDIVISION = " -- "

# The subfields of each tag's main heading. 655 is left out: a genre is what a work is, not what it is about.
_HEADINGS = {
    "600": "abcdqt",
    "610": "abt",
    "611": "acdnt",
    "630": "anp",
    "647": "acd",
    "648": "a",
    "650": "ab",
    "651": "a",
    "690": "ab",
}
_UNCONTROLLED = "653"
SUBJECT_TAGS = {*_HEADINGS, _UNCONTROLLED, "883"}
_CLASS_NUMBERS = ("080", "082", "084")
# 883's first indicator, as a label's source. Until 2020 the field was only for machines, hence the blank.
_METHODS = {"0": "model", " ": "model", "1": "bulk"}
_TRUST = ("", "bulk", "model")
_URI = re.compile(r"(?:\(uri\)\s*)?([a-z][a-z0-9+.-]*:\S+)", re.I)


@dataclass(frozen=True, slots=True)
class Heading:
    subject: Subject
    tag: str
    source: str  # "" for a cataloguer's, else "model" or "bulk"
    field: pymarc.Field
    term: pymarc.Subfield | None = None  # of a keyword or class number, of which a field may have several

    @property
    def is_controlled(self) -> bool:
        return self.tag in _HEADINGS


def subjects_of(marc: pymarc.Record, known: Container[str]) -> tuple[list[Subject], str]:
    """The record's topics and their label source. A machine's headings count only where a person gave none.

    Keywords (653) stand in where there is no controlled heading. A class number counts if it is `known`.
    """
    usable = [one for one in headings(marc) if one.tag not in _CLASS_NUMBERS or one.subject.name in known]
    source = min((one.source for one in usable), key=_TRUST.index, default="")
    trusted = [one for one in usable if one.source == source]
    chosen = [one for one in trusted if one.tag != _UNCONTROLLED] or trusted
    # One heading often comes from two thesauri, or twice with different subdivisions of place.
    identified = {one.subject.name for one in chosen if one.subject.uri}
    subjects = [one.subject for one in chosen if one.subject.uri or one.subject.name not in identified]
    return list(dict.fromkeys(subjects)), source


def headings(marc: pymarc.Record) -> Iterator[Heading]:
    methods = {link: _METHODS.get(note.indicator1, "") for note in marc.get_fields("883") for link in links(note)}
    for field in marc.get_fields(*_HEADINGS, _UNCONTROLLED, *_CLASS_NUMBERS):
        source = next(filter(None, map(methods.get, links(field))), "") if methods else ""
        terms = [None] if field.tag in _HEADINGS else [part for part in field if part.code == "a"]
        for subject, term in zip(_subjects(field, marc), terms, strict=True):
            if subject.name:
                yield Heading(subject, field.tag, source, field, term)


def links(field: pymarc.Field) -> list[int]:
    """The numbers in $8, which ties fields together: "3.1\\p" gives 3."""
    return [int(found[0]) for link in field.get_subfields("8") if (found := re.match(r"\s*\d{1,9}", link))]


def is_punctuated(marc: pymarc.Record) -> bool:
    return marc.leader[18] not in "cn"


def _subjects(field: pymarc.Field, marc: pymarc.Record) -> list[Subject]:
    if field.tag in _CLASS_NUMBERS:
        # Dewey numbers are written with marks where they may be cut short: 005.13/3.
        numbers = [re.sub("[/']", "", a) if field.tag == "082" else a for a in field.get_subfields("a")]
        return [Subject(number, notation=number) for number in map(tidy, numbers)]
    if field.tag == _UNCONTROLLED:
        return [Subject(unpunctuated(term)) for term in field.get_subfields("a")]
    uri = next((found[1] for value in field.get_subfields("0") if (found := _URI.fullmatch(tidy(value)))), "")
    # Form, period and place would split a topic into many with one document each. A URI, though, stands
    # for the whole heading.
    subdivisions = field.get_subfields(*("vxyz" if uri else "x"))
    # Thesauri end their headings with a full stop even in a record that otherwise omits punctuation.
    clean = unpunctuated if is_punctuated(marc) or field.indicator2 != "4" else tidy
    parts = map(clean, [" ".join(field.get_subfields(*_HEADINGS[field.tag])), *subdivisions])
    return [Subject(SUBDIVISION.join(filter(None, parts)) or uri, uri)]
