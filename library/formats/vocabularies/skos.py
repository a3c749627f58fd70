"""SKOS, as Turtle or RDF/XML. rdflib is only ever handed bytes, in a syntax that links to no other file."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote
from xml.sax import SAXException

from lxml import etree
from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, BNode, Graph, Literal, Namespace, URIRef
from rdflib.exceptions import Error
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.store import Store
from rdflib.term import Node

from library.formats import xml
from library.formats.encoding import decode
from library.formats.record import FormatError
from library.formats.records.values.fields import storable
from library.formats.records.values.languages import first_language
from library.formats.records.values.markup import as_ascii, writable
from library.formats.vocabularies.concept import MAPPINGS, NOTES, Concept, Problem, Vocabulary, label

_SCHEME = "urn:classmark:topics"
_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
# What relative URIs start from. rdflib would otherwise take this machine's working folder.
_BASE = "https://vocabulary.invalid/"
# Turtle may begin with "<" too, but then with a URI, never with a declaration or a namespace.
_XML = re.compile(r"\s*<(?:[?!]|[\w:.-]+\s[^>]*xmlns)")
_NOT_CONCEPTS = {SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection}
_LINKS = ("related", *MAPPINGS)
_PROPERTIES = {
    RDF.type: "type",
    SKOS.prefLabel: "preferred",
    _XL.prefLabel: "preferred",
    RDFS.label: "label",
    SKOS.altLabel: "alternative",
    _XL.altLabel: "alternative",
    _XL.literalForm: "form",
    SKOS.notation: "notation",
    SKOS.broader: "broader",
    SKOS.narrower: "narrower",
    SKOS.inScheme: "scheme",
    SKOS.topConceptOf: "scheme",
    OWL.deprecated: "deprecated",
    DCTERMS.isReplacedBy: "replaced_by",
    RDF.value: "form",
    **{SKOS[kind]: kind for kind in (*NOTES, *_LINKS)},
}

Statements = dict[str, list[Node]]

# It logs a traceback for each misspelt date, in statements that are not even kept.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


class _Sieve(Store):
    """Keeps only the statements that topics need, in the file's order. A full graph is far larger."""

    def __init__(self) -> None:
        super().__init__()
        self.about: defaultdict[Node, Statements] = defaultdict(dict)

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, value = triple
        if name := _PROPERTIES.get(predicate):
            self.about[subject].setdefault(name, []).append(value)


def read(data: bytes) -> Vocabulary:
    about = _statements(data)
    vocabulary = Vocabulary()
    concepts: dict[Node, Concept] = {}
    for node, said in about.items():
        if not _is_concept(said):
            continue
        concept = concepts[node] = _concept(node, said, about)
        if isinstance(node, URIRef):
            vocabulary.concepts.append(concept)
        else:
            name = next(iter(concept.names.values()), "?")
            vocabulary.errors.append(Problem(name, "The concept has no URI. Give it one."))
    for node, concept in concepts.items():
        for narrower in about[node].get("narrower", ()):
            if narrower in concepts and concept.uri not in concepts[narrower].broader:
                concepts[narrower].broader.append(concept.uri)
        # Being related is mutual, though a file may say so only once.
        for other in about[node].get("related", ()):
            if other in concepts and concept.uri not in concepts[other].links.setdefault("related", []):
                concepts[other].links["related"].append(concept.uri)
    return vocabulary


def _statements(data: bytes) -> dict[Node, Statements]:
    if _XML.match(as_ascii(data[:4096])):
        # Entities are expanded by the parser that is set up to be safe, before rdflib's sees the file.
        syntax, text = "xml", etree.tostring(xml.parse(data), encoding="unicode")
    else:
        syntax, text = "turtle", re.sub(r"\r\n?", "\n", decode(data))
    sieve = _Sieve()
    try:
        Graph(sieve, bind_namespaces="none").parse(data=text, format=syntax, publicID=_BASE)
    except BadSyntax as error:
        raise FormatError(f"The file is not valid Turtle near line {error.lines + 1}. Correct it there.") from None
    except (Error, SAXException, ValueError, LookupError, TypeError, AssertionError, RecursionError):
        raise FormatError("The file is cut short, or is neither Turtle nor RDF/XML. Export it again.") from None
    return dict(sieve.about)


def _is_concept(said: Statements) -> bool:
    types = said.get("type", ())
    if SKOS.Concept in types:
        return True
    # Some vocabularies type their concepts with a subclass of their own, or not at all.
    placed = "scheme" in said or "broader" in said or "narrower" in said or "deprecated" in said
    return placed and "preferred" in said and _NOT_CONCEPTS.isdisjoint(types)


