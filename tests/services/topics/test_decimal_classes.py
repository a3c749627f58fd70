import io
import random

import pytest

from library.formats.decimal_numbers import Style, broader, read
from library.formats.records import WRITERS
from library.models import Document, Kind, LabelSource, Topic
from library.services.documents import document_counts, labels
from library.services.documents.scheme_kind import kind_of
from library.services.promise import scheme_editing
from library.services.search import export
from library.services.topics import decimal_classes
from library.services.topics.schemes import create_scheme, main_scheme
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.services.topics.vocabularies import import_topics
from tests.importing import counts, labels_in, run_import, table, undone
from tests.samples import record, take

pytestmark = pytest.mark.django_db


def sheet(*numbers, column="topics"):
    return table(["title", column], *([f"Book {place} on {number}", number] for place, number in enumerate(numbers)))


def paths(scheme_id=1):
    tree = current_tree(scheme_id)
    placed = (
        Document.objects.in_scheme(scheme_id)
        .order_by("id")
        .values_list("topics" if scheme_id == 1 else "placements__topics")
    )
    return [" > ".join(tree.names(tree.lineage_ids(topics[0]))) for (topics,) in placed]


def load(*lines):
    import_topics(io.BytesIO("\n".join(lines).encode()), "classes.tsv", language="en")


@pytest.mark.parametrize(
    ("written", "style", "line"),
    [
        ("004.019", Style.DEWEY, "0 00 004 004.01 004.019"),
        ("4.019", Style.DEWEY, "0 00 004 004.01 004.019"),
        ("336/.2", Style.DEWEY, "3 33 336 336.2"),
        ("336,2", Style.DEWEY, "3 33 336 336.2"),
        ("530.0", Style.DEWEY, "5 53 530"),
        ("j599.7'5", Style.DEWEY, "5 59 599 599.7 599.75"),
        ("62x", Style.DEWEY, "6 62"),
        ("530 Physics", Style.DEWEY, "5 53 530"),
        ("004.1 MCF", Style.DEWEY, "0 00 004 004.1 004.1"),
        ("621.39(075)", Style.UDC, "6 62 621 621.3 621.39 621.39"),
        ("821.111.09", Style.UDC, "8 82 821 821.1 821.11 821.111 821.111.09"),
        ("4.4", Style.UDC, "0 00 004 004.4"),
        ("7.01", Style.UDC, "7 7.01"),
        ("2.10.3", Style.OUTLINE, "2 2.10 2.10.3"),
    ],
)
def test_a_number_says_its_place(written, style, line):
    number = read(written, style)
    assert [*broader(number, style), number.digits] == line.split()


@pytest.mark.parametrize("column", ["topics", "ddc"])
def test_a_column_of_dewey_numbers_gives_the_hierarchy_in_any_spelling(column):
    scheme = create_scheme("ddc") if column == "ddc" else main_scheme()
    numbers = sheet("004.019", "4.019", "336/.2", "336.2", "4", "410", "621.3", "621", "B", column=column)
    first = run_import("a.csv", numbers)
    computing, finance = "0 > 00 > 004 > 004.01 > 004.019", "3 > 33 > 336 > 336.2"
    others = ["0 > 00 > 004", "4 > 41 > 410", "6 > 62 > 621 > 621.3", "6 > 62 > 621", "B"]
    assert paths(scheme.pk) == [computing, computing, finance, finance, *others]
    assert document_counts.count(scheme.pk, topic=current_tree(scheme.pk).get("00")) == 3
    assert (counts(run_import("a.csv", numbers, dry_run=True)), kind_of(scheme)) == ((0, 0, 9, 0), Kind.CLASSES)
    assert current_tree(scheme.pk).get("336/.2") == current_tree(scheme.pk).get("336.2")
    undone(first)
    assert current_tree(scheme.pk).live_topics() == []


def test_a_later_record_with_a_bare_four_means_004_and_not_the_main_class():
    run_import("a.csv", sheet("410.1", "420.7", "621.3"))
    run_import("b.csv", sheet("4"))
    assert paths()[-1] == "0 > 00 > 004"


def test_udc_numbers_keep_their_short_classes_and_their_auxiliaries():
    run_import("a.csv", sheet("621.39(075)", "621.39", "53", "531.1", "94(560)", "004.4"))
    radio = "6 > 62 > 621 > 621.3 > 621.39"
    assert paths()[:5] == [f"{radio} > 621.39(075)", radio, "5 > 53", "5 > 53 > 531 > 531.1", "9 > 94 > 94(560)"]


@pytest.mark.parametrize(
    "names",
    [
        range(1, 11),
        range(1, 301),
        range(2011, 2021),
        [101, 102, 201, 305],
        [f"{n:03}" for n in range(1, 60)],
        ["1.0", "1.1", "2.0"],
    ],
    ids=["1 to 10", "1 to 300", "years", "courses", "001 to 059", "versions"],
)
def test_topics_that_only_happen_to_be_numbers_stay_as_they_are(names):
    Topic.objects.bulk_create(Topic(name=str(name), key=str(name)) for name in names)
    before = current_tree()
    decimal_classes.arrange_all()
    assert current_tree() is before


