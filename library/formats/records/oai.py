"""OAI-PMH responses: read with Dublin Core or MARCXML inside, written with simple Dublin Core."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from library.formats import xml
from library.formats.record import FormatError, Record, Row, Subject
from library.formats.records import dublin_core, xml_records
from library.formats.records.marc import marcxml
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.fields import LABEL_SOURCES
from library.formats.records.values.markup import DECLARATION, escaped, root_name
from library.formats.records.values.titles import mark_of, marked

_NAMESPACE = "http://www.openarchives.org/OAI/2.0/"
_DC = f'<oai_dc:dc xmlns:oai_dc="{_NAMESPACE}oai_dc/" xmlns:dc="{dublin_core.NAMESPACE}">'
# Simple Dublin Core cannot give a subject's URI or say that a model chose it. The protocol's <about> can.
_FILING = "urn:classmark:filing"


def matches(name: str, head: bytes) -> bool:
    return root_name(head) in ("OAI-PMH", "ListRecords")


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    for number, element in xml_records.records(source, ["record", "error", "header"]):
        if isinstance(element, FormatError):
            yield Row(source.name, number, error=str(element))
        elif element.tag.endswith("record"):
            yield source.row(number, _own_record, element, options)
        elif element.tag.endswith("header"):
            raise FormatError("This response lists only identifiers. Harvest with the verb ListRecords.")
        elif (code := element.get("code", "")) != "noRecordsMatch":
            raise FormatError(f"The repository answered with the error “{code[:50]}”. Harvest it again.")


def _own_record(element: xml.Element, options: ReadOptions) -> Record:
    """An export's mark stands where the id would, and is none."""
    record = _record(element, options)
    if stands_for := marked(record.id or ""):
        record.id, record.stands_for = None, stands_for
    return record


def _record(element: xml.Element, options: ReadOptions) -> Record:
    identifier = element.findtext("{*}header/{*}identifier", "").strip()
    if element.find("{*}header[@status='deleted']") is not None:
        return Record(id=identifier or None, deleted=True)
    metadata = element.find("{*}metadata")
    if metadata is not None and metadata.find(".//{*}datafield") is not None:
        return marcxml.record_in(metadata, options, identifier)
    if metadata is None or next(metadata.iter(*dublin_core.TERMS), None) is None:
        raise FormatError("The record holds neither Dublin Core nor MARCXML. Harvest with metadataPrefix=oai_dc.")
    filing = element.find(f"{{*}}about/{{{_FILING}}}filing")
    if filing is None:
        return dublin_core.record_in(metadata, options, identifier)
    exported = {
        topic.text: Subject(topic.get("path") or topic.text, topic.get("uri", ""), topic.get("notation", ""))
        for topic in filing
        if topic.text
    }
    options = replace(options, known_topics=frozenset(exported))
    record = dublin_core.record_in(metadata, options, identifier, filing.get("idSource", ""))
    source = filing.get("labelSource", "")
    # Subjects that were added since the export are a person's, and a model's must not pass among them.
    added = [topic for topic in record.topics if topic.name not in exported]
    if added and source in ("model", "bulk"):
        record.topics = added
    record.topics = [exported.get(topic.name, topic) for topic in record.topics]
    record.label_source = source if record.topics and not added and source in LABEL_SOURCES else ""
    return record


def write(records: Iterable[Record]) -> Iterator[bytes]:
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    yield (
        f'{DECLARATION}<OAI-PMH xmlns="{_NAMESPACE}">\n<responseDate>{now}</responseDate>\n'
        '<request verb="ListRecords" metadataPrefix="oai_dc">urn:classmark:export</request>\n<ListRecords>\n'
    ).encode()
    for record in records:
        yield (
            f"<record>\n  <header><identifier>{escaped(record.id or mark_of(record))}</identifier>"
            f"<datestamp>{now}</datestamp></header>\n"
            f"  <metadata>{_DC}\n{dublin_core.elements_of(record)}  </oai_dc:dc></metadata>\n"
            f"{_about(record)}</record>\n"
        ).encode()
    yield b"</ListRecords>\n</OAI-PMH>\n"


def _about(record: Record) -> str:
    if not (record.topics or record.source):
        return ""
    topics = "".join(
        f"<topic{_attributes(uri=topic.uri, notation=topic.notation, path=topic.name)}>{escaped(topic.heading)}</topic>"
        for topic in record.topics
    )
    attributes = _attributes(xmlns=_FILING, idSource=record.source, labelSource=record.label_source)
    return f"  <about><filing{attributes}>{topics}</filing></about>\n"


def _attributes(**values: str) -> str:
    return "".join(f' {name}="{escaped(value)}"' for name, value in values.items() if value)
