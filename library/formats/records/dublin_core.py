"""Dublin Core XML, simple or qualified, outside an OAI-PMH response. `oai` reads and writes those."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from library.formats import xml
from library.formats.record import FormatError, Record, Row, Subject
from library.formats.records import xml_records
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.fields import record_from
from library.formats.records.values.languages import first_language
from library.formats.records.values.markup import as_ascii, escaped, root_name
from library.formats.records.values.titles import title_or_opening
from library.formats.scheme_mapping import (
    CLASS_FIELDS,
    CLASSIFICATIONS,
    GENRE,
    SchemeMapping,
    scheme_for,
    scheme_with_uri,
)

NAMESPACE = "http://purl.org/dc/elements/1.1/"
_DSPACE_FIELD = "{http://www.dspace.org/xmlns/dspace/dim}field"
TERMS = (f"{{{NAMESPACE}}}*", "{http://purl.org/dc/terms/}*", _DSPACE_FIELD)

_CONTAINERS = ("record", "dc", "qualifieddc")
_CONTAINER = re.compile(rf"<(?:\w+:)?(?:{'|'.join(_CONTAINERS)})[\s>]")
_RESOURCE = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}resource"
_URI = re.compile(r"(?:https?://|urn:)\S+")
# The elements of simple Dublin Core that a Record has no field for. They pass through its metadata.
_OTHERS = ("contributor", "type", "format", "source", "relation", "coverage")
_OTHER_SUBJECTS = "other_subjects"  # likewise, those of a vocabulary that is none of the library's schemes

_QUALIFIERS = ("{http://www.w3.org/2001/XMLSchema-instance}type", "scheme")
_CLASSIFICATIONS, _THESAURI = (*CLASSIFICATIONS, "lcc", "nlm"), ("lcsh", "mesh")  # those that DCMI lists
# How simple Dublin Core names a vocabulary: "ddc:510", or in OpenAIRE's way.
_PREFIXED = re.compile(
    rf"(?:({'|'.join(_CLASSIFICATIONS + _THESAURI)})|(DDC|UDC)(?=: ?\d)): ?(.+)|info:eu-repo/classification/(\w+)/(.+)"
)
_TYPE_PREFIX = re.compile("^(info:eu-repo/semantics/|doc-type:)")
_VERSION = re.compile(r"(info:eu-repo/semantics/|status-type:)(\w+Version|draft)")  # in dc:type, yet no type
# DSpace's qualifiers that say which term of Dublin Core a field is.
_REFINEMENTS = {"author": "creator", "tableofcontents": "tableOfContents"} | {
    name: name for name in ("abstract", "issued", "created", "accessioned", "available", "provenance", "alternative")
}


class _Term(NamedTuple):
    name: str
    text: str
    qualifier: str = ""  # in lower case
    uri: str = ""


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
    terms = list(_terms(element))
    for term in terms:
        if term.text and term.name != "subject":
            values[term.name].append(term.text)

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
    values[_OTHER_SUBJECTS] = _read_labels(terms, options, record)
    rest = {**values, "other_titles": other_titles, "other_dates": other_days}
    record.metadata.update({name: items for name, items in rest.items() if items})
    return record


def term_for(topic: Subject, scheme: SchemeMapping) -> tuple[str, str]:
    """The element of simple Dublin Core in which a topic goes out, and its text."""
    prefix = next((code for code, tag in CLASSIFICATIONS.items() if tag == scheme.tag), "")
    if prefix and (number := scheme.number_of(topic.notation, topic.heading)):
        return "subject", f"{prefix}:{number}"
    return "type" if scheme.tag == GENRE else "subject", topic.heading


def headings_in(record: Record, scheme: SchemeMapping) -> list[Subject]:
    """Its topics there, and the headings that wait to be mapped."""
    return [*record.label_in(scheme.slug)[0], *record.unknown_headings.get(scheme.slug, ())]


def elements_of(record: Record) -> str:
    """The record as elements of simple Dublin Core, with the prefix dc."""
    filed = [term_for(topic, scheme) for scheme in record.mappings for topic in headings_in(record, scheme)]
    subjects, types = ([text for name, text in filed if name == wanted] for wanted in ("subject", "type"))
    terms = {
        "title": [title_or_opening(record), *_kept(record, "other_titles")],
        "creator": record.authors,
        "subject": [*dict.fromkeys(subjects), *_kept(record, _OTHER_SUBJECTS)],
        "description": [record.abstract],
        "publisher": [record.publisher],
        "date": [record.date],
        "identifier": record.identifiers,
        "language": [record.language],
        "rights": record.rights.split("\n"),
        **{name: _kept(record, name) for name in _OTHERS},
        "type": list(dict.fromkeys([*types, *_kept_types(record)])),
    }
    return "".join(
        f"    <dc:{name}>{escaped(text)}</dc:{name}>\n" for name, texts in terms.items() for text in texts if text
    )


def _kept(record: Record, key: str) -> list[str]:
    value = record.metadata.get(key)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _kept_types(record: Record) -> list[str]:
    """Those that it came with, unless a person's label has taken their place."""
    scheme = scheme_for("type", record.mappings)
    topics, source = record.label_in(scheme.slug) if scheme else ([], "")
    return [text for text in _kept(record, "type") if not topics or source == "model" or _VERSION.fullmatch(text)]


