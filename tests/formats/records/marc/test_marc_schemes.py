"""Which scheme a MARC field belongs to, and which field a scheme goes out in."""

import pytest

from library.formats.record import Record, Subject
from tests.formats.records.catalogues import (
    as_pymarc_reads,
    lines_of,
    mapping,
    marc,
    names_by_scheme,
    records_in,
    written,
)

MAIN = mapping("main")
NUMBERS = ("410", "510", "811")
THREE_NUMBERS = ("080 __$a811", "082 04$a410", "084 __$a510$2other")
GND = "https://d-nb.info/gnd/1-1"


@pytest.fixture
def read(tmp_path):
    def read(mappings, *fields):
        return records_in(tmp_path, "a.mrc", marc("245 00$aT", *fields).as_marc(), mappings=mappings)[0]

    return read


@pytest.mark.parametrize(
    ("tag", "source", "expected"),
    [("082", "23", ["410"]), ("080", "", ["811"]), ("084", "other", ["510"]), ("084", "rvk", [])],
)
def test_a_number_counts_only_from_the_schemes_own_field(read, tag, source, expected):
    record = read((mapping("main", tag, source, NUMBERS),), *THREE_NUMBERS, "650 _0$aGrammar.", "653 __$averbs")
    assert [topic.notation for topic in record.topics] == expected


def test_a_number_is_no_label_while_nothing_says_which_classification_the_topics_are(read):
    record = read((mapping("main", notations=NUMBERS),), "080 __$a811", "082 04$a999", "650 _0$aGrammar.")
    assert record.topics == [Subject("Grammar")]
    [warning] = record.warnings
    assert "“811” in field 080" in warning


def test_a_main_scheme_that_is_evidently_dewey_takes_its_known_numbers_and_all_headings(read):
    main = mapping("main", notations=NUMBERS, evident=("082", ""))
    record = read((main,), *THREE_NUMBERS, "082 04$a999", "650 _0$aGrammar.", "655 _7$aNovels.$2lcgft")
    assert (names_by_scheme(record), record.warnings) == ({"main": ["410", "Grammar"]}, [])


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("082 04$a005.1/33$223", ["005.13"]),
        ("082 04$a005'.1", ["005"]),
        ("082 00$aC531/.5407", ["530"]),
        ("082 00$aj574", ["500"]),
        ("082 00$a621.3", ["62"]),
        ("082 00$a530 s$a005.13$aB$a[Fic]", ["005.13"]),
        ("082 04$a940.5/3", ["940.53"]),
        ("080 __$a811.512.161(075.8)", ["811.512"]),
        ("080 __$a004.8:61", ["0"]),
    ],
)
def test_a_full_number_finds_the_deepest_class_and_an_unknown_one_stays_whole(read, field, expected):
    dewey = mapping("ddc", "082", notations=("005", "005.13", "500", "530", "62"))
    record = read((MAIN, dewey, mapping("udc", "080", notations=("0", "8", "811.512"))), field)
    assert list(names_by_scheme(record).values()) == [expected]


@pytest.mark.parametrize(
    ("field", "slug"),
    [
        ("650 _0$aX", "lc"),
        ("651 _0$aX", "lc"),
        ("650 _7$aX$2LCSH.", "lc"),
        ("650 _2$aX", "main"),
        ("650 _4$aX", "main"),
        ("650 _7$aX$2gnd", "gnd"),
        ("600 17$aX$2gnd/ger", "gnd"),
        (f"650 _4$aX$0{GND}", "gnd"),
        ("655 _7$aX$2gnd", "type"),
        ("655 _0$aX", "type"),
        ("655 _7$aX$2lcgft", "genre"),
        ("650 _7$aX$2crops", "crops"),
        ("650 _7$aX$2local/crops", "crops"),
        ("650 _7$aX$2local", "main"),
        ("690 __$aX", "ours"),
    ],
)
def test_a_heading_goes_by_its_indicator_and_code(read, field, slug):
    further = [("lc", "650", "lcsh"), ("type", "655"), ("genre", "655", "lcgft"), ("crops",), ("ours", "690")]
    mappings = (MAIN, mapping("gnd", "650", "gnd", uris=[GND]), *(mapping(*one) for one in further))
    assert names_by_scheme(read(mappings, field)) == {slug: ["X"]}


def test_a_main_thesaurus_takes_headings_that_name_none_but_not_anothers(read):
    main = mapping("main", "650", "gnd", uris=[GND])
    record = read((main,), "650 _0$aTheirs", "650 _4$aPlain", "650 _7$aOurs$0(DE-101)9$0(DE-588)1-1$2gnd")
    assert record.topics == [Subject("Plain"), Subject("Ours", GND)]


def test_a_machines_number_counts_beside_a_cataloguers_heading(read):
    record = read((MAIN, mapping("ddc", "082")), "082 04$81\\p$a510", "650 _0$aSure", "883 0_$81\\p$aanother tool")
    assert (record.label_source, record.scheme_sources) == ("", {"ddc": "model"})


SKY = Subject("Sky", "http://x.org/sky", "520")


@pytest.mark.parametrize(
    ("scheme", "topic", "field"),
    [
        (("082",), SKY, "082 04$a520"),
        (("082", "23"), Subject("520.1"), "082 04$a520.1$223"),
        (("082", "", ["52"]), Subject("Sky", notation="52"), "082 04$a520"),
        (("082",), Subject("Misc."), "650 _7$aMisc.$2local/x"),
        (("080",), SKY, "080 __$a520$0http://x.org/sky"),
        (("084", "rvk"), SKY, "084 __$a520$0http://x.org/sky$2rvk"),
        (("650", "mesh"), SKY, "650 _2$aSky$0http://x.org/sky"),
        (("650", "gnd"), SKY, "650 _7$aSky$0http://x.org/sky$2gnd"),
        (("655",), Subject("Thesis"), "655 _4$aThesis"),
        (("655", "lcgft"), Subject("Maps"), "655 _7$aMaps$2lcgft"),
        ((), Subject("Rice -- Pests"), "650 _7$aRice$xPests$2local/x"),
    ],
)
@pytest.mark.parametrize("source", ["", "model"])
def test_a_scheme_goes_out_in_its_own_field_and_comes_back_to_itself(tmp_path, scheme, topic, field, source):
    mappings = (MAIN, mapping("x", *scheme))
    record = Record(id="1", title="T", mappings=mappings)
    record.set_label("x", [topic], source)
    once = written("marc21", [record])
    expected = [field.replace("$a", "$81\\p$a"), "883 0_$81\\p$aClassmark"] if source else [field]
    [out] = as_pymarc_reads("marc21", once)
    assert [line for line in lines_of(out) if line[:3] not in ("001", "008", "245")] == lines_of(marc(*expected))

    [back] = records_in(tmp_path, "a.mrc", once, mappings=mappings)
    assert names_by_scheme(back) == {"x": [topic.notation if field < "1" and topic.notation else topic.name]}
    assert back.label_in("x")[1] == source
    back.mappings = mappings
    assert written("marc21", [back]) == once
