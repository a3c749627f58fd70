import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import SKOS, Graph, Literal, URIRef

from library.formats.record import FormatError
from library.formats.vocabularies import WRITERS, Concept, read_vocabulary

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://x.org/> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> .
"""
TURTLE = f"""{PREFIXES}
:scheme a skos:ConceptScheme ; skos:prefLabel "Scheme" .
:group a skos:Collection ; skos:prefLabel "Group" ; skos:inScheme :scheme .
:a a skos:Concept ; skos:prefLabel "Science"@en, "Khoa học"@vi ; skos:narrower :b .
:b a skos:Concept ; skos:prefLabel "Color"@en-US, "Colour"@en ; skos:altLabel "Işık"@tr ;
   skos:notation "535" .
:c skos:inScheme :scheme ; xl:prefLabel [ xl:literalForm "Old"@en ] ;
   owl:deprecated true ; dct:isReplacedBy :b .
"""
CONCEPTS = [
    Concept("http://x.org/a", {"en": "Science", "vi": "Khoa học"}),
    Concept("http://x.org/b", {"en": "Colour"}, {"en": ["Color"], "tr": ["Işık"]}, "535", ["http://x.org/a"]),
    Concept("http://x.org/c", {"en": "Old"}, deprecated=True, replaced_by="http://x.org/b"),
]
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#"'


def read(data, name="v.ttl"):
    vocabulary = read_vocabulary(io.BytesIO(data if isinstance(data, bytes) else data.encode()), name)
    return sorted(vocabulary.concepts, key=lambda concept: concept.uri)


@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "pretty-xml"])
def test_concepts_are_read_in_each_syntax_whatever_the_ending(syntax):
    assert read(Graph().parse(data=TURTLE).serialize(format=syntax), "v.rdf") == CONCEPTS


def test_a_gzipped_file_and_one_with_a_byte_order_mark_are_read():
    assert read(gzip.compress(TURTLE.encode("utf-8-sig")), "V.TTL.GZ") == CONCEPTS


@pytest.mark.parametrize(("format", "syntax"), [("turtle", "turtle"), ("rdfxml", "xml")])
def test_an_export_is_skos_and_comes_back_the_same(format, syntax):
    data = WRITERS[format].write(CONCEPTS)
    assert (URIRef("http://x.org/a"), SKOS.prefLabel, Literal("Khoa học", "vi")) in Graph().parse(
        data=data, format=syntax
    )
    assert read(data) == CONCEPTS


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text("a\"'\\<>&#{} \x01\nệ", max_size=8), st.sampled_from(list(WRITERS)))
def test_any_name_or_uri_can_be_written(text, format):
    [concept] = read(WRITERS[format].write([Concept(f"urn:x:{text}", {"en": f"n{text}"})]))
    assert concept.names["en"] == " ".join(f"n{text}".replace("\x01", " ").split())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (PREFIXES + ':a skos:prefLabel "x" :b .', "line 4"),
        (PREFIXES + ':a skos:prefLabel "cut', "Turtle"),
        (PREFIXES + ":a :b " + "[ :c " * 5000, "Turtle"),
        (PREFIXES, "no concepts"),
        (f"<rdf:RDF {RDF}><skos:Concept>", "damaged"),
        (f'<rdf:RDF {RDF}><skos:Concept rdf:about="urn:a" rdf:ID="b"/></rdf:RDF>', "RDF/XML"),
    ],
    ids=["syntax", "cut short", "nesting", "empty", "XML", "RDF"],
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(FormatError, match=cause):
        read(data)


def test_a_files_own_entities_are_expanded_but_no_other_file_is_read(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private")
    concept = '<skos:Concept rdf:about="urn:a"><skos:prefLabel>&e;</skos:prefLabel></skos:Concept>'
    body = f"<rdf:RDF {RDF}>{concept}</rdf:RDF>"
    assert read(f'<!DOCTYPE rdf:RDF [<!ENTITY e "own">]>{body}')[0].names == {"": "own"}
    with pytest.raises(FormatError, match="never loaded"):
        read(f'<!DOCTYPE rdf:RDF [<!ENTITY e SYSTEM "{private.as_uri()}">]>{body}')


def test_a_relative_uri_does_not_depend_on_the_working_folder():
    assert read(PREFIXES + '<#a> a skos:Concept ; skos:prefLabel "A" .')[0].uri == "https://vocabulary.invalid/#a"
