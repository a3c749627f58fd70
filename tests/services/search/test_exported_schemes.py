"""A catalogue with several schemes on its way in, through a librarian's hands, and out again."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from library.formats.records import WRITERS
from library.models import Document, LabelSource, Scheme, Topic
from library.services.documents import labels, placements
from library.services.search import export
from library.services.topics.schemes import create_scheme, scheme_named
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from tests.formats.records.catalogues import marc
from tests.importing import causes, counts, labels_in, lines, numbered, run_import
from tests.services.search.test_exported_corrections import as_lines, differences, held, written

pytestmark = pytest.mark.django_db

CLASSES = {"410": "Linguistics", "510": "Mathematics", "811": "American poetry"}
GRAMMAR = ["001 u1", "080 __$a811", "082 04$a410", "084 __$a510$2other", "245 10$aA grammar"]
BOOK = [
    "001 1",
    "041 0_$aeng",
    "080 __$a811",
    "082 04$a512/.5$223",
    "245 00$aAlgebra",
    "650 _0$aAlgebras, Linear.",
    "650 _7$aRice$2agrovoc",
    "650 _7$aRcie pests$2agrovoc",
    "655 _7$aTextbooks.$2lcgft",
]


@pytest.fixture
def load(tmp_path):
    def load(names, *options):
        rows = (f"<http://example.org/{key}>\t{name}\t{key if key.isdigit() else ''}\n" for key, name in names.items())
        (tmp_path / "v.tsv").write_text("".join(rows))
        call_command("import_topics", tmp_path / "v.tsv", *options)

    return load


@pytest.fixture
def schemes(load):
    load(CLASSES, "--scheme", "ddc")
    load({"rice": "Rice", "wheat": "Wheat"}, "--scheme", "agrovoc")
    create_scheme("type")
    create_scheme("audience")


def filed():
    """The one document's topics, by scheme."""
    [placed] = placements.of([Document.objects.get()]).values()
    slugs = dict(Scheme.objects.values_list("id", "slug"))
    return {slugs[one.scheme_id]: current_tree(one.scheme_id).names(one.topics) for one in placed if one.topics}


def topics_called(slug, *names):
    scheme_id = scheme_named(slug).pk
    tree = current_tree(scheme_id)
    return [tree.find(name) or save_topic(Topic(name=name, scheme_id=scheme_id)).pk for name in names], scheme_id


def file_under(slug, *names):
    topics, scheme_id = topics_called(slug, *names)
    labels.confirm(Document.objects.get(), topics, None, scheme_id=scheme_id)


@pytest.mark.parametrize(
    ("options", "expected"),
    [((), {"main": ["Linguistics"]}), (("--scheme", "udc"), {"udc": ["American poetry"]})],
)
def test_a_loaded_classification_takes_only_the_number_in_its_own_field(load, options, expected):
    load(CLASSES, *options)
    held(*GRAMMAR)
    assert filed() == expected
    assert differences(GRAMMAR) == ([], [])


def test_numbers_of_an_unknown_classification_are_no_labels_until_its_field_is_stated(load):
    load({"410": "Purchases", "510": "Buildings", "811": "Cars"})
    imported = run_import("a.mrc", marc(*GRAMMAR).as_marc())
    assert filed() == {}
    assert "“510” in field 084 was not used" in " ".join(causes(imported, "warnings"))
    Scheme.objects.update(marc_field="084", marc_source="other")
    held(*GRAMMAR)
    assert filed() == {"main": ["Buildings"]}


def test_each_field_goes_to_its_scheme_and_the_record_goes_out_as_it_came(schemes):
    held(*BOOK)
    assert filed() == {"main": ["Algebras, Linear"], "ddc": ["Mathematics"], "agrovoc": ["Rice"], "type": ["Textbooks"]}
    assert differences(BOOK) == ([], [])


