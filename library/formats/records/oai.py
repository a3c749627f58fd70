"""OAI-PMH responses: read with Dublin Core or MARCXML inside, written with simple Dublin Core."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from html import unescape
from urllib.parse import quote

from library.formats import xml
from library.formats.record import MAIN_SLUG, FormatError, Record, Row, Subject
from library.formats.records import dublin_core, xml_records
from library.formats.records.marc import marcxml
from library.formats.records.source import ReadOptions, Source, Surroundings
from library.formats.records.values.fields import LABEL_SOURCES
from library.formats.records.values.markup import DECLARATION, as_ascii, escaped, root_name
from library.formats.records.values.notes import metadata_from
from library.formats.records.values.titles import mark_of, marked
from library.formats.scheme_mapping import SchemeMapping, scheme_for

NAMESPACE = "http://www.openarchives.org/OAI/2.0/"
DC_NAMESPACE = f"{NAMESPACE}oai_dc/"
# Simple Dublin Core cannot give a subject's scheme or URI, or say that a model chose it. The protocol's <about> can.
FILING = "urn:classmark:filing"
_ASKED_WITH = re.compile(r"""<(?:\w+:)?request\s[^>]*resumptionToken=["']([^"']+)""")
_HEAD_BYTES, _MOST_HELD = 4096, 10_000


def matches(name: str, head: bytes) -> bool:
    return root_name(head) in ("OAI-PMH", "ListRecords")


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    held: list[Row] = []  # from the latest record on, since that gets the warning of further pages
    try:
        for row in _rows(source, options):
            if isinstance(row, str):
                if held and held[0].record:
                    held[0].record.warnings.append(row)
                continue
            if (row.record and not row.record.deleted) or len(held) > _MOST_HELD:
                yield from held
                held = []
            held.append(row)
    except FormatError:
        yield from held
        raise
    yield from held


def _rows(source: Source, options: ReadOptions) -> Iterator[Row | str]:
    """The rows, and then a warning if the list goes on in a page that is not there."""
    for number, element in xml_records.records(source, ["record", "error", "header", "resumptionToken"]):
        if isinstance(element, FormatError):
            yield Row(source.name, number, error=str(element))
        elif element.tag.endswith("record"):
            yield source.row(number, _own_record, element, options)
        elif element.tag.endswith("resumptionToken"):
            if (token := (element.text or "").strip()) and not _is_continued(source.folder, token):
                yield _more_pages(element.get("completeListSize", ""), number - 1)
        elif element.tag.endswith("header"):
            raise FormatError("This response lists only identifiers. Harvest with the verb ListRecords.")
        elif (code := element.get("code", "")) != "noRecordsMatch":
            raise FormatError(f"The repository answered with the error “{code[:50]}”. Harvest it again.")


def _is_continued(folder: Surroundings, token: str) -> bool:
    """A page repeats the token that it was asked for with. Where none does, any other page may be the next."""
    if "oai" not in folder.known:
        pages = [head for name in folder.names if matches(name, head := _start_of(folder, name))]
        tokens = {unescape(token) for head in pages for token in _ASKED_WITH.findall(as_ascii(head))}
        folder.known["oai"] = len(pages), tokens
    count, tokens = folder.known["oai"]
    return not {token, quote(token, safe="")}.isdisjoint(tokens) if tokens else count > 1


def _start_of(folder: Surroundings, name: str) -> bytes:
    with suppress(FormatError, zlib.error), folder.look_at(name).open() as stream:
        head = stream.read(_HEAD_BYTES)
        return zlib.decompressobj(31).decompress(head, _HEAD_BYTES) if head.startswith(b"\x1f\x8b\x08") else head
    return b""


def _more_pages(size: str, count: int) -> str:
    if re.fullmatch("[0-9]{1,12}", size):
        return (
            f"This response has only {count:,} of a list's {int(size):,} records, and its next page did not come "
            "with it. Save every page in one folder, following the resumptionToken, and import the folder."
        )
    return (
        "This response has only a part of a list, and its next page did not come with it. "
        "Save every page in one folder, following the resumptionToken, and import the folder."
    )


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
    if filings := element.findall(f"{{*}}about/{{{FILING}}}filing"):
        return _exported_record(metadata, filings, options, identifier)
    record = dublin_core.record_in(metadata, options, identifier)
    _read_dewey_sets(element, options, record)
    return record


def _read_dewey_sets(element: xml.Element, options: ReadOptions, record: Record) -> None:
    """Many repositories give a record's Dewey class only as a set that it is in: ddc:510."""
    scheme = scheme_for("ddc", options.mappings)
    if scheme and scheme.tag and not record.label_in(scheme.slug)[0]:
        sets = [(spec.text or "").strip() for spec in element.iterfind("{*}header/{*}setSpec")]
        classes = (scheme.class_of(name.rpartition(":")[2]) for name in sets if name.startswith("ddc:"))
        if numbers := list(dict.fromkeys(filter(None, classes))):
            record.set_label(scheme.slug, [Subject(number, notation=number) for number in numbers])


def _exported_record(
    metadata: xml.Element, filings: list[xml.Element], options: ReadOptions, identifier: str
) -> Record:
    """An export's topics are those of its <about> that still stand in the record. Anything else was added since."""
    listed = {_term_of(topic) for filing in filings for topic in filing}
    names = ("keyword", "librarianKeyword", "type", "field")
    keywords, librarians, kinds, notes = (filings[0].findall(f"{{*}}{name}") for name in names)
    standing = set()
    for term in list(metadata.iter("{*}subject", "{*}type", "{*}description")):
        if (key := (term.tag.rpartition("}")[2], dublin_core.text_of(term))) in listed:
            standing.add(key)
            term.tag = "listed"  # no term of Dublin Core, so it is not read again
    roles = defaultdict(list)  # a name goes out once, however many roles it has
    for person in filings[0].iterfind("{*}contributor"):
        roles["contributor", dublin_core.text_of(person)].append(person.get("role", ""))
    terms = [
        term._replace(qualifier=qualifier)
        for term in dublin_core.terms_in(metadata)
        for qualifier in roles.get((term.name, term.text), [term.qualifier])
    ]
    more = {
        "id": identifier,
        "id_source": filings[0].get("idSource", ""),
        "author_keywords": [word.text for word in keywords if _term_of(word) in standing],
        "librarian_keywords": [word.text for word in librarians if _term_of(word) in standing],
        "metadata": metadata_from((one.get("name", ""), one.text or "") for one in notes if _term_of(one) in standing),
        "document type": [kind.text for kind in kinds if _term_of(kind) in standing],
    }
    record = dublin_core.record_of(terms, options, more)
    for filing in filings:
        slug, source = filing.get("scheme", MAIN_SLUG), filing.get("labelSource", "")
        exported, waiting = (
            [
                Subject(topic.get("path") or topic.text, topic.get("uri", ""), topic.get("notation", ""))
                for topic in filing.iterfind(f"{{*}}{kind}")
                if topic.text and _term_of(topic) in standing
            ]
            for kind in ("topic", "unknown")
        )
        if waiting:
            record.unknown_headings[slug] = waiting
        # Added subjects are a person's, and a model's must not pass among them.
        added = record.label_in(slug)[0]
        topics = added if added and source in ("model", "bulk") else exported + added
        if topics:
            record.set_label(slug, topics, source if not added and source in LABEL_SOURCES else "")
    return record


def _term_of(topic: xml.Element) -> tuple[str, str]:
    return topic.get("element", "subject"), dublin_core.text_of(topic)


def write(records: Iterable[Record]) -> Iterator[bytes]:
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    yield (
        f'{DECLARATION}<OAI-PMH xmlns="{NAMESPACE}">\n<responseDate>{now}</responseDate>\n'
        '<request verb="ListRecords" metadataPrefix="oai_dc">urn:classmark:export</request>\n<ListRecords>\n'
    ).encode()
    for record in records:
        yield (
            f"<record>\n  <header><identifier>{escaped(record.id or mark_of(record))}</identifier>"
            f"<datestamp>{now}</datestamp></header>\n{metadata_of(record)}{about(record)}</record>\n"
        ).encode()
    yield b"</ListRecords>\n</OAI-PMH>\n"


def metadata_of(record: Record, attributes: str = "") -> str:
    start = f'<oai_dc:dc xmlns:oai_dc="{DC_NAMESPACE}" xmlns:dc="{dublin_core.NAMESPACE}"{attributes}>'
    return f"  <metadata>{start}\n{dublin_core.elements_of(record)}  </oai_dc:dc></metadata>\n"


def about(record: Record, attributes: str = "") -> str:
    return "".join(_about(record, scheme, attributes) for scheme in record.mappings)


def _about(record: Record, scheme: SchemeMapping, attributes: str) -> str:
    topics, known = "", len(record.label_in(scheme.slug)[0])
    for place, topic in enumerate(dublin_core.headings_in(record, scheme)):
        kind = "topic" if place < known else "unknown"
        name, text = dublin_core.term_for(topic, scheme)
        details = _attributes(
            element="" if name == "subject" else name, uri=topic.uri, notation=topic.notation, path=topic.name
        )
        topics += f"<{kind}{details}>{escaped(text)}</{kind}>"
    if scheme.slug == MAIN_SLUG:
        topics += _further_fields(record)
    whose = _attributes(idSource=record.source) if scheme.slug == MAIN_SLUG else _attributes(scheme=scheme.slug)
    if not (topics or (record.source and scheme.slug == MAIN_SLUG)):
        return ""
    source = _attributes(labelSource=record.label_in(scheme.slug)[1])
    return f'  <about><filing xmlns="{FILING}"{attributes}{whose}{source}>{topics}</filing></about>\n'


def _further_fields(record: Record) -> str:
    """Which subjects are keywords, which descriptions are other fields, which type is no label, and who did what."""
    listed = [f"<keyword>{escaped(word)}</keyword>" for word in record.author_keywords]
    listed += [f"<librarianKeyword>{escaped(word)}</librarianKeyword>" for word in record.librarian_keywords]
    for key, note in dublin_core.notes_in(record):
        listed.append(f"<field{_attributes(element='description', name=key)}>{escaped(note)}</field>")
    if record.type and scheme_for("type", record.mappings):
        listed.append(f'<type element="type">{escaped(record.type)}</type>')
    for person in record.contributors:
        if person["role"]:
            details = _attributes(element="contributor", role=person["role"])
            listed.append(f"<contributor{details}>{escaped(person['name'])}</contributor>")
    return "".join(listed)


def _attributes(**values: str) -> str:
    return "".join(f' {name}="{escaped(value)}"' for name, value in values.items() if value)
