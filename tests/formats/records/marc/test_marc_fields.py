"""What a MARC record says, and how topics are added to it, in both of its formats."""

from dataclasses import replace

import pymarc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from library.formats.record import Record, Subject
from tests.formats.records.catalogues import as_pymarc_reads, lines_of, marc, records_in, rows_in, written

FORMATS = {"marc21": "out.mrc", "marcxml": "out.xml"}
BOOK = (
    "001 42",
    "003 TR-AnMK",
    "008 200101s2019    tu            000 0 tur d",
    "906 __$alocal",
    "020 __$a9789750000001 (pbk.) :",
    "100 1_$aDeneme, A. B.,$d1950-$eauthor.",
    "245 10$aGökyüzü$h[electronic resource] :$bbir kılavuz /$cA. B. Deneme.",
    "264 _4$c©2018",
    "264 _1$aAnkara :$bÖrnek Yayınları,$c2019.",
    "505 0_$aAy -- Güneş.",
    "520 __$aYıldızları tanıtır.",
    "650 _0$aAstronomy$vHandbooks.",
    "700 12$aBaşkası, C.$tBaşka eser.",
    "856 40$uhttps://example.org/42",
)
PHYSICS = Subject("Physics", "http://example.org/physics")


@pytest.fixture(params=FORMATS)
def format(request):
    return request.param


@pytest.fixture
def read(tmp_path, format):
    def read(*lines, **options):
        record = marc(*lines)
        data = record.as_marc() if format == "marc21" else pymarc.record_to_xml(record)
        return records_in(tmp_path, FORMATS[format], data, **options)[0]

    return read


def test_a_record_is_read_without_its_punctuation(read):
    assert replace(read(*BOOK), marc="") == Record(
        id="42",
        source="TR-AnMK",
        title="Gökyüzü : bir kılavuz",
        text="Ay -- Güneş.",
        abstract="Yıldızları tanıtır.",
        topics=[Subject("Astronomy")],
        language="tr",
        authors=["Deneme, A. B."],
        date="2019",
        publisher="Örnek Yayınları",
        identifiers=["9789750000001", "https://example.org/42"],
    )


@pytest.mark.parametrize(
    ("fields", "subjects"),
    [
        (["650 _0$aWeb sites$xDesign$zTurkey$y21st century."], [Subject("Web sites -- Design")]),
        (["651 _0$aHanoi$vMaps.$0(X)1$0(uri)http://x.org/1"], [Subject("Hanoi -- Maps", "http://x.org/1")]),
        (
            ["610 20$aAcme Inc.", "600 10$aTest, A.,$d1900-1950."],
            [Subject("Acme Inc."), Subject("Test, A., 1900-1950")],
        ),
        (["650 _0$aJazz$zFrance.", "650 _7$aJazz.$0http://x.org/j"], [Subject("Jazz", "http://x.org/j")]),
        (["653 __$ay tế$agiáo dục"], [Subject("y tế"), Subject("giáo dục")]),
        (["653 __$akeyword", "650 _4$aTopic", "655 _7$aNovels."], [Subject("Topic")]),
    ],
)
def test_subjects_become_topics(read, fields, subjects):
    assert read("245 00$aT", *fields).topics == subjects


@pytest.mark.parametrize(("method", "source"), [("0", "model"), ("_", "model"), ("1", "bulk"), ("2", "")])
def test_a_subject_is_as_trusted_as_its_883_says(read, method, source):
    record = read("245 00$aT", "650 _7$82.1\\p$aGuess", f"883 {method}_$82\\p$aanother tool")
    assert (record.topics, record.label_source) == ([Subject("Guess")], source)


def test_a_machines_subject_never_joins_a_cataloguers(read):
    record = read("245 00$aT", "650 _0$aSure.", "650 _4$81\\p$aGuess", "883 0_$81\\p$aClassmark")
    assert (record.topics, record.label_source) == ([Subject("Sure")], "")


def test_a_summary_alone_is_enough_and_a_placeholder_is_no_language(read):
    record = read("008 " + "|" * 40, "520 __$aOnly this.")
    assert (record.abstract, record.language) == ("Only this.", "")


def test_records_that_describe_no_document_fail_with_the_cause(tmp_path):
    holdings = marc("001 1", "852 __$aStacks", leader="00000nx  a22000001n 4500")
    rows = rows_in(tmp_path, "a.mrc", holdings.as_marc() + marc("001 2", "200 1_$aTitre").as_marc())
    assert "holdings" in rows[0].error
    assert "UNIMARC" in rows[1].error


