"""Dublin Core XML, simple or qualified, outside an OAI-PMH response. `oai` reads and writes those."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterator

from library.formats import xml
from library.formats.record import FormatError, Record, Row, Subject
from library.formats.records import xml_records
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.fields import record_from
from library.formats.records.values.languages import first_language
from library.formats.records.values.markup import as_ascii, escaped, root_name
from library.formats.records.values.titles import title_or_opening

NAMESPACE = "http://purl.org/dc/elements/1.1/"
TERMS = (f"{{{NAMESPACE}}}*", "{http://purl.org/dc/terms/}*")

_CONTAINERS = ("record", "dc", "qualifieddc")
_CONTAINER = re.compile(rf"<(?:\w+:)?(?:{'|'.join(_CONTAINERS)})[\s>]")
_RESOURCE = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}resource"
_URI = re.compile(r"(?:https?://|urn:)\S+")
# The elements of simple Dublin Core that a Record has no field for. They pass through its metadata.
_OTHERS = ("contributor", "type", "format", "source", "relation", "coverage")


def matches(name: str, head: bytes) -> bool:
    # Pages, drawings and flat ODT files describe themselves in Dublin Core too, but hold no records.
    text = as_ascii(head)
    return root_name(head) not in ("", "html") and "http://purl.org/dc/" in text and bool(_CONTAINER.search(text))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    for number, element in xml_records.records(source, _CONTAINERS):
        if isinstance(element, FormatError):
            yield Row(source.name, number, error=str(element))
        else:
            # No dc:identifier serves as the id: it may be an ISSN, which many records share.
            yield source.row(number, record_in, element, options, element.findtext("{*}header/{*}identifier"))


def record_in(element: xml.Element, options: ReadOptions, identifier: str | None, source: str = "") -> Record:
    values: defaultdict[str, list[str]] = defaultdict(list)
    subjects: list[Subject] = []
    for term in element.iter(*TERMS):
        name = term.tag.rpartition("}")[2]
        text = _tidy("".join(term.itertext()) if len(term) else term.text or "")
        if name == "subject":
            subjects += _subjects(text, term.get(_RESOURCE, ""), options.known_topics)
        elif text:
            values[name].append(text)

    def take(*names: str) -> list[str]:
        return list(dict.fromkeys(value for name in names for value in values.pop(name, ())))

    title, *other_titles = take("title") or [""]
    abstract = "\n\n".join(take("abstract", "description"))
    # Repositories also list the moments at which they took the item in.
    day, *other_days = sorted(take("issued", "date", "created"), key=lambda day: ":" in day) or [""]
    language = first_language(take("language"))
    record = record_from(
        {
            "id": identifier,
            "id_source": source,
            "title": title,
            "text": "\n\n".join(take("tableOfContents")),
            "abstract": abstract,
            "language": language,
            "authors": take("creator"),
            "date": day,
            "publisher": "; ".join(take("publisher")),
            "identifiers": take("identifier"),
            "rights": "\n".join(take("rights", "license")),
        },
        ReadOptions(date_order=options.date_order),
    )
    record.topics = list(dict.fromkeys(subjects))
    rest = {**values, "other_titles": other_titles, "other_dates": other_days}
    record.metadata.update({name: items for name, items in rest.items() if items})
    return record


def elements_of(record: Record) -> str:
    """The record as elements of simple Dublin Core, with the prefix dc."""
    terms = {
        "title": [title_or_opening(record), *_kept(record, "other_titles")],
        "creator": record.authors,
        "subject": [topic.heading for topic in record.topics],
        "description": [record.abstract],
        "publisher": [record.publisher],
        "date": [record.date],
        "identifier": record.identifiers,
        "language": [record.language],
        "rights": record.rights.split("\n"),
        **{name: _kept(record, name) for name in _OTHERS},
    }
    return "".join(
        f"    <dc:{name}>{escaped(text)}</dc:{name}>\n" for name, texts in terms.items() for text in texts if text
    )


def _kept(record: Record, key: str) -> list[str]:
    value = record.metadata.get(key)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _tidy(text: str) -> str:
    """Without the line breaks and indents of the XML's layout. A blank line still parts paragraphs."""
    paragraphs = re.split(r"\n[ \t]*\n", text) if "\n" in text else [text]
    return unicodedata.normalize("NFC", "\n\n".join(" ".join(part.split()) for part in paragraphs if part.strip()))


def _subjects(text: str, uri: str, known: Container[str]) -> list[Subject]:
    if uri or _URI.fullmatch(text):
        return [Subject(text or uri, uri or text)]
    # Dublin Core's usage guide has several keywords in one element parted by semicolons.
    names = [text] if text in known else text.split(";")
    return [Subject(name.strip()) for name in names if name.strip()]
