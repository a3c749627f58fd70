"""What a librarian corrects goes out, and what goes out comes back no poorer."""

import pytest

from library.formats.records import WRITERS
from library.models import CATALOGUE_FIELDS, Document, Topic
from library.services.documents import editing, labels
from library.services.search import export
from library.services.topics import topic_merging
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from tests.formats.records.catalogues import as_pymarc_reads, lines_of, marc, records_in
from tests.importing import counts, lines, run_import
from tests.samples import file_everything

pytestmark = pytest.mark.django_db

BOOK = [
    "001 1",
    "008 990101s1998    tu            000 0 eng d",
    "020 __$a0306406152 (pbk.)",
    "022 __$a1234-5679",
    "041 1_$aeng$hfre",
    "082 04$a520",
    "100 1_$aSmyth, John,$d1950-$eauthor.",
    "245 14$aThe stars :$ba guide /$cJohn Smyth.",
    "260 __$aAnkara :$bOld Press,$c1998.",
    "520 3_$aFirst summary.",
    "520 __$aSecond summary.",
    "540 __$aAll rights reserved.",
    "650 _0$6880-01$aAstrology$zTurkey.",
    "650 _0$aStars.",
    "653 __$anight$asky",
    "700 1_$aKaya, Ayşe,$d1960-$0http://example.org/kaya",
    "880 _0$6650-01$aАстрология",
    "952 __$aShelf 3",
]
EDITS = {
    "title": "Planets : a survey",
    "authors": ["Kaya, Ayşe", "Smith, John"],
    "date": "2001-05",
    "publisher": "New Press",
    "identifiers": ["1234-5679", "10.1000/planets"],
    "abstract": "First summary.\n\nA new one.",
    "rights": "CC BY 4.0\nAsk first",
    "language": "tr",
}
RICH = {
    "id": "rt1",
    "title": "Kavun ve karpuz: vector<list<int>>...",
    "text": "Bostanlarda kavun ve karpuz yetiştiriciliği anlatılır.",
    "topics": ["Tarım > Bostan"],
    "language": "tr",
    "authors": ["Örnek, A. B.", "Deneme Ltd. Şti."],
    "date": "2019-01-06",
    "publisher": "Örnek Yay.",
    "identifiers": ["978-0-306-40615-7", "10.1000/kavun", "raf-12"],
    "abstract": "Birinci paragraf.\n\n" + "Uzun bir paragraf. " * 300 + "Son.",
    "rights": "CC BY 4.0\nKapak hariç",
    "raf": "B-7",
}


def held(*fields):
    run_import("in.mrc", marc(*fields).as_marc())
    return Document.objects.get()


def written(key):
    return b"".join(WRITERS[key].write(export.records_of(export.chosen({}))))


def differences(fields=BOOK):
    """The fields that went, and those that came, as pymarc reads them."""
    [out] = as_pymarc_reads("marc21", written("marc21"))
    before, after = lines_of(marc(*fields)), lines_of(out)
    return [line[:3] for line in before if line not in after], [line for line in after if line not in before]


def as_lines(*fields):
    return lines_of(marc(*fields))


def file_under(document, *names):
    tree = current_tree()
    topics = [tree.find(name) or save_topic(Topic(name=name)).pk for name in names]
    labels.confirm(document, topics, None)


def test_a_record_that_nobody_corrected_goes_out_as_it_came():
    held(*BOOK)
    assert differences() == ([], [])