def test_a_models_topic_is_added_with_an_883_and_every_field_stays(read, format):
    fields = (*BOOK, "583 __$83\\c$akept")
    record = replace(read(*fields), topics=[PHYSICS], label_source="model")
    [out] = as_pymarc_reads(format, written(format, [record]))
    added = ["650 \\4$84\\p$aPhysics$0http://example.org/physics", "883 0\\$84\\p$aClassmark"]
    assert [line for line in lines_of(out) if line not in added] == lines_of(marc(*fields))
    assert [line for line in lines_of(out) if line in added] == added


@pytest.mark.parametrize(("source", "back"), [("model", "model"), ("bulk", "bulk"), ("review", "")])
def test_an_enriched_record_comes_back_as_it_left_and_gains_nothing_twice(read, format, tmp_path, source, back):
    once = written(format, [replace(read("001 1", "245 00$aT."), topics=[PHYSICS], label_source=source)])
    [record] = records_in(tmp_path, FORMATS[format], once)
    assert (record.topics, record.label_source) == ([PHYSICS], back)
    assert (b"883" in once) == bool(back)
    assert written(format, [record]) == once


def test_a_subject_that_the_record_has_is_not_added_again(read, format):
    record = replace(read(*BOOK), topics=[Subject("Science > astronomy", "http://x.org/a")], label_source="import")
    assert lines_of(as_pymarc_reads(format, written(format, [record]))[0]) == lines_of(marc(*BOOK))


def test_a_record_that_never_was_marc_gets_a_whole_one(tmp_path, format):
    record = Record(
        id="a/1",
        source="repository",
        title="Ruộng <lúa> & nước.",
        abstract="Tóm tắt.",
        topics=[Subject("Misc."), Subject("Rice -- Irrigation")],
        language="vi",
        authors=["Viện Lúa", "Thử, A."],
        date="2020",
        publisher="NXB Thử",
        identifiers=["978-604-00-0000-1", "10.1000/1", "https://example.org/1"],
        rights="CC BY",
        marc="not MARC",
    )
    data = written(format, [record])
    assert len(as_pymarc_reads(format, data)[0]["008"].data) == 40
    [back] = records_in(tmp_path, FORMATS[format], data)
    assert replace(back, marc=record.marc) == record


def test_a_text_without_a_title_is_known_by_its_opening(format):
    [out] = as_pymarc_reads(format, written(format, [Record(text="Grain prices\nrose")]))
    assert out["245"]["a"] == "[Grain prices rose]"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.text(st.characters(codec="utf-8") | st.sampled_from("\x1d\x1e\x1f<&"), max_size=12),
    st.sampled_from(list(FORMATS)),
)
def test_no_text_can_break_out_of_its_field(text, format):
    record = Record(id=f"i{text}", title=f"t{text}", topics=[Subject(f"s{text}", f"urn:{text}")])
    [out] = as_pymarc_reads(format, written(format, [record]))
    assert [field.tag for field in out.fields] == ["001", "008", "245", "650"]
    assert [code for code, _ in out["650"].subfields] == ["a", "0"]


def test_local_control_fields_and_sru_wrappers_are_no_obstacle(tmp_path):
    sru = """<searchRetrieveResponse xmlns="http://www.loc.gov/zing/srw/"><records><record><recordData>
      <record xmlns="http://www.loc.gov/MARC21/slim"><leader>     nam a22      a 4500</leader>
      <controlfield tag="FMT">BK</controlfield><datafield tag="245" ind1="" ind2="0">
      <subfield code="a">Işık</subfield></datafield></record></recordData></record>
      </records></searchRetrieveResponse>"""
    records = records_in(tmp_path, "a.xml", ('<?xml version="1.0" encoding="UTF-16"?>' + sru).encode("utf-16"))
    assert records[0].title == "Işık"
    assert b'<controlfield tag="FMT">BK</controlfield>' in written("marcxml", records)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("marc21-20-records.mrc", 20),
        ("marc21-marc8.mrc", 1),
        ("marc21-utf8.mrc", 1),
        ("marcxml-batch.xml", 2),
        ("marcxml-utf8.xml", 1),
    ],
)
def test_real_records_go_out_with_every_field_as_pymarc_read_it(shared, tmp_path, format, name, count):
    data = (shared / "samples" / name).read_bytes()
    originals = as_pymarc_reads("marc21" if name.endswith("mrc") else "marcxml", data)
    out = as_pymarc_reads(format, written(format, records_in(tmp_path, name, data)))
    assert len(out) == count
    assert [record.as_dict()["fields"] for record in out] == [record.as_dict()["fields"] for record in originals]