def _concept(node: Node, said: Statements, about: dict[Node, Statements]) -> Concept:
    def texts(kind: str) -> list[tuple[str, str]]:
        # SKOS-XL makes each label a resource, with its text as a property. A note may be one too.
        forms = [
            form
            for value in said.get(kind, ())
            for form in ([value] if isinstance(value, Literal) else about.get(value, {}).get("form", ()))
            if isinstance(form, Literal)
        ]
        forms.sort(key=lambda form: "-" in (form.language or ""))  # "en" before "en-US"
        return [(first_language([form.language or ""]), str(form)) for form in forms]

    def labels(kind: str) -> list[tuple[str, str]]:
        return [(language, name) for language, text in texts(kind) if (name := label(text))]

    def uris(kind: str) -> list[str]:
        return list(dict.fromkeys(label(value) for value in said.get(kind, ()) if isinstance(value, URIRef)))

    concept = Concept(
        label(str(node)),
        notation=next((label(str(value)) for value in said.get("notation", ())), ""),
        broader=uris("broader"),
        deprecated=any(str(value).lower() in ("true", "1") for value in said.get("deprecated", ())),
    )
    # A concept that was split has several successors, and only a person can choose between them.
    if len(successors := uris("replaced_by")) == 1:
        concept.replaced_by = successors[0]
    preferred = labels("preferred") or labels("label")
    for language, name in preferred:
        concept.names.setdefault(language, name)
    for language, name in dict.fromkeys(preferred + labels("alternative")):
        if name != concept.names.get(language):
            concept.alternative_names.setdefault(language, []).append(name)
    for kind in filter(said.__contains__, NOTES):
        # A note may also be the address of a document.
        addresses = [value for value in said[kind] if isinstance(value, URIRef) and "form" not in about.get(value, {})]
        for language, text in texts(kind) + [("", str(address)) for address in addresses]:
            if text := _note(text):
                concept.notes.setdefault(kind, {}).setdefault(language, []).append(text)
    for kind in filter(said.__contains__, _LINKS):
        # Some vocabularies write a mapping's URI as text.
        if targets := [label(str(value)) for value in said[kind] if not isinstance(value, BNode)]:
            concept.links[kind] = list(dict.fromkeys(filter(None, targets)))
    return concept


def _note(text: str) -> str:
    """Unlike a name, it keeps its lines."""
    return unicodedata.normalize("NFC", "\n".join(map(str.rstrip, storable(text).splitlines())).strip())


def write_turtle(concepts: Iterable[Concept], scheme: str = "") -> bytes:
    return _graph(concepts, scheme).serialize(format="turtle", encoding="utf-8")


def write_rdfxml(concepts: Iterable[Concept], scheme: str = "") -> bytes:
    return _graph(concepts, scheme).serialize(format="xml", encoding="utf-8")


def _graph(concepts: Iterable[Concept], slug: str) -> Graph:
    scheme = URIRef(f"{_SCHEME}:{slug}" if slug else _SCHEME)
    graph = Graph("SimpleMemory")
    graph.add((scheme, RDF.type, SKOS.ConceptScheme))
    for concept in concepts:
        node = _uri(concept.uri)
        said: list[tuple[URIRef, Node]] = [(RDF.type, SKOS.Concept), (SKOS.inScheme, scheme)]
        said += [(SKOS.prefLabel, _literal(name, language)) for language, name in concept.names.items()]
        for language, names in concept.alternative_names.items():
            said += [(SKOS.altLabel, _literal(name, language)) for name in names]
        if concept.notation:
            said.append((SKOS.notation, _literal(concept.notation, "")))
        for kind, by_language in concept.notes.items():
            said += [(SKOS[kind], _literal(text, code)) for code, texts in by_language.items() for text in texts]
        said += [(SKOS[kind], _uri(uri)) for kind, uris in concept.links.items() for uri in uris]
        for broader in map(_uri, concept.broader):
            said.append((SKOS.broader, broader))
            graph.add((broader, SKOS.narrower, node))
        if concept.deprecated:
            said.append((OWL.deprecated, Literal(True)))
        elif not concept.broader:
            said.append((SKOS.topConceptOf, scheme))
            graph.add((scheme, SKOS.hasTopConcept, node))
        if concept.replaced_by:
            said.append((DCTERMS.isReplacedBy, _uri(concept.replaced_by)))
        for predicate, value in said:
            graph.add((node, predicate, value))
    return graph


def _literal(text: str, language: str) -> Literal:
    return Literal(writable(text), lang=first_language([language]) or None)


def _uri(uri: str) -> URIRef:
    """A URI that someone typed may hold characters that RDF forbids."""
    return URIRef(re.sub(r'[\0- <>"{}|\\^`]', lambda found: quote(found[0]), uri))
