"""A Record as a MARC record: the one it came as, or a new one, with its topics added."""

import re
import textwrap
from datetime import date
from itertools import count

import pymarc
from pymarc import Field, Subfield

from classifier.languages.codes import marc_code
from library.formats.record import PATH_SEPARATOR, Record, Subject
from library.formats.records.marc import kept
from library.formats.records.marc.punctuation import tidy, unpunctuated
from library.formats.records.marc.subjects import SUBDIVISION, headings, links
from library.formats.records.markup import writable
from library.formats.records.titles import mark_of, title_or_opening

# A new monograph in Unicode, at abbreviated level, with ISBD punctuation omitted.
_LEADER = "00000nam a22000003c 4500"
# 883's first indicator: fully machine-generated, or partly, where people accepted suggestions in bulk.
_METHODS = {"model": "0", "bulk": "1"}
_NOTE_LENGTH = 2400  # characters of up to four bytes that are sure to fit in one field
_STANDARD_NUMBERS = {
    "020": re.compile(r"(?:97[89]-?)?(?:\d-?){9}[\dX]"),
    "022": re.compile(r"\d{4}-\d{3}[\dX]"),
}


def marc_of(record: Record) -> pymarc.Record:
    marc = (kept.loads(record.marc) if record.marc else None) or _described(record)
    if record.topics and "Classmark" in record.marc:
        _withdraw_guesses(marc, record)
    _add_topics(marc, record)
    return marc


def _withdraw_guesses(marc: pymarc.Record, record: Record) -> None:
    """An enriched record may come in again. What Classmark guessed then goes, if the topics are now others."""
    notes = {link: note for note in marc.get_fields("883") if note.get("a") == "Classmark" for link in links(note)}
    current = {key for topic in record.topics for key in _keys(topic)}
    for heading in list(headings(marc)):
        own = [notes[link] for link in links(heading.field) if link in notes]
        if own and current.isdisjoint(_keys(heading.subject)):
            marc.fields = [field for field in marc.fields if field not in (heading.field, *own)]


def _add_topics(marc: pymarc.Record, record: Record) -> None:
    """Only those that the record does not have yet."""
    if not record.topics:
        return
    present = {key for heading in headings(marc) for key in _keys(heading.subject)}
    missing = [topic for topic in record.topics if present.isdisjoint(_keys(topic))]
    method = _METHODS.get(record.label_source)
    taken = [link for field in marc.fields for link in links(field)] if missing and method else []
    for topic, number in zip(missing, count(max(taken, default=0) + 1)):
        main, *subdivisions = tidy(topic.heading).split(SUBDIVISION)
        link = [Subfield("8", f"{number}\\p")] if method else []
        subfields = [*link, Subfield("a", main), *(Subfield("x", part) for part in subdivisions)]
        if topic.uri:
            subfields.append(Subfield("0", tidy(topic.uri)))
        _insert(marc, kept.data_field("650", " 4", subfields))
        if method:
            _insert(marc, kept.data_field("883", method, [*link, Subfield("a", "Classmark")]))


def _keys(subject: Subject) -> set[str]:
    # An export names a topic by its path.
    names = {unpunctuated(name).casefold() for name in (subject.name, subject.name.rpartition(PATH_SEPARATOR)[2])}
    return {*names, subject.uri, subject.notation} - {""}


def _insert(marc: pymarc.Record, new: Field) -> None:
    """After the last field with a lower or equal tag. Records are not sorted: 9XX may come before 010."""
    earlier = [place for place, field in enumerate(marc.fields, 1) if field.tag <= new.tag]
    marc.fields.insert(max(earlier, default=0), new)


def _described(record: Record) -> pymarc.Record:
    year = record.date[:4]
    dates = f"s{year}    " if year else "nuuuuuuuu"
    fixed = f"{date.today():%y%m%d}{dates}xx {'|' * 17}{marc_code(record.language)} d"
    controls = {"001": record.id, "003": record.source if record.id else "", "008": fixed}
    fields = [kept.control_field(tag, writable(data)) for tag, data in controls.items() if data]

    def add(tag: str, indicators: str, **values: str) -> None:
        if subfields := [Subfield(code, tidy(value)) for code, value in values.items() if value.strip()]:
            fields.append(kept.data_field(tag, indicators, subfields))

    for identifier in record.identifiers:
        if tag := next((tag for tag, form in _STANDARD_NUMBERS.items() if form.fullmatch(identifier)), None):
            add(tag, "  ", a=identifier)
        elif identifier.startswith(("http://", "https://")):
            add("856", "40", u=identifier)
        else:
            add("024", "8 ", a=identifier)
    add("035", "  ", a=mark_of(record))
    for place, author in enumerate(record.authors):
        add("700" if place else "100", "1 " if "," in author else "0 ", a=author)
    add("245", "10" if record.authors else "00", a=title_or_opening(record)[:_NOTE_LENGTH])
    add("264", " 1", b=record.publisher, c=record.date)
    for paragraph in record.abstract.split("\n\n"):
        for part in _pieces(paragraph):
            add("520", "  ", a=part)
    for part in _pieces(record.rights):
        add("540", "  ", a=part)
    return kept.new_record(_LEADER, sorted(fields, key=lambda field: field.tag))


def _pieces(note: str) -> list[str]:
    return textwrap.wrap(note, _NOTE_LENGTH) if len(note) > _NOTE_LENGTH else [note]
