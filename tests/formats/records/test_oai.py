from dataclasses import replace

import pytest

from library.formats.record import Record, Subject
from tests.formats.records.catalogues import records_in, rows_in, written
from tests.importing import zipped

DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/"'
DELETED = '<record><header status="deleted"><identifier>oai:x:0</identifier></header></record>'


def response(content):
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{content}</OAI-PMH>'


def listed(*metadata):
    records = (
        f"<record><header><identifier>oai:x:{n}</identifier></header><metadata>{content}</metadata></record>"
        for n, content in enumerate(metadata, 1)
    )
    return response(f"<ListRecords>{DELETED}{''.join(records)}<resumptionToken>2</resumptionToken></ListRecords>")


def test_a_repositorys_record_is_read_and_a_deleted_one_passed_over(tmp_path):
    thesis = f"""<dc {DC}><dc:title>Çeltik
        tarımı</dc:title><dc:title>Rice farming</dc:title><dc:creator>Deneme, A.</dc:creator>
      <dc:subject>Tarım; Sulama</dc:subject><dc:subject>http://x.org/rice</dc:subject><dc:subject/>
      <dc:description>Özet.</dc:description><dc:date>2021-03-04T10:00:00Z</dc:date><dc:date>2019-06</dc:date>
      <dc:language>other</dc:language><dc:language>tr_TR</dc:language><dc:type>Thesis</dc:type></dc>"""
    assert records_in(tmp_path, "page.xml", listed(thesis)) == [
        Record(
            id="oai:x:1",
            title="Çeltik tarımı",
            abstract="Özet.",
            topics=[Subject("Tarım"), Subject("Sulama"), Subject("http://x.org/rice", "http://x.org/rice")],
            language="tr",
            authors=["Deneme, A."],
            date="2019-06",
            type="Thesis",
            other_titles=[{"language": "en", "text": "Rice farming"}],
            metadata={"other_dates": ["2021-03-04T10:00:00Z"]},
        )
    ]


def test_marcxml_is_read_inside_a_response_and_another_format_fails_alone(tmp_path):
    marc = '<record xmlns="http://www.loc.gov/MARC21/slim">'
    marc += '<datafield tag="245"><subfield code="a">T /</subfield>'
    first, second = rows_in(tmp_path, "page.xml", listed("<mods/>", f"{marc}</datafield></record>"))
    assert "metadataPrefix=oai_dc" in first.error
    assert (second.record.id, second.record.title) == ("oai:x:2", "T")


def test_a_repositorys_error_is_reported_but_an_empty_harvest_is_none(tmp_path):
    [row] = rows_in(tmp_path, "a.xml", response('<error code="badResumptionToken"/>'))
    assert "badResumptionToken" in row.error
    assert rows_in(tmp_path, "a.xml", response('<error code="noRecordsMatch"/>')) == []


def test_the_records_before_a_cut_are_kept(tmp_path):
    whole = listed(*[f"<dc {DC}><dc:title>T</dc:title></dc>"] * 2)
    first, last = rows_in(tmp_path, "a.xml", whole[: whole.rindex("<dc:title>")])
    assert first.record.id == "oai:x:1"
    assert "damaged" in last.error


def test_dublin_core_without_an_envelope_takes_no_shared_identifier_for_an_id(tmp_path):
    item = "<record><dcterms:abstract>{}</dcterms:abstract><dc:identifier>1234-5678</dc:identifier></record>"
    records = records_in(tmp_path, "a.xml", f"<records {DC}>{item.format('One')}{item.format('Two')}</records>")
    assert [(record.id, record.abstract) for record in records] == [(None, "One"), (None, "Two")]


def test_a_page_that_describes_itself_in_dublin_core_is_a_document(tmp_path):
    [record] = records_in(tmp_path, "a.xhtml", f"<html {DC}><dc:title>T</dc:title><p>Text</p></html>")
    assert record.file.name == "a.xhtml"


