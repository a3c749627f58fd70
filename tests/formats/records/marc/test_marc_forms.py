"""MARC in its text forms, in other scripts, and with the fields that are more than a brief record has."""

import json
from dataclasses import replace

import pytest

from library.formats.record import History, Subject
from tests.formats.records.catalogues import as_pymarc_reads, lines_of, marc, raw_marc, records_in, rows_in, written

THESIS = marc(
    "001 7",
    "008 990101s1999    vm            000 0 rus  ",
    "100 1_$6880-01$aTolstoi, Lev,$eeditor.",
    "245 10$6880-02$aVoina i mir /$cby him.",
    "246 31$aWar and peace",
    "502 __$bPh.D.$cA University$d1999.",
    "650 _4$aWar.",
    "653 __$apeace$aarmies",
    "700 1_$aAk, Su,$d1950-$edanışman.",
    "700 1_$aRoe, Sam,$4aut",
    "700 1_$aEr, Al,$ewriter of preface.",
    "880 1_$6100-01$aТолстой, Лев.",
    "880 10$6245-02$aВойна и мир /$cон.",
)


def test_marcedit_and_json_give_what_the_binary_form_gives(tmp_path):
    [binary] = records_in(tmp_path, "a.mrc", THESIS.as_marc())
    forms = {"a.mrk": str(THESIS), "a.txt": f"{THESIS}\n".replace("\n", "\r\n"), "a.json": THESIS.as_json(indent=1)}
    forms |= {"b.json": json.dumps([THESIS.as_dict()]), "a.jsonl": THESIS.as_json()}
    for name, content in forms.items():
        [record] = records_in(tmp_path, name, content)
        assert replace(record, marc="") == replace(binary, marc="")
        assert json.loads(record.marc)["fields"] == THESIS.as_dict()["fields"]


def test_marcedits_names_are_spelled_out_and_a_bad_record_fails_alone(tmp_path):
    leader = "=LDR  00000nam  2200000 a 4500\n"
    title = "=245  00$a{Dstrok}{grave}{circ}ong, s{hooka}{uhorn}, {dot}Izmir, caf{eacute}, {dollar}5 {x}\n\n"
    good, bad, _also_good = rows_in(tmp_path, "a.mrk", f"{leader}{title}{leader}=24\n\n{leader}{title}")
    assert good.record.title == "Đồng, sử, İzmir, café, $5 {x}"
    assert (bad.number, "no MARC field" in bad.error) == (4, True)


def test_the_further_fields_are_read(tmp_path):
    [record] = records_in(tmp_path, "a.mrc", THESIS.as_marc())
    assert (record.authors, record.type) == (["Tolstoi, Lev", "Roe, Sam"], "doctoral thesis")
    assert [tuple(one.values()) for one in record.contributors] == [
        ("Ak, Su", "adviser"),
        ("Er, Al", "writer of preface"),
        ("A University", "institution"),
    ]
    assert record.other_titles == [{"language": "ru", "text": "Война и мир"}, {"language": "", "text": "War and peace"}]
    assert (record.topics, record.author_keywords) == ([Subject("War")], ["peace", "armies"])
    assert record.metadata == {"names_in_original_script": ["Толстой, Лев"]}


def exported(record):
    return lines_of(as_pymarc_reads("marc21", written("marc21", [record]))[0])


def test_a_record_goes_out_as_it_came_also_if_an_earlier_release_stored_it(tmp_path):
    [record] = records_in(tmp_path, "a.mrc", THESIS.as_marc())
    earlier = replace(record, **record.earlier, type="", contributors=[], other_titles=[], author_keywords=[])
    assert "Ak, Su" in earlier.authors
    assert exported(record) == exported(earlier) == lines_of(THESIS)


def test_a_correction_changes_only_its_own_fields(tmp_path):
    [record] = records_in(tmp_path, "a.mrc", THESIS.as_marc())
    edits = {
        "contributors": [record.contributors[0], {"name": "Ege", "role": "institution"}],
        "other_titles": record.other_titles[:1],
        "author_keywords": ["peace", "Russia"],
        "type": "book",
    }
    before, after = set(lines_of(THESIS)), set(exported(replace(record, **edits, history=History(tuple(edits)))))
    assert sorted(line[:3] for line in before - after) == ["246", "502", "653", "700"]
    assert after - before == {
        "380 \\\\$abook",
        "502 \\\\$bPh.D.$d1999.",
        "653 \\\\$apeace",
        "653 \\\\$aRussia$9author",
        "710 2\\$aEge$edegree granting institution$4dgg",
    }


def test_a_tone_before_the_circumflex_makes_one_letter_and_is_no_correction(tmp_path):
    [marc8] = records_in(tmp_path, "a.mrc", raw_marc(b"\xa3\xe1\xe3ong b\xe1\xe6ang"))
    assert marc8.title == "Đồng bằng"
    swapped = marc("001 1", "100 1_$aNguye\u0303\u0302n, Du.", "245 10$aTe\u0301\u0302.", "650 _4$aTe\u0301\u0302.")
    [record] = records_in(tmp_path, "a.mrc", swapped.as_marc())
    assert (record.title, record.authors, record.topics) == ("Tế", ["Nguyễn, Du"], [Subject("Tế")])
    assert exported(record) == lines_of(swapped)


@pytest.mark.parametrize("sign", ["200 1_$aRevue", "100 __$a19900101a19909999k  y0frey50      ba"])
def test_unimarc_is_refused_by_name(tmp_path, sign):
    [row] = rows_in(tmp_path, "a.mrc", marc("001 1", sign, "520 1_$aBulletin").as_marc())
    assert "is a UNIMARC record" in row.error
