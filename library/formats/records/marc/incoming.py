"""A MARC record as a Record."""

import re

import pymarc

from library.formats.record import KOHA, OAI_IDENTIFIER, FormatError, Record
from library.formats.records.marc import kept
from library.formats.records.marc.description import description_of
from library.formats.records.marc.subjects import read_labels
from library.formats.records.source import ReadOptions
from library.formats.records.values.fields import record_from, storable
from library.formats.records.values.titles import marked

_OTHER_KINDS = {"z": "an authority", "w": "a classification", **dict.fromkeys("uvxy", "a holdings")}


def record_of(marc: pymarc.Record, options: ReadOptions, fallback_id: str = "") -> Record:
    if kind := _OTHER_KINDS.get(marc.leader[6]):
        raise FormatError(f"This is {kind} record, which describes no document. Export bibliographic records.")
    described, deleted = description_of(marc), marc.leader[5] == "d"
    identifier, source = _id_of(marc, fallback_id)
    if deleted and identifier:
        return Record(id=identifier, source=source, deleted=True)
    if not (described["title"] or described["abstract"] or described["text"]):
        raise FormatError(
            "The record has no title (245), summary (520) or contents (505). Add one, or, if it is UNIMARC, "
            "convert it to MARC 21."
        )
    record = record_from({"id": identifier, "id_source": source, **described})
    record.deleted = deleted
    if fallback_id not in ("", identifier):
        record.metadata[OAI_IDENTIFIER] = fallback_id
    read_labels(marc, options.mappings, record)
    record.marc = kept.dumps(marc)
    if not record.id:
        numbers = (number for field in marc.get_fields("035") for number in field.get_subfields("a"))
        record.stands_for = next(filter(None, map(marked, numbers)), None)
    return record


def _id_of(marc: pymarc.Record, fallback_id: str) -> tuple[str, str]:
    """The record's id and its source."""
    if identifier := _control(marc, "001") or fallback_id:
        return identifier, _control(marc, "003")
    for field in marc.get_fields("999"):
        # Other systems keep their copies in 999, with a copy's number in $c and much else beside it.
        is_kohas = [code for code, _value in field.subfields] in (["c"], ["c", "d"])
        if is_kohas and re.fullmatch("[0-9]{1,18}", number := field["c"].strip()):
            return number, KOHA
    return "", _control(marc, "003")


def _control(marc: pymarc.Record, tag: str) -> str:
    return storable(field.data or "").strip() if (field := marc.get(tag)) is not None else ""