@pytest.mark.parametrize(
    ("slug", "names", "gone", "new"),
    [
        ("ddc", ["410"], ["082"], ["082 04$a410"]),
        ("agrovoc", ["Wheat"], ["650"], ["650 _7$aWheat$0http://example.org/wheat$2agrovoc"]),
        ("type", ["Thesis"], ["655"], ["655 _4$aThesis"]),
        ("main", ["Rice"], ["650"], ["650 _4$aRice"]),
        ("audience", ["Students"], [], ["650 _7$aStudents$2local/audience"]),
    ],
)
def test_a_correction_changes_its_own_schemes_field_and_no_other(schemes, slug, names, gone, new):
    held(*BOOK)
    file_under(slug, *names)
    assert differences(BOOK) == (gone, as_lines(*new))
    before = filed()
    assert counts(run_import("back.mrc", written("marc21"))) == (0, 0, 1, 0)
    assert filed() == before


def test_one_of_two_numbers_is_removed(schemes):
    fields = ["001 1", "082 04$a512.5$a410", "245 00$aAlgebra"]
    held(*fields)
    file_under("ddc", "410")
    assert differences(fields) == (["082"], as_lines("082 04$a410"))


def test_a_scheme_that_came_after_the_record_removes_nothing_from_it(load):
    held(*BOOK)
    load(CLASSES, "--scheme", "ddc")
    file_under("ddc", "410")
    assert differences(BOOK) == ([], as_lines("082 04$a410"))


def test_a_scheme_that_came_after_the_record_gets_its_labels_from_the_same_file(load):
    held(*BOOK)
    load(CLASSES, "--scheme", "ddc")
    held(*BOOK)
    assert filed()["ddc"] == ["Mathematics"]


def test_a_correction_still_goes_out_after_the_library_has_moved_as_json(schemes):
    held(*BOOK)
    file_under("ddc", "410")
    file_under("agrovoc", "Wheat")
    before, moved = differences(BOOK), written("jsonl")
    Document.objects.all().delete()
    run_import("a.jsonl", moved)
    assert differences(BOOK) == before


def test_a_class_that_an_import_made_does_not_swallow_later_numbers():
    create_scheme("ddc")
    for number in ("500", "530.1"):
        run_import(f"{number}.mrc", marc(f"082 04$a{number}", f"245 00$aBook {number}").as_marc())
    assert labels_in("ddc") == [["500"], ["530.1"]]


@pytest.mark.parametrize("key", WRITERS)
@pytest.mark.parametrize("fields", [BOOK, ["245 00$aAlgebra"], None], ids=["MARC", "MARC without an id", "JSON"])
def test_an_export_with_models_labels_comes_back_as_a_duplicate(schemes, key, fields):
    if fields:
        held(*fields)
    else:
        run_import("a.jsonl", lines({"title": "Algebra", "schemes": {"agrovoc": ["Rice", "Rcie pests"]}}))
    for slug, name in (("ddc", "811"), ("audience", "Students")):
        topics, scheme_id = topics_called(slug, name)
        [placed] = placements.in_scheme([Document.objects.get()], scheme_id)
        if not placed.topics:
            labels.set_label(placed, topics, LabelSource.MODEL).save()
            placements.save([placed], ["topics", "label_source", "filing"])
    before = filed()
    assert counts(run_import(f"a{WRITERS[key].ending}", written(key))) == (0, 0, 1, 0)
    assert filed() == before
    assert next(export.records_of(Document.objects.all())).scheme_sources["audience"] == "model"


@pytest.mark.parametrize("key", ["marcxml", "dc"])
def test_a_heading_that_waits_goes_out(schemes, key):
    run_import("a.jsonl", lines({"title": "Algebra", "schemes": {"agrovoc": ["Rcie pests"]}}))
    assert b">Rcie pests</" in written(key)


def test_a_topic_to_filter_by_is_one_of_the_named_scheme(schemes):
    held(*BOOK)
    assert [export.count({"scheme": "ddc", "topic": number}) for number in ("510", "410")] == [1, 0]


def test_more_records_take_no_more_queries(schemes):
    run_import("a.jsonl", lines(*numbered(12, schemes={"ddc": ["510"], "type": ["Thesis"]})))

    def queries(documents):
        with CaptureQueriesContext(connection) as captured:
            assert {record.schemes["ddc"][0].notation for record in export.records_of(documents)} == {"510"}
        return len(captured)

    queries(Document.objects.all())  # reads the trees
    assert queries(Document.objects.all()) == queries(Document.objects.filter(external_id="1"))
