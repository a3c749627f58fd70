"""A Record as a MARC record: the one it came as, with the library's corrections, or a new one."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import count

import pymarc
from pymarc import Subfield

from classifier.languages import normal_form
from library.formats.record import PATH_SEPARATOR, Record, Subject
from library.formats.records.marc import describing, kept
from library.formats.records.marc.punctuation import tidy, unpunctuated
from library.formats.records.marc.subjects import SUBDIVISION, Heading, headings, links
from library.formats.records.values.markup import writable
from library.formats.records.values.titles import mark_of, marked

# A new monograph in Unicode, at abbreviated level, with ISBD punctuation omitted.
_LEADER = "00000nam a22000003c 4500"
# 883's first indicator: fully machine-generated, or partly, where people accepted suggestions in bulk.
_METHODS = {"model": "0", "bulk": "1"}
_BY_LIBRARIAN = ("review", "bulk", "spot_check")


def marc_of(record: Record) -> pymarc.Record:
    if record.marc and (marc := kept.loads(record.marc)) is not None:
        changed = describing.correct(marc, record) | _withdraw_headings(marc, record)
    else:
        marc, changed = kept.new_record(_LEADER, []), True
        describing.describe(marc, record)
    if record.id:
        _identify(marc, record.id, record.source)
    elif changed and record.stands_for:
        _mark(marc, record)
    _add_topics(marc, record)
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
    if not (withdrawn := _withdrawn(marc, record)):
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


def _withdrawn(marc: pymarc.Record, record: Record) -> list[Heading]:
    """Only a heading that once was a label can have been taken away. All others are the cataloguer's business."""
    history, found = record.history, list(headings(marc))
    current, former = _keys_of(record.topics), _keys_of(history.former_topics)
    preferred = {key for topic in record.topics for key in _keys(topic)}
    by_librarian = record.label_source in _BY_LIBRARIAN
    # A person's label replaces the controlled headings, unless they came later and the library kept its own topics.
    replaced = record.topics and record.label_source != "model" and not (by_librarian and history.marc_replaced)
    guesses_were_labels = all(heading.source for heading in found if heading.is_controlled)
    ours = {link for note in marc.get_fields("883") if note.get("a") == "Classmark" for link in links(note)}

    def is_withdrawn(heading: Heading) -> bool:
        subject = heading.subject
        if subject.uri in former and subject.uri not in current:  # even if its successor has the same name
            return True
        # A merged topic's name lives on among the other names of the topic that took it in, so the order matters.
        for keys, verdict in ((preferred, False), (former, True), (current, False)):
            if not keys.isdisjoint(_keys(subject)):
                return verdict
        if record.topics and not ours.isdisjoint(links(heading.field)):
            return True
        was_label = heading.is_controlled and (not heading.source or (by_librarian and guesses_were_labels))
        return bool(replaced) and was_label

    return list(filter(is_withdrawn, found))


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
        kept.insert(marc, kept.data_field("650", " 4", subfields))
        if method:
            kept.insert(marc, kept.data_field("883", method, [*link, Subfield("a", "Classmark")]))


def _keys_of(topics: Iterable[Subject]) -> set[str]:
    """All by which an import may have taken a heading for one of the topics."""
    return {key for topic in topics for key in (*_keys(topic), *map(_key, topic.all_names))}


def _keys(subject: Subject) -> set[str]:
    # An export names a topic by its path.
    names = (subject.name, subject.name.rpartition(PATH_SEPARATOR)[2].removeprefix("> "))
    return {*map(_key, names), subject.uri, subject.notation} - {""}


@lru_cache(maxsize=50_000)
def _key(name: str) -> str:
    return normal_form(unpunctuated(name)).replace("ı", "i")  # a capital I may stand for either
