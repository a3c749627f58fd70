"""A Record as a MARC record: the one it came as, with the library's corrections, or a new one."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import count

import pymarc
from pymarc import Subfield

from classifier.languages import normal_form
from classifier.languages.marks import marks_in_order
from library.formats.record import MAIN_SLUG, PATH_SEPARATOR, Record, Subject
from library.formats.records.marc import describing, kept
from library.formats.records.marc.punctuation import tidy, unpunctuated
from library.formats.records.marc.subjects import SUBDIVISION, SUBJECT_TAGS, THESAURI, Heading, headings, links
from library.formats.records.values.access import without_overruled
from library.formats.records.values.markup import writable
from library.formats.records.values.titles import mark_of, marked
from library.formats.scheme_mapping import CLASS_FIELDS, DEWEY, TOPICAL, SchemeMapping

# A new monograph in Unicode, at abbreviated level, with ISBD punctuation omitted.
_LEADER = "00000nam a22000003c 4500"
# 883's first indicator: fully machine-generated, or partly, where people accepted suggestions in bulk.
_METHODS = {"model": "0", "bulk": "1"}
_BY_LIBRARIAN = ("review", "bulk", "spot_check")
_INDICATORS = {code: indicator for indicator, code in THESAURI.items()}


def marc_of(record: Record) -> pymarc.Record:
    record = without_overruled(record)
    if record.marc and (marc := kept.loads(record.marc)) is not None:
        changed = describing.correct(marc, record) | _withdraw_headings(marc, record)
    else:
        marc, changed = kept.new_record(_LEADER, []), True
        describing.describe(marc, record)
    changed |= not _add_topics(marc, record) <= SUBJECT_TAGS  # which alone are no part of its fingerprint
    if record.id:
        _identify(marc, record.id, record.source)
    elif changed and record.stands_for:
        _mark(marc, record)
    return marc


def _identify(marc: pymarc.Record, identifier: str, source: str) -> None:
    """A kept record may lack its id too, if that stood in an OAI-PMH header. Koha's stands in 999 $c."""
    numbers = marc.get_fields("001")
    if any((field.data or "").strip() for field in numbers):
        return
    if any(field.get("c", "").strip() == identifier for field in marc.get_fields("999")):
        return
    kept.remove(marc, numbers)
    kept.insert(marc, kept.control_field("001", writable(identifier)))
    if source and "003" not in marc:
        kept.insert(marc, kept.control_field("003", writable(source)))


def _mark(marc: pymarc.Record, record: Record) -> None:
    """A record without an id is known by its fields. One that differs from what came in needs the mark."""
    kept.remove(marc, [field for field in marc.get_fields("035") if marked(field.get("a", ""))])
    kept.insert(marc, kept.data_field("035", "  ", [Subfield("a", mark_of(record))]))


def _withdraw_headings(marc: pymarc.Record, record: Record) -> bool:
    """Remove the subjects that the document no longer has. Returns whether there were any."""
    found = list(headings(marc, record.mappings))
    withdrawn = [heading for scheme in record.mappings for heading in _withdrawn(marc, record, scheme, found)]
    if not withdrawn:
        return False
    for heading in withdrawn:
        field = heading.field
        field.subfields = [part for part in field if part != heading.term]
        if heading.term is None or "a" not in field:
            kept.remove(marc, [field])
    unused = {link for heading in withdrawn for link in links(heading.field)}
    unused -= {link for field in marc.fields if field.tag != "883" for link in links(field)}
    kept.remove(marc, [note for note in marc.get_fields("883") if links(note) and unused.issuperset(links(note))])
    return True


