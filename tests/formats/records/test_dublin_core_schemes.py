"""Which scheme a subject or type of Dublin Core belongs to."""

from dataclasses import replace

import pytest

from library.formats.record import Record, Subject
from tests.formats.records.catalogues import mapping, names_by_scheme, records_in, written

NAMESPACES = (
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/" '
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    'xmlns:dim="http://www.dspace.org/xmlns/dspace/dim" xmlns:dcam="http://purl.org/dc/dcam/"'
)
SCHEMES = (
    mapping("main"),
    mapping("dewey", "082", notations=["510"]),
    mapping("universal", "080"),
    mapping("lc", "650", "lcsh", uris=["http://x.org/jazz"]),
    mapping("kind", "655"),
)


@pytest.fixture
def read(tmp_path):
    def read(terms, mappings=SCHEMES, header=""):
        metadata = f"<metadata><dc:title>T</dc:title>{terms}</metadata>"
        page = f"<OAI-PMH {NAMESPACES}><record><header>{header}</header>{metadata}</record></OAI-PMH>"
        return records_in(tmp_path, "a.xml", page, mappings=mappings)[0]

    return read


@pytest.mark.parametrize(
    "term",
    [
        '<dc:subject xsi:type="dcterms:DDC">512.5/5</dc:subject>',
        '<dcterms:subject scheme="DDC">510 Mathematics</dcterms:subject>',
        "<dc:subject>ddc:510</dc:subject>",
        "<dc:subject>DDC: 510; ddc:511</dc:subject>",
        "<dc:subject>info:eu-repo/classification/ddc/510</dc:subject>",
        "<dc:subject.ddc>510</dc:subject.ddc>",
        '<dim:field mdschema="dc" element="subject" qualifier="ddc">510</dim:field>',
        "<dc:subject><dcterms:DDC><rdf:value>510</rdf:value></dcterms:DDC></dc:subject>",
        '<dcterms:subject><rdf:Description><dcam:memberOf rdf:resource="http://purl.org/dc/terms/DDC"/>'
        "<rdf:value>510</rdf:value></rdf:Description></dcterms:subject>",
    ],
)
def test_a_dewey_number_is_known_however_it_is_qualified(read, term):
    assert names_by_scheme(read(term)) == {"dewey": ["510"]}


def test_each_subject_and_type_goes_to_its_scheme(read):
    record = read(
        '<dc:subject>Plain</dc:subject><dc:subject xsi:type="dcterms:UDC">510</dc:subject>'
        '<dc:subject xsi:type="dcterms:LCSH">Blues</dc:subject><dc:subject>http://x.org/jazz</dc:subject>'
        '<dc:subject xsi:type="dcterms:MESH">Ear</dc:subject><dc:type>info:eu-repo/semantics/article</dc:type>'
        "<dc:type>info:eu-repo/semantics/publishedVersion</dc:type>",
        header="<setSpec>ddc:510</setSpec><setSpec>com_1</setSpec>",
    )
    assert names_by_scheme(record) == {
        "main": ["Plain", "Ear"],
        "universal": ["510"],
        "lc": ["Blues", "http://x.org/jazz"],
        "kind": ["article"],
        "dewey": ["510"],
    }


def test_another_classifications_number_is_no_label_and_goes_out_again(read):
    mappings = (mapping("main", "082", notations=["811"]),)
    record = read('<dc:subject xsi:type="dcterms:UDC">811</dc:subject>', mappings)
    assert record.topics == []
    assert b"<dc:subject>udc:811</dc:subject>" in written("dc", [replace(record, mappings=mappings)])


def test_a_library_of_plain_topics_takes_every_subject_as_it_is_written(read):
    record = read("<dc:subject>ddc:510</dc:subject><dc:type>Thesis</dc:type>", (mapping("main"),))
    assert (names_by_scheme(record), record.type) == ({"main": ["ddc:510"]}, "Thesis")


def test_dspaces_own_format_is_read(read):
    fields = [("contributor", "author", "A"), ("description", "abstract", "B"), ("description", "provenance", "C")]
    record = read(
        "".join('<dim:field mdschema="dc" element="{}" qualifier="{}">{}</dim:field>'.format(*f) for f in fields)
    )
    assert (record.authors, record.abstract) == (["A"], "B")


FILED = Record(
    id="1",
    title="T",
    topics=[Subject("Jazz")],
    label_source="review",
    schemes={
        "dewey": [Subject("Science > Mathematics", "http://x.org/510", "510", short_name="Mathematics")],
        "lc": [Subject("Jazz", "http://x.org/jazz"), Subject("Soil; water")],
        "kind": [Subject("Jazz")],
    },
    scheme_sources={"dewey": "model", "lc": "import", "kind": "bulk"},
    unknown_headings={"dewey": [Subject("999", notation="999")]},
    mappings=SCHEMES,
)


@pytest.mark.parametrize("mappings", [SCHEMES, SCHEMES[:1]])
def test_an_export_returns_whole(tmp_path, mappings):
    data = written("dc", [FILED])
    assert b"<dc:subject>ddc:510</dc:subject>" in data
    assert b"<dc:type>Jazz</dc:type>" in data
    assert records_in(tmp_path, "a.dc.xml", data, mappings=mappings) == [FILED]


def test_a_number_that_was_corrected_in_an_export_is_a_persons(tmp_path):
    edited = written("dc", [FILED]).replace(b"<dc:subject>ddc:510", b"<dc:subject>ddc:620")
    [back] = records_in(tmp_path, "a.dc.xml", edited, mappings=SCHEMES)
    assert back.label_in("dewey") == ([Subject("620", notation="620")], "")
    assert back.label_in("main") == FILED.label_in("main")


@pytest.mark.parametrize(("source", "count"), [("review", 0), ("model", 1)])
def test_only_a_person_replaces_the_type_that_a_record_came_with(source, count):
    record = replace(FILED, metadata={"type": ["Thesis"]}, scheme_sources={"kind": source})
    assert written("dc", [record]).count(b"<dc:type>Thesis") == count