@pytest.mark.parametrize(
    ("name", "gone", "new"),
    [
        ("title", ["245"], ["245 10$aPlanets :$ba survey /$cJohn Smyth."]),
        (
            "authors",
            ["100", "245", "700"],
            [
                "100 1_$aKaya, Ayşe,$d1960-$0http://example.org/kaya",
                "245 14$aThe stars :$ba guide /$cAyşe Kaya, John Smith",
                "700 1_$aSmith, John$eauthor.",
            ],
        ),
        (
            "date",
            ["008", "260"],
            ["008 990101e200105  tu            000 0 eng d", "260 __$aAnkara :$bOld Press,$c2001-05"],
        ),
        ("publisher", ["260"], ["260 __$aAnkara :$bNew Press,$c1998."]),
        ("identifiers", ["020"], ["024 8_$a10.1000/planets"]),
        ("abstract", ["520"], ["520 __$aA new one."]),
        ("rights", ["540"], ["540 __$aCC BY 4.0", "540 __$aAsk first"]),
        ("language", ["008", "041"], ["008 990101s1998    tu            000 0 tur d", "041 1_$atur$hfre"]),
    ],
)
def test_an_edit_changes_its_own_fields_and_no_others(name, gone, new):
    editing.edit(held(*BOOK), {name: EDITS[name]}, None)
    assert differences() == (gone, as_lines(*new))


@pytest.mark.parametrize("key", ["marc21", "marcxml", "dc"])
@pytest.mark.parametrize("fields", [BOOK, ["245 00$aStars"]], ids=["full", "bare and without an id"])
def test_every_edit_is_read_from_the_export_which_doubles_nothing(tmp_path, key, fields):
    file_under(editing.edit(held(*fields), EDITS, None), "Planets")
    file_everything()
    [back] = records_in(tmp_path, f"a{WRITERS[key].ending}", written(key))
    assert {name: getattr(back, name) for name in EDITS} == EDITS
    assert [topic.name for topic in back.topics] == ["Planets"]
    assert counts(run_import(f"a{WRITERS[key].ending}", written(key))) == (0, 0, 1, 0)


@pytest.mark.parametrize("key", ["marcxml", "dc"])
def test_a_field_that_was_emptied_goes_out_empty(tmp_path, key):
    emptied = {name: type(value)() for name, value in EDITS.items() if name not in ("title", "language")}
    editing.edit(held(*BOOK), emptied, None)
    [back] = records_in(tmp_path, f"a{WRITERS[key].ending}", written(key))
    assert {name: getattr(back, name) for name in emptied} == emptied


def test_a_record_whose_id_stood_in_an_oai_header_goes_out_with_it():
    header = "<header><identifier>oai:example.org:7</identifier></header>"
    title = '<datafield tag="245"><subfield code="a">Stars</subfield></datafield>'
    run_import("a.xml", f"<OAI-PMH><record>{header}<metadata>{title}</metadata></record></OAI-PMH>".encode())
    assert as_pymarc_reads("marc21", written("marc21"))[0]["001"].data == "oai:example.org:7"
    assert run_import("a.mrc", written("marc21")).created == 0


@pytest.mark.parametrize(
    ("authors", "expected"),
    [
        (["Doe, Jane", "Kaya, Ayşe"], "$aStars /$cJane Doe ; translated by A. Kaya."),
        (["Smyth, John"], "$aStars /$cby J. Smyth"),
        (["Smyth, John A.", "Kaya, Ayşe"], "$aStars /$cby J. Smyth ; translated by A. Kaya."),
        ([], "$aStars"),
    ],
)
def test_the_statement_of_responsibility_names_no_author_who_is_gone(authors, expected):
    book = ["001 1", "100 1_$aSmyth, John.", "245 10$aStars /$cby J. Smyth ; translated by A. Kaya.", BOOK[-3]]
    editing.edit(held(*book), {"authors": authors}, None)
    [out] = as_pymarc_reads("marc21", written("marc21"))
    assert "".join(f"${code}{value}" for code, value in out["245"]) == expected