def _withdrawn(marc: pymarc.Record, record: Record, scheme: SchemeMapping, found: list[Heading]) -> list[Heading]:
    """Only a heading that once was a label can have been taken away. All others are the cataloguer's business."""
    if not (own := [heading for heading in found if heading.scheme is scheme]):
        return []
    history, (topics, source) = record.history, record.label_in(scheme.slug)
    current, former = _keys_of(topics), _keys_of(history.former_topics.get(scheme.slug, ()))
    preferred = {key for topic in topics for key in _keys_in(scheme, topic)}
    # A heading that waits to be mapped was no label. Nor was one that is a label in another scheme.
    spared = _keys_of(record.unknown_headings.get(scheme.slug, ()))
    spared |= _keys_of(topic for slug, others in record.schemes.items() if slug != scheme.slug for topic in others)
    by_librarian = source in _BY_LIBRARIAN
    # A person's label replaces the controlled headings, unless they came later and the library kept its own topics.
    if by_librarian:
        replaced = bool(topics) and not history.marc_replaced
    else:
        present = {key for heading in own for key in _keys(heading.subject)}
        replaced = source != "model" and any(present.isdisjoint(_keys_in(scheme, topic)) for topic in topics)
    # A scheme that was added after the record came has never read the record's headings.
    was_read = scheme.slug in history.imported_schemes or (scheme.takes_every_thesaurus and not scheme.controlled)
    guesses_were_labels = by_librarian and all(heading.source for heading in own if not heading.is_keyword)
    ours = {link for note in marc.get_fields("883") if note.get("a") == "Classmark" for link in links(note)}

    def is_withdrawn(heading: Heading) -> bool:
        subject = heading.subject
        if subject.uri in former and subject.uri not in current:  # even if its successor has the same name
            return True
        # A merged topic's name lives on among the other names of the topic that took it in, so the order matters.
        for keys, verdict in ((preferred, False), (former, True), (current, False)):
            if not keys.isdisjoint(_keys(subject)):
                return verdict
        if topics and not ours.isdisjoint(links(heading.field)):
            return True
        if heading.is_keyword or not spared.isdisjoint(_keys(subject)):
            return False
        if heading.is_number and not (by_librarian and scheme.tag):
            return False
        return replaced and (guesses_were_labels if heading.source else was_read)

    return list(filter(is_withdrawn, own))


def _add_topics(marc: pymarc.Record, record: Record) -> set[str]:
    """Those that the record does not have yet, and the headings that wait on it. Returns the tags of the new fields."""
    if not (record.topics or record.unknown_headings or any(record.schemes.values())):
        return set()
    found, added = list(headings(marc, record.mappings)), set()
    for scheme in record.mappings:
        topics, source = record.label_in(scheme.slug)
        present = {key for heading in found if heading.scheme is scheme for key in _keys(heading.subject)}
        waiting = record.unknown_headings.get(scheme.slug, [])
        made = None if source == "bulk" and scheme.slug in record.history.chosen_by_hand else _METHODS.get(source)
        for subjects, method in ((topics, made), (waiting, None)):
            missing = [subject for subject in subjects if present.isdisjoint(_keys_in(scheme, subject))]
            taken = [link for field in marc.fields for link in links(field)] if missing and method else []
            for subject, number in zip(missing, count(max(taken, default=0) + 1)):
                field = _field_for(subject, scheme)
                kept.insert(marc, field)
                added.add(field.tag)
                if method:
                    field.subfields.insert(0, link := Subfield("8", f"{number}\\p"))
                    kept.insert(marc, kept.data_field("883", method, [link, Subfield("a", "Classmark")]))
    return added


def _field_for(topic: Subject, scheme: SchemeMapping) -> pymarc.Field:
    tag, code = scheme.tag or TOPICAL, scheme.source
    uri = [Subfield("0", tidy(topic.uri))] if topic.uri else []
    if number := scheme.number_of(topic.notation, topic.heading):
        indicators = "04" if tag == DEWEY else "  "  # from the full edition, and not by the Library of Congress
        subfields = [Subfield("a", tidy(number)), *(uri if tag != DEWEY else ())]
    else:
        # A class without a number cannot stand in a field of numbers, and a plain 650 is the main scheme's.
        if tag in CLASS_FIELDS or (tag == TOPICAL and not code and scheme.slug != MAIN_SLUG):
            tag, code = TOPICAL, scheme.local_code
        indicators = " " + _INDICATORS.get(code, "7" if code else "4")
        code = "" if code in _INDICATORS else code
        main, *subdivisions = tidy(topic.heading).split(SUBDIVISION)
        subfields = [Subfield("a", main), *(Subfield("x", part) for part in subdivisions), *uri]
    return kept.data_field(tag, indicators, subfields + ([Subfield("2", code)] if code else []))


def _keys_in(scheme: SchemeMapping, topic: Subject) -> set[str]:
    """With the class that its number is read as: a topic that is called 005.13/3 comes back as 005.133."""
    number = scheme.number_of(topic.notation, topic.heading)
    return _keys(topic) | ({scheme.class_of(number)} - {""} if number else set())


def _keys_of(topics: Iterable[Subject]) -> set[str]:
    """All by which an import may have taken a heading for one of the topics."""
    return {key for topic in topics for key in (*_keys(topic), *map(_key, topic.all_names))}


def _keys(subject: Subject) -> set[str]:
    # An export names a topic by its path.
    names = (subject.name, subject.name.rpartition(PATH_SEPARATOR)[2].removeprefix("> "))
    return {*map(_key, names), subject.uri, subject.notation} - {""}


@lru_cache(maxsize=50_000)
def _key(name: str) -> str:
    return normal_form(marks_in_order(unpunctuated(name))).replace("ı", "i")  # a capital I may stand for either
