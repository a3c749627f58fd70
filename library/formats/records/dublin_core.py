"""Dublin Core XML, simple or qualified, outside an OAI-PMH response. `oai` reads and writes those."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from library.formats import xml
from library.formats.internal_fields import is_internal, open_metadata
from library.formats.record import INSTITUTION, TYPES, Attachment, FormatError, InLanguage, Record, Row, Subject
from library.formats.records import xml_records
from library.formats.records.source import ReadOptions, Source, nothing_beside
from library.formats.records.values import access, bilingual
from library.formats.records.values.dates import iso_date
from library.formats.records.values.fields import record_from
from library.formats.records.values.further_fields import type_for
from library.formats.records.values.languages import first_language
from library.formats.records.values.markup import as_ascii, escaped, root_name
from library.formats.records.values.notes import notes_of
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
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_URI = re.compile(r"(?:https?://|urn:)\S+")
# The elements of simple Dublin Core that a Record has no field for. They pass through its metadata.
_OTHERS = ("format", "source", "relation", "coverage")
_OTHER_SUBJECTS = "other_subjects"  # likewise, those of a vocabulary that is none of the library's schemes

_QUALIFIERS = ("{http://www.w3.org/2001/XMLSchema-instance}type", "scheme")
_CLASSIFICATIONS, _THESAURI = (*CLASSIFICATIONS, "lcc", "nlm"), ("lcsh", "mesh")  # those that DCMI lists
# How simple Dublin Core names a vocabulary: "ddc:510", or in OpenAIRE's way.
_PREFIXED = re.compile(
    rf"(?:({'|'.join(_CLASSIFICATIONS + _THESAURI)})|(DDC|UDC)(?=: ?\d)): ?(.+)|info:eu-repo/classification/(\w+)/(.+)"
)
_OF_ACCESS = re.compile("embargo|access(?!ion)", re.IGNORECASE)  # in a qualifier
_TYPE_PREFIX = re.compile("^(info:eu-repo/semantics/|doc-type:)")
_VERSION = re.compile(r"(info:eu-repo/semantics/|status-type:)(\w+Version|draft)")  # in dc:type, yet no type
# DSpace's qualifiers that say which term of Dublin Core a field is.
_REFINEMENTS = {"author": "creator", "tableofcontents": "tableOfContents"} | {
    name: name for name in ("abstract", "issued", "created", "accessioned", "available", "provenance", "alternative")
}


class Term(NamedTuple):
    name: str
    text: str
    qualifier: str = ""  # in lower case
    uri: str = ""
    language: str = ""
    is_extra: bool = False  # from another schema of DSpace's than Dublin Core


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
    return record_of(list(terms_in(element)), options, {"id": identifier, "id_source": source})


def record_of(
    terms: list[Term],
    options: ReadOptions,
    more: Mapping[str, Any],
    beside: Callable[[str], Attachment] = nothing_beside,
) -> Record:
    """`more` are the fields that a record has apart from its terms."""
    values: defaultdict[str, list[Term]] = defaultdict(list)
    for term in terms:
        if term.text and term.name != "subject":
            is_note = term.name == "description" and term.qualifier  # such as description.sponsorship
            values[f"{term.name}.{term.qualifier}" if is_note else term.name].append(term)

    def take(*names: str) -> list[str]:
        return list(dict.fromkeys(term.text for name in names for term in values.pop(name, ())))

    def in_languages(*names: str) -> list[InLanguage]:
        return [{"language": term.language, "text": term.text} for name in names for term in values.pop(name, ())]

    language = first_language(take("language"))
    fields, own = bilingual.by_language(language, in_languages("title"), in_languages("abstract", "description"))
    fields["other_titles"] += in_languages("alternative")
    foreign = bilingual.foreign([term.language for term in terms if term.name == "subject"], own)
    keywords = [term for term in terms if term.name == "subject" and term.language in foreign and not term.qualifier]
    kind = next((term.text for term in values["type"] if not _VERSION.fullmatch(term.text)), "")
    # Repositories also list the moments at which they took the item in.
    day, *other_days = sorted(take("issued", "date", "created"), key=lambda day: ":" in day) or [""]
    fields |= {
        "text": "\n\n".join(take("tableOfContents")),
        "language": language,
        "authors": take("creator"),
        "date": day,
        "publisher": "; ".join(take("publisher")),
        "identifiers": take("identifier"),
        "rights": "\n".join(take("rights", "license")),
        "document type": _type_in(kind),  # "type" is a key of its metadata
        "contributors": [{"name": term.text, "role": term.qualifier} for term in values.pop("contributor", ())],
        "author_keywords": [word for term in keywords for word in term.text.split(";")],
    }
    record = record_from(
        {name: value for name, value in (*fields.items(), *more.items()) if value},
        ReadOptions(date_order=options.date_order, order_of_other_dates=options.order_of_other_dates),
        beside,
    )
    rest = {name: [term.text for term in own_terms] for name, own_terms in values.items()}
    rest["type"] = [text for text in rest["type"] if text != record.type]  # a code goes out again as it came
    rest[_OTHER_SUBJECTS] = _read_labels([term for term in terms if term not in keywords], options, record)
    record.metadata.update({name: items for name, items in {**rest, "other_dates": other_days}.items() if items})
    _note_earlier_reading(record, terms)
    record.statements = [(f"{term.name}.{term.qualifier}", term.text) for term in terms if _is_about_access(term)]
    ends = {text for name, text in record.statements if name.startswith("date.")} - {
        term.text for term in terms if not _is_about_access(term)
    }
    if day in ends:  # the end of an embargo is not the document's date
        record.correct("date", next((iso_date(other, "dmy")[0] for other in other_days if other not in ends), ""))
        record.warnings = [warning for warning in record.warnings if day[:50] not in warning]
    return record


def _is_about_access(term: Term) -> bool:
    return bool(_OF_ACCESS.search(term.qualifier)) or term.text.startswith(access.EMBARGO_END)


def _note_earlier_reading(record: Record, terms: list[Term]) -> None:
    """Releases up to 0.3.0 took the first title, joined all descriptions, and kept the further fields as metadata."""

    def texts(*names: str) -> list[str]:
        return [term.text for name in names for term in terms if term.name == name and term.text and not term.is_extra]

    title, *other_titles = dict.fromkeys(texts("title") or [""])
    kept = {name: texts(name) for name in ("type", "contributor", "alternative")} | {"other_titles": other_titles}
    metadata = {key: value for key, value in record.metadata.items() if "." not in key}
    metadata |= {name: items for name, items in kept.items() if items}
    earlier = {"title": title, "abstract": "\n\n".join(dict.fromkeys(texts("abstract", "description")))}
    record.earlier |= {name: value for name, value in earlier.items() if value != getattr(record, name)}
    if metadata != record.metadata_with_moved():
        record.earlier["metadata"] = metadata


def _type_in(text: str) -> str:
    return type_for(_TYPE_PREFIX.sub("", text))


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
    # The language of its own title and abstract is given only where it tells them from others.
    own = record.language if record.other_titles or record.other_abstracts else ""
    rights, embargo_end = access.in_dublin_core(record)
    terms: dict[str, list[Any]] = {
        "title": [
            {"language": own, "text": title_or_opening(record)},
            *record.other_titles,
            *_kept(record, "other_titles"),
        ],
        "creator": record.authors,
        "contributor": [*(person["name"] for person in record.contributors), *_kept(record, "contributor")],
        "subject": [*subjects, *record.author_keywords, *record.librarian_keywords, *_kept(record, _OTHER_SUBJECTS)],
        "description": [
            {"language": own, "text": record.abstract},
            *record.other_abstracts,
            *(note for _key, note in notes_in(record)),
        ],
        "publisher": [record.publisher],
        "date": [record.date, *embargo_end],
        "identifier": record.identifiers,
        "language": [record.language],
        "rights": rights,
        "type": [*types, *_own_types(record)],
        **{name: _kept(record, name) for name in _OTHERS},
    }
    return "".join(element for name, values in terms.items() for element in _elements(name, values))


def notes_in(record: Record) -> Iterator[tuple[str, str]]:
    """The other fields that have no element of their own go out as descriptions, which cannot be kept internal."""
    record = access.without_overruled(replace(record, metadata=open_metadata(record.metadata)))
    return notes_of(record, (*_OTHERS, _OTHER_SUBJECTS, "other_titles", "contributor", "type"))


def _elements(name: str, values: list[InLanguage | str]) -> Iterator[str]:
    languages: dict[str, str] = {}
    for value in values:
        languages.setdefault(*((value, "") if isinstance(value, str) else (value["text"], value["language"])))
    for text, language in languages.items():
        if text:
            stated = f' xml:lang="{escaped(language)}"' if language else ""
            yield f"    <dc:{name}{stated}>{escaped(text)}</dc:{name}>\n"


def _kept(record: Record, key: str) -> list[str]:
    value = record.metadata.get(key)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _own_types(record: Record) -> list[str]:
    """Its type and those that it came with, unless a person's label has taken their place."""
    scheme = scheme_for("type", record.mappings)
    topics, source = record.label_in(scheme.slug) if scheme else ([], "")
    kept = _kept(record, "type")
    if record.type and record.type not in map(_type_in, kept):
        kept = [record.type, *(text for text in kept if _type_in(text) not in TYPES)]
    return [text for text in kept if not topics or source == "model" or _VERSION.fullmatch(text)]


