"""MARCXML: a collection, a single record, or the records of an SRU response."""

import re
from collections.abc import Iterable, Iterator

import pymarc

from library.formats import xml
from library.formats.record import FormatError, Record, Row
from library.formats.records import xml_records
from library.formats.records.marc import kept
from library.formats.records.marc.incoming import record_of
from library.formats.records.marc.outgoing import marc_of
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.markup import DECLARATION, as_ascii, escaped, root_name

NAMESPACE = "http://www.loc.gov/MARC21/slim"
_FIELD = re.compile(r"<(?:\w+:)?(?:controlfield|datafield)\s")


def matches(name: str, head: bytes) -> bool:
    root = root_name(head)
    if root in ("", "html"):
        return False
    return bool(_FIELD.search(as_ascii(head))) or (root == "collection" and NAMESPACE in as_ascii(head))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    for number, element in xml_records.records(source, ["record"]):
        if isinstance(element, FormatError):
            yield Row(source.name, number, error=str(element))
        else:
            yield source.row(number, record_in, element, options)


def record_in(element: xml.Element, options: ReadOptions, fallback_id: str = "") -> Record:
    """The MARC record that is this element or lies inside it. Many exports leave the namespace out."""
    leader, fields = "", []
    for child in element.iter("{*}leader", "{*}controlfield", "{*}datafield"):
        if child.tag.endswith("leader"):
            leader = child.text or ""
        elif len(tag := child.get("tag", "")) != 3 or not tag.isascii():
            raise FormatError(f"A field has the tag “{tag[:20]}”, but MARC's have three characters. Correct it.")
        elif child.tag.endswith("controlfield"):
            fields.append(kept.control_field(tag, child.text or ""))
        else:
            subfields = [pymarc.Subfield(part.get("code") or " ", part.text or "") for part in child]
            indicators = (child.get("ind1") or " ")[0] + (child.get("ind2") or " ")[0]
            fields.append(kept.data_field(tag, indicators, subfields))
    return record_of(kept.new_record(leader, fields), options, fallback_id)


def write(records: Iterable[Record]) -> Iterator[bytes]:
    yield f'{DECLARATION}<collection xmlns="{NAMESPACE}">\n'.encode()
    for record in records:
        yield element_of(marc_of(record)).encode()
    yield b"</collection>\n"


def element_of(marc: pymarc.Record, attributes: str = "") -> str:
    fields = "".join(map(_field, marc.fields))
    return f"<record{attributes}>\n  <leader>{escaped(str(marc.leader))}</leader>\n{fields}</record>\n"


def _field(field: pymarc.Field) -> str:
    tag = escaped(field.tag)
    if field.control_field:
        return f'  <controlfield tag="{tag}">{escaped(field.data or "")}</controlfield>\n'
    first, second = escaped(field.indicator1), escaped(field.indicator2)
    subfields = "".join(
        f'<subfield code="{escaped(code)}">{escaped(value)}</subfield>' for code, value in field.subfields
    )
    return f'  <datafield tag="{tag}" ind1="{first}" ind2="{second}">{subfields}</datafield>\n'