def text_of(element: xml.Element) -> str:
    return _tidy("".join(element.itertext()) if len(element) else element.text or "")


def _terms(record: xml.Element) -> Iterator[_Term]:
    for element in record.iter(*TERMS):
        name, _, qualifier = element.tag.rpartition("}")[2].partition(".")  # <dc:subject.ddc>
        if element.tag == _DSPACE_FIELD:
            if element.get("mdschema") not in ("dc", "dcterms"):
                continue
            name, qualifier = element.get("element", ""), element.get("qualifier", "")
            name = _REFINEMENTS.get(qualifier, name)
        if name not in ("subject", "type"):
            yield _Term(name, text_of(element))
            continue
        stated, text = qualifier or next(filter(None, map(element.get, _QUALIFIERS)), ""), text_of(element)
        if len(element):  # in RDF the vocabulary is an element inside the subject, or is named by dcam:memberOf
            inner = [part.tag for part in element.iterfind("{http://purl.org/dc/terms/}*")]
            inner += [part.get(_RESOURCE, "") for part in element.iter("{*}memberOf")]
            stated, text = stated or next(iter(inner), ""), _tidy(element.findtext(".//{*}value") or "") or text
        yield _Term(name, text, re.split("[:/}]", stated)[-1].strip().lower(), element.get(_RESOURCE, ""))


def _read_labels(terms: list[_Term], options: ReadOptions, record: Record) -> list[str]:
    """Give the record its topics in each scheme. Returns the subjects that belong to none."""
    labels: defaultdict[str, list[Subject]] = defaultdict(list)
    others = []
    for term in terms:
        if term.name == "type":
            if (scheme := scheme_for("type", options.mappings)) and not _VERSION.fullmatch(term.text):
                labels[scheme.slug] += _subjects(_TYPE_PREFIX.sub("", term.text), term.uri, scheme, options)
        elif term.name == "subject":
            bare = _without_prefix(term)
            if scheme := scheme_for(bare.qualifier, options.mappings):
                labels[scheme.slug] += _subjects(bare.text, term.uri, scheme, options, is_qualified=True)
            elif scheme := _scheme_of_unclaimed(bare, options.mappings):
                labels[scheme.slug] += _subjects(term.text, term.uri, scheme, options)
            elif bare.text:
                others.append(f"{bare.qualifier}:{bare.text}")
    for slug, subjects in labels.items():
        if subjects:
            record.set_label(slug, list(dict.fromkeys(subjects)))
    return list(dict.fromkeys(others))


def _without_prefix(term: _Term) -> _Term:
    if not (found := _PREFIXED.fullmatch(term.text)):
        return term
    qualifier, text = filter(None, found.groups())
    return term._replace(text=text, qualifier=qualifier.lower())


def _scheme_of_unclaimed(term: _Term, mappings: Sequence[SchemeMapping]) -> SchemeMapping | None:
    """The main one, unless the subject is of another vocabulary than that."""
    main = mappings[0]
    if known := scheme_with_uri([term.uri or term.text], mappings):
        return known
    if term.qualifier in _CLASSIFICATIONS and (main.controlled or main.evident or main.first_notation([term.text])):
        return None
    return main if main.takes_every_thesaurus or term.qualifier not in _CLASSIFICATIONS + _THESAURI else None


def _tidy(text: str) -> str:
    """Without the line breaks and indents of the XML's layout. A blank line still parts paragraphs."""
    paragraphs = re.split(r"\n[ \t]*\n", text) if "\n" in text else [text]
    return unicodedata.normalize("NFC", "\n\n".join(" ".join(part.split()) for part in paragraphs if part.strip()))


def _subjects(
    text: str, uri: str, scheme: SchemeMapping, options: ReadOptions, *, is_qualified: bool = False
) -> list[Subject]:
    if uri or _URI.fullmatch(text):
        return [Subject(text or uri, uri or text)]
    # Dublin Core's usage guide has several keywords in one element parted by semicolons.
    known = options.scheme_topics.get(scheme.slug, options.known_topics)
    names = [name.strip() for name in ([text] if text in known else text.split(";")) if name.strip()]
    if not (is_qualified and scheme.claim[0] in CLASS_FIELDS):
        return [Subject(name) for name in names]
    # Some repositories give a class by its caption, or have several prefixed numbers in one element.
    numbers = [scheme.class_of(_without_prefix(_Term("subject", name)).text) for name in names]
    return [Subject(number or name, notation=number) for name, number in zip(names, numbers, strict=True)]