def text_of(element: xml.Element) -> str:
    return _tidy("".join(element.itertext()) if len(element) else element.text or "")


def dspace_term(schema: str, element: xml.Element) -> Term:
    """A value as DSpace gives it, with its element, qualifier and language as attributes."""
    name, qualifier = element.get("element", ""), element.get("qualifier", "")
    qualifier, text = "" if qualifier == "none" else qualifier, text_of(element)
    language = first_language([element.get("lang") or element.get("language", "")])
    if qualifier == "grantor":
        return Term("contributor", text, INSTITUTION, is_extra=True)
    if schema not in ("dc", "dcterms"):
        return Term(".".join(filter(None, (schema, name, qualifier))), text, is_extra=True)
    if qualifier in _REFINEMENTS:
        return Term(_REFINEMENTS[qualifier], text, language=language)
    return Term(name, text, qualifier.lower(), language=language)


def terms_in(record: xml.Element) -> Iterator[Term]:
    for element in record.iter(*TERMS):
        if element.tag == _DSPACE_FIELD:
            yield dspace_term(element.get("mdschema", ""), element)
            continue
        name, _, qualifier = element.tag.rpartition("}")[2].partition(".")  # <dc:subject.ddc>
        language = first_language([element.get(_LANGUAGE, "")])
        if name not in ("subject", "type"):
            matters = name == "contributor" or is_internal(qualifier) or _OF_ACCESS.search(qualifier)
            yield Term(name, text_of(element), qualifier if matters else "", language=language)
            continue
        stated, text = qualifier or next(filter(None, map(element.get, _QUALIFIERS)), ""), text_of(element)
        if len(element):  # in RDF the vocabulary is an element inside the subject, or is named by dcam:memberOf
            inner = [part.tag for part in element.iterfind("{http://purl.org/dc/terms/}*")]
            inner += [part.get(_RESOURCE, "") for part in element.iter("{*}memberOf")]
            stated, text = stated or next(iter(inner), ""), _tidy(element.findtext(".//{*}value") or "") or text
        yield Term(name, text, re.split("[:/}]", stated)[-1].strip().lower(), element.get(_RESOURCE, ""), language)


def _read_labels(terms: list[Term], options: ReadOptions, record: Record) -> list[str]:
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


def _without_prefix(term: Term) -> Term:
    if not (found := _PREFIXED.fullmatch(term.text)):
        return term
    qualifier, text = filter(None, found.groups())
    return term._replace(text=text, qualifier=qualifier.lower())


def is_main_subject(qualifier: str, mappings: Sequence[SchemeMapping]) -> bool:
    """Whether the headings under dc.subject and a qualifier are the main scheme's. Class numbers need a scheme."""
    if qualifier in (*_CLASSIFICATIONS, "classification", "jel"):
        return False
    return mappings[0] in (
        scheme_for(qualifier, mappings),
        _scheme_of_unclaimed(Term("subject", "", qualifier), mappings),
    )


def _scheme_of_unclaimed(term: Term, mappings: Sequence[SchemeMapping]) -> SchemeMapping | None:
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
    numbers = [scheme.class_of(_without_prefix(Term("subject", name)).text) for name in names]
    return [Subject(number or name, notation=number) for name, number in zip(names, numbers, strict=True)]
