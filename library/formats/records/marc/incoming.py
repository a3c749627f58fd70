"""A MARC record as a Record."""

import re
from typing import Any

import pymarc

from library.formats.record import FURTHER_FIELDS, KOHA, MARC, OAI_IDENTIFIER, FormatError, Record
from library.formats.records.marc import kept
from library.formats.records.marc.description import all_names, description_of, names_in_original_script, other_fields
from library.formats.records.marc.subjects import keywords_in, librarians_keywords, read_labels
from library.formats.records.source import ReadOptions
from library.formats.records.values.fields import record_from, storable
from library.formats.records.values.notes import metadata_from
from library.formats.records.values.titles import marked

_CODED_DATA = re.compile(r"[\d ]{8}[a-z|][\d ?|]{4}")
_OTHER_KINDS = {"z": "an authority", "w": "a classification", **dict.fromkeys("uvxy", "a holdings")}


def record_of(marc: pymarc.Record, options: ReadOptions, fallback_id: str = "") -> Record:
    if kind := _OTHER_KINDS.get(marc.leader[6]):
        raise FormatError(f"This is {kind} record, which describes no document. Export bibliographic records.")
    if _is_unimarc(marc):
        raise FormatError("This is a UNIMARC record, whose fields mean other things. Convert it to MARC 21.")
    described, deleted = description_of(marc), marc.leader[5] == "d"
    identifier, source = _id_of(marc, fallback_id)
    if deleted and identifier:
        return Record(id=identifier, source=source, deleted=True)
    if not (described["title"] or described["abstract"] or described["text"]):
        raise FormatError("The record has no title (245), summary (520) or contents (505). Add one.")
    further = {name: described.pop(name) for name in FURTHER_FIELDS if name in described}
    record = record_from({"id": identifier, "id_source": source, **described, "authors": all_names(marc)})
    for name, value in further.items():  # not as `moved`: its fingerprint has them already, in the whole record
        setattr(record, name, value)
    record.correct("authors", list(filter(None, described["authors"])))
    record.deleted, record.reader = deleted, MARC
    if fallback_id not in ("", identifier):
        record.metadata[OAI_IDENTIFIER] = fallback_id
    read_labels(marc, options.mappings, record)
    record.author_keywords = keywords_in(marc, record)
    record.librarian_keywords = librarians_keywords(marc)
    record.metadata |= metadata_from(note for note, _field in other_fields(marc))
    if names := names_in_original_script(marc):
        record.correct("metadata", record.metadata | {"names_in_original_script": names})
    record.marc = kept.dumps(marc)
    if not record.id:
        numbers = (number for field in marc.get_fields("035") for number in field.get_subfields("a"))
        record.stands_for = next(filter(None, map(marked, numbers)), None)
    return record


def record_in_json(written: Any, options: ReadOptions) -> Record:
    marc = kept.from_json(written)
    if marc is None or not all(len(field.tag) == 3 and field.tag.isascii() for field in marc.fields):
        raise FormatError(
            "The record has a leader, but its fields are not in the form of MARC-in-JSON. Export it again."
        )
    return record_of(marc, options)


def _is_unimarc(marc: pymarc.Record) -> bool:
    """It has its title in 200, which MARC 21 does not use, and dates and codes in 100, where that has the author."""
    if "245" in marc:
        return False
    return "200" in marc or any(_CODED_DATA.match(field.get("a", "")) for field in marc.get_fields("100"))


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
