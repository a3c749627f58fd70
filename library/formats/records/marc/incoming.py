"""A MARC record as a Record."""

import pymarc

from library.formats.record import FormatError, Record
from library.formats.records.fields import record_from
from library.formats.records.marc import kept
from library.formats.records.marc.description import description_of
from library.formats.records.marc.subjects import subjects_of
from library.formats.records.source import ReadOptions
from library.formats.records.titles import marked

_OTHER_KINDS = {"z": "an authority", "w": "a classification", **dict.fromkeys("uvxy", "a holdings")}


def record_of(marc: pymarc.Record, options: ReadOptions, fallback_id: str = "") -> Record:
    if kind := _OTHER_KINDS.get(marc.leader[6]):
        raise FormatError(f"This is {kind} record, which describes no document. Export bibliographic records.")
    described = description_of(marc)
    if not (described["title"] or described["abstract"] or described["text"]):
        raise FormatError(
            "The record has no title (245), summary (520) or contents (505). Add one, or, if it is UNIMARC, "
            "convert it to MARC 21."
        )
    record = record_from(
        {"id": _control(marc, "001").strip() or fallback_id, "id_source": _control(marc, "003"), **described}
    )
    record.topics, record.label_source = subjects_of(marc, options.known_topics)
    record.marc = kept.dumps(marc)
    if not record.id:
        numbers = (number for field in marc.get_fields("035") for number in field.get_subfields("a"))
        record.stands_for = next(filter(None, map(marked, numbers)), None)
    return record


def _control(marc: pymarc.Record, tag: str) -> str:
    return (field.data or "") if (field := marc.get(tag)) is not None else ""