GUESSED = Record(
    id="7",
    source="DLC",
    title="Đất & <nước>",
    abstract="Tóm tắt",
    topics=[Subject("Soil; water", "http://x.org/s?a&b", "631"), Subject("Lúa")],
    label_source="model",
    language="vi",
    authors=["A", "B"],
    date="2020-01-02",
    identifiers=["https://example.org/7"],
    type="Text",
)


@pytest.mark.parametrize("record", [GUESSED, Record(title="No id")])
def test_an_export_comes_back_the_same(tmp_path, record):
    assert records_in(tmp_path, "a.dc.xml", written("dc", [record])) == [record]


def test_a_subject_added_to_an_export_does_not_make_the_models_a_persons(tmp_path):
    edited = written("dc", [GUESSED]).replace(b"<dc:date>", b"<dc:subject>Mine</dc:subject><dc:date>")
    assert records_in(tmp_path, "a.dc.xml", edited) == [replace(GUESSED, topics=[Subject("Mine")], label_source="")]


def test_a_real_response_is_read(shared, tmp_path):
    [record] = records_in(tmp_path, "a.xml", (shared / "samples/oai-dc-listrecords.xml").read_bytes())
    assert (record.id, record.language, record.date) == ("oai:test.example.com:1585322", "en", "2010")


def one(tmp_path, terms):
    [record] = records_in(tmp_path, "page.xml", listed(f"<dc {DC}>{terms}</dc>"))
    return record


def test_a_bilingual_record_gets_its_own_languages_title_abstract_and_subjects(tmp_path):
    record = one(
        tmp_path,
        """<dc:title xml:lang="en-US">On rice</dc:title><dc:title xml:lang="vi-VN">Về cây lúa</dc:title>
        <dc:subject xml:lang="en-US">Farming; Rice</dc:subject><dc:subject xml:lang="vi-VN">Nông nghiệp</dc:subject>
        <dc:description xml:lang="en-US">It grows.</dc:description>
        <dc:description xml:lang="vi-VN">Lúa mọc.</dc:description><dc:language>vie</dc:language>""",
    )
    assert (record.title, record.abstract, record.topics) == ("Về cây lúa", "Lúa mọc.", [Subject("Nông nghiệp")])
    assert record.other_titles == [{"language": "en", "text": "On rice"}]
    assert record.other_abstracts == [{"language": "en", "text": "It grows."}]
    assert record.author_keywords == ["Farming", "Rice"]


def test_abstracts_that_state_no_language_are_told_apart_by_their_words(tmp_path):
    english = "This paper studies the prices of the last ten years, and how they have changed what people buy."
    turkish = "Bu çalışma son on yılın fiyatlarını ve bunların insanların aldıklarını nasıl değiştirdiğini inceler."
    notes = "".join(f"<dc:description>{text}</dc:description>" for text in (english, turkish, "Kaynakça var."))
    record = one(tmp_path, f"<dc:title>Fiyatlar</dc:title>{notes}<dc:language>tr</dc:language>")
    assert record.abstract == f"{turkish}\n\nKaynakça var."
    assert record.other_abstracts == [{"language": "en", "text": english}]


def page(number, token):
    asked = f'<request verb="ListRecords" resumptionToken="t&amp;{number}">x</request>'
    record = (
        f"<header><identifier>{number}</identifier></header><metadata><dc {DC}><dc:title>A</dc:title></dc></metadata>"
    )
    ending = f'<resumptionToken completeListSize="9000">{token}</resumptionToken>'
    return response(f"{asked}<ListRecords><record>{record}</record>{DELETED}{ending}</ListRecords>")


@pytest.mark.parametrize(("numbers", "warned"), [([1], ["1"]), ([1, 2, 3], []), ([1, 3], ["1"]), ([1, 2], ["2"])])
def test_a_page_whose_next_one_is_missing_says_so(tmp_path, numbers, warned):
    pages = {f"{n}.xml": page(n, f"t&amp;{n + 1}" if n < 3 else "") for n in numbers}
    records = records_in(tmp_path, "pages.zip", zipped(pages))
    assert [record.id for record in records if "9,000 records" in "".join(record.warnings)] == warned
