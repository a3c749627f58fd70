"""The formats in which a record goes to harvesters. Each names the record's public page."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from library.formats.record import Record
from library.formats.records.values.markup import escaped
from library.services.harvesting.offering import IDENTIFIER_PREFIX

OAI = "http://www.openarchives.org/OAI/2.0/"


@dataclass(frozen=True)
class Offered:
    record: Record
    key: str  # its lasting number here
    address: str
    filing_schema: str


@dataclass(frozen=True)
class Format:
    namespace: str
    schema: str
    write: Callable[[Offered, str], str]  # given the attributes that locate its schema

    def body(self, offered: Offered) -> str:
        # The id and source under which it came, and its file's digest, are the library's own business.
        record = replace(offered.record, id=None, source="", stands_for=None)
        return self.write(replace(offered, record=record), located(self.namespace, self.schema))


def located(namespace: str, schema: str) -> str:
    return f' xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="{namespace} {escaped(schema)}"'


def _dublin_core(offered: Offered, attributes: str) -> str:
    from library.formats.records import oai

    # By the last, the library knows a copy of its own record when it harvests one.
    identifiers = [offered.address, *offered.record.identifiers, IDENTIFIER_PREFIX + offered.key]
    record = replace(offered.record, identifiers=identifiers)
    return oai.metadata_of(record, attributes) + oai.about(record, located(oai.FILING, offered.filing_schema))


def _marc(offered: Offered, attributes: str) -> str:
    from pymarc import Subfield

    from library.formats.records.marc import kept, marcxml
    from library.formats.records.marc.outgoing import marc_of

    marc = marc_of(offered.record)
    # Two catalogues may have used one number. As MARC 21 provides, it moves to 035 and ours takes its place.
    number, agency = ((((field := marc.get(tag)) and field.data) or "").strip() for tag in ("001", "003"))
    kept.remove(marc, marc.get_fields("001", "003"))
    kept.insert(marc, kept.control_field("001", offered.key))
    former = f"({agency}){number}" if agency else number
    if number and all(field.get("a") != former for field in marc.get_fields("035")):
        kept.insert(marc, kept.data_field("035", "  ", [Subfield("a", former)]))
    kept.insert(marc, kept.data_field("856", "4 ", [Subfield("u", offered.address)]))
    marc.fields.sort(key=lambda field: not field.control_field)  # the schema wants those first
    element = marcxml.element_of(marc, f' xmlns="{marcxml.NAMESPACE}"{attributes}')
    return f"<metadata>{element}</metadata>\n"


_MARC = Format("http://www.loc.gov/MARC21/slim", "http://www.loc.gov/standards/marcxml/schema/MARC21slim.xsd", _marc)
# Harvesters ask for MARCXML by either name.
FORMATS = {"oai_dc": Format(f"{OAI}oai_dc/", f"{OAI}oai_dc.xsd", _dublin_core), "marcxml": _MARC, "marc21": _MARC}