@pytest.mark.parametrize("key", ["marc21", "marcxml", "dc"])
def test_a_line_break_that_went_out_as_a_space_stays_when_the_record_comes_back_edited(key):
    abstract = "One line.\nAnother.\n\n\nA paragraph."
    run_import("a.jsonl", lines({"id": "1", "title": "Stars", "abstract": abstract, "publisher": "Old Press"}))
    run_import(f"back{WRITERS[key].ending}", written(key).replace(b"Old Press", b"New Press"))
    assert list(Document.objects.values_list("publisher", "abstract")) == [("New Press", abstract)]


def test_a_reprint_keeps_its_second_date():
    fields = ["001 1", "008 990101r19981950tu            000 0 eng d", "245 00$aStars"]
    editing.edit(held(*fields), {"date": "2011-12"}, None)
    assert differences(fields) == (["008"], as_lines(fields[1].replace("1998", "2011"), "264 _1$c12/2011"))


def test_a_removed_subject_goes_with_its_other_script_and_keywords_stay():
    file_under(held(*BOOK), "Stars", "Planets")
    assert differences() == (["650", "880"], as_lines("650 _4$aPlanets"))


def test_a_keyword_or_class_number_goes_only_if_it_was_a_label():
    save_topic(Topic(name="Astronomy", notation="520"))
    fields = ["001 1", "082 04$a520", "084 __$aQB", "245 00$aStars", "653 __$anight"]
    file_under(held(*fields), "Art")
    assert differences(fields) == (["082"], as_lines("650 _4$aArt"))


def test_one_keyword_of_several_is_removed():
    fields = ["001 1", "245 00$aStars", "653 __$anight$asky"]
    file_under(held(*fields), "sky")
    assert differences(fields) == (["653"], as_lines("653 __$asky"))


def test_renaming_merging_and_retiring_go_out():
    fields = ["001 1", "245 00$aStars", "650 _4$aStras", "650 _4$aSkies", "650 _4$aJunk"]
    held(*fields)
    misspelt = Topic.objects.get(name="Stras")
    misspelt.name = "Stars"
    save_topic(misspelt)
    topic_merging.merge(current_tree().get("Skies"), save_topic(Topic(name="Sky")).pk)
    topic_merging.retire(current_tree().get("Junk"))
    assert differences(fields) == (["650"] * 3, as_lines("650 _4$aStars", "650 _4$aSky"))


def test_a_heading_that_means_the_topic_by_another_name_stays():
    save_topic(Topic(name="Astronomy", names={"tr": "Gökbilim"}, alternative_names={"en": ["Stars"]}))
    fields = ["001 1", "041 0_$aeng", "245 00$aStars", "650 _4$aGÖKBİLİM", "650 _4$aStars"]
    held(*fields)
    assert differences(fields)[0] == []


def test_a_heading_that_the_cataloguer_added_later_is_not_taken_for_a_removed_one():
    file_under(held(*BOOK), "Stars")
    later = [*BOOK, "650 _0$aComets."]
    assert run_import("later.mrc", marc(*later).as_marc()).updated == 1
    assert differences(later) == (["650", "880"], [])


def test_corrections_in_a_spreadsheet_go_out():
    held(*BOOK)
    run_import("a.csv", b"id,title,topics,publisher\n1,The stars : a guide,Stars,New Press\n")
    assert differences() == (["260", "650", "880"], as_lines("260 __$aAnkara :$bNew Press,$c1998."))


@pytest.mark.parametrize("key", WRITERS)
@pytest.mark.parametrize("other", [{}, {"date": "2019-01", "language": "zu"}])
def test_no_round_trip_makes_a_field_poorer(tmp_path, key, other):
    run_import("a.jsonl", lines(RICH | other))
    before = Document.objects.values(*CATALOGUE_FIELDS, "topics", "content__text").get()
    name = f"a{WRITERS[key].ending}"
    [back] = records_in(tmp_path, name, written(key))
    assert {field: getattr(back, field) for field in EDITS} == {field: before[field] for field in EDITS}
    assert counts(run_import(name, written(key))) == (0, 0, 1, 0)
    assert Document.objects.values(*before).get() == before
