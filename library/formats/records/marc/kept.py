"""A whole MARC record as the text in `Record.marc`: MARC-in-JSON, which has no limits of length."""

from typing import Any

import orjson
import pymarc
from pymarc import Field, Indicators, Subfield

from library.formats.records.marc.subjects import SUBJECT_TAGS


def new_record(leader: str, fields: list[Field]) -> pymarc.Record:
    marc = pymarc.Record()
    marc.fields = fields
    # Every position is kept but those that describe the file: it is Unicode now, in MARC 21's structure.
    leader = leader.encode("ascii", "replace").decode().ljust(24)
    marc.leader = pymarc.Leader(f"{leader[:9]}a22{leader[12:20]}4500")
    return marc


def control_field(tag: str, data: str) -> Field:
    """pymarc goes by the tag, and would drop the data of a local control field such as Aleph's FMT."""
    field = Field(tag)
    field.control_field, field.data = True, data
    return field


def data_field(tag: str, indicators: str, subfields: list[Subfield]) -> Field:
    field = Field(tag)
    field.control_field, field.subfields = False, subfields
    field.indicators = Indicators(*indicators.ljust(2)[:2])
    return field


def insert(marc: pymarc.Record, new: Field) -> None:
    """After the last field with a lower or equal tag. Records are not sorted: 9XX may come before 010."""
    place = len(marc.fields)
    while place and marc.fields[place - 1].tag > new.tag:
        place -= 1
    marc.fields.insert(place, new)


def remove(marc: pymarc.Record, fields: list[Field]) -> None:
    """With the 880 fields that say the same in another script: "$6 880-02" in a 650 is answered by "$6 650-02"."""
    if not fields:
        return
    pairs = {f"{field.tag}-{link[4:6]}" for field in fields for link in field.get_subfields("6")}
    gone = fields + [field for field in marc.get_fields("880") if field.get("6", "")[:6] in pairs]
    marc.fields = [field for field in marc.fields if field not in gone]


def dumps(marc: pymarc.Record) -> str:
    return orjson.dumps(marc.as_dict()).decode()


def loads(text: str) -> pymarc.Record | None:
    """The record, or None for text that is not one: any JSON record may have a key called "marc"."""
    try:
        return from_json(orjson.loads(text))
    except ValueError:
        return None


def from_json(kept: Any) -> pymarc.Record | None:
    try:
        fields = [_field(tag, content) for entry in kept["fields"] for tag, content in entry.items()]
        return new_record(kept["leader"], fields)
    except (ValueError, TypeError, KeyError, AttributeError):
        return None


def description(text: str) -> str:
    """What tells one record from another: not its subjects, nor the leader, which gives its length."""
    marc = loads(text)
    if marc is None:
        return text
    fields = [field for field in marc.fields if field.tag not in SUBJECT_TAGS]
    return dumps(new_record("", fields))


def _field(tag: str, content: str | dict) -> Field:
    if isinstance(content, str):
        return control_field(tag, content)
    subfields = [Subfield(code, str(value)) for entry in content["subfields"] for code, value in entry.items()]
    return data_field(tag, content["ind1"] + content["ind2"], subfields)