def test_asking_for_broader_classes_arranges_three_digits_but_not_a_count():
    take(*(record(f"Text {name}", topics=[name]) for name in ("510", "530")))
    scheme_editing.change(1, shallowest_level=1)
    assert paths() == ["5 > 51 > 510", "5 > 53 > 530"]
    counted = create_scheme("shelves", shallowest_level=1)
    Topic.objects.bulk_create(Topic(scheme=counted, name=str(name), key=str(name)) for name in range(1, 13))
    decimal_classes.arrange_all()
    assert not current_tree(counted.pk).has_levels()


def test_stored_topics_are_arranged_and_a_place_that_a_librarian_chose_is_kept():
    take(*(record(f"Text {name}", topics=[name]) for name in ("621.3", "621/.3", "530.1", "540.7", "Local > 956.1")))
    decimal_classes.arrange_what_is_due()
    assert [paths()[place] for place in (0, 1, 4)] == ["6 > 62 > 621 > 621.3"] * 2 + ["Local > 956.1"]


def test_any_mix_of_spellings_ends_with_one_topic_for_each_number_under_its_own_digits():
    chance, scheme = random.Random(0), create_scheme("ddc")
    numbers = [
        f"{chance.choice([4, 5, 40, 400, 621]):03}.{chance.randrange(20)}".rstrip("0").rstrip(".") for _ in range(60)
    ]
    spelled = [chance.choice([number, number.lstrip("0"), number.replace(".", "/.")]) for number in numbers]
    Topic.objects.bulk_create(Topic(scheme=scheme, name=name, key=name) for name in set(spelled))
    decimal_classes.arrange_all()
    tree = current_tree(scheme.pk)
    names = [topic.name for topic in tree.live_topics()]
    assert (len(names), set(numbers) <= set(names)) == (len(set(names)), True)
    for number in numbers:
        assert tree.names(tree.lineage_ids(tree.get(number)))[:-1] == broader(read(number, Style.DEWEY), Style.DEWEY)


def test_a_flat_summary_of_dewey_is_arranged_by_its_own_captions():
    classes = {"500": "Science", "510": "Mathematics", "530": "Physics", "531": "Mechanics", "610": "Medicine"}
    load(*(f"<http://dewey.info/class/{number}>\t{name}\t{number}" for number, name in classes.items()))
    decimal_classes.arrange_all()
    tree = current_tree()
    assert (tree.path(tree.get("531")), tree.live_count()) == ("Science > Physics > Mechanics", 5)


def test_a_vocabulary_that_comes_later_takes_over_the_numbers():
    run_import("a.csv", sheet("530.1", "531.2", "621.3"))
    skos = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
    <urn:x:500> a s:Concept; s:prefLabel "Science"@en; s:notation "500" .
    <urn:x:530.1> a s:Concept; s:prefLabel "Theories"@en; s:notation "530.1"; s:broader <urn:x:500> ."""
    import_topics(io.BytesIO(skos.encode()), "dewey.ttl", language="en")
    assert paths()[0] == "Science > Theories"


def test_a_renamed_broad_class_does_not_swallow_the_numbers_of_later_marc_records():
    scheme = create_scheme("ddc")
    run_import("a.csv", sheet("621.3", column="ddc"))
    main_class = Topic.objects.get(name="6")
    main_class.name = "Technology"
    save_topic(main_class)
    xml = '<record xmlns="http://www.loc.gov/MARC21/slim"><leader>00000nam a2200000 a 4500</leader>{}</record>'
    field = '<datafield tag="{}" ind1="0" ind2="0"><subfield code="a">{}</subfield></datafield>'
    run_import("b.xml", xml.format(field.format("082", "610/.28") + field.format("245", "Medicine")).encode())
    assert paths(scheme.pk)[-1] == "Technology > 61 > 610 > 610.2 > 610.28"


def exported(key):
    return b"".join(WRITERS[key].write(export.records_of(Document.objects.all())))


def test_exports_give_the_bare_number_and_a_broad_class_comes_back_as_itself():
    scheme = create_scheme("ddc")
    run_import("a.csv", sheet("621.3", "410", column="ddc"))
    tree = current_tree(scheme.pk)
    labels.confirm(Document.objects.latest("id"), [tree.get("4")], None, source=LabelSource.IMPORT, scheme_id=scheme.pk)
    rows = exported("csv")
    assert (b',"621.3",' in rows, b',"4xx",' in rows, b'code="a">400<' in exported("marcxml")) == (True, True, True)
    for key, name in (("csv", "a.csv"), ("jsonl", "a.jsonl"), ("marcxml", "a.xml")):
        assert (counts(run_import(name, exported(key))), labels_in("ddc")) == ((0, 0, 2, 0), [["621.3"], ["4"]])


def test_a_large_thesaurus_is_one_of_subjects_until_many_labels_say_otherwise():
    load(*(f"<urn:x:{number}>\tConcept {number}" for number in range(250)))
    take(record("First", topics=["Concept 1"]))
    assert kind_of(main_scheme()) == Kind.SUBJECTS
    take(*(record(f"Text {number}", topics=[f"Concept {number}"]) for number in range(20)))
    assert kind_of(main_scheme()) == Kind.CLASSES


def test_a_large_vocabulary_with_decimal_notations_is_one_of_classes():
    load(*(f"<urn:x:{number}>\tClass {number}\t{number}.5" for number in range(300, 550)))
    assert kind_of(main_scheme()) == Kind.CLASSES
