import pytest

from library.formats.scheme_guess import guess_field
from library.formats.vocabularies.concept import Concept

NONE = ("", "")


def classes(*entries):
    pairs = (entry.split(" ", 1) for entry in entries)
    return [Concept(f"http://example.org/{number}", {"": name}, notation=number) for number, name in pairs]


@pytest.mark.parametrize(
    ("slug", "name", "expected"),
    [
        ("ddc23", "", ("082", "")),
        ("sinif", "Dewey Onlu Sınıflama", ("082", "")),
        ("udc", "", ("080", "")),
        ("lcsh", "", ("650", "lcsh")),
        ("tib-gnd", "", ("650", "gnd")),
        ("type", "", ("655", "")),
        ("document_types", "", ("655", "")),
        ("x", "Belge türü", ("655", "")),
        ("x", "Thể loại", ("655", "")),
        ("soil-types", "Soil types", NONE),
        ("fast-food", "", NONE),
        ("platform", "Meshes", NONE),
    ],
)
def test_a_scheme_is_known_by_what_it_is_called(slug, name, expected):
    assert guess_field(slug, name) == expected


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        ("https://d-nb.info/gnd/4242500-1", ("650", "gnd")),
        ("http://aims.fao.org/aos/agrovoc/c_1", ("650", "agrovoc")),
        ("http://id.loc.gov/authorities/genreForms/gf1", ("655", "lcgft")),
        ("http://dewey.info/class/5/", ("082", "")),
        ("http://udcdata.info/0001", ("080", "")),
    ],
)
def test_a_vocabulary_is_known_by_most_of_its_uris(uri, expected):
    own = Concept("http://example.org/1")
    assert guess_field("main", "", [Concept(uri), Concept(uri), own]) == expected
    assert guess_field("main", "", [Concept(uri), own, own]) == NONE


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["410 Linguistics", "510 Mathematics", "811 American poetry"], ("082", "")),
        (["330 İktisat", "530 Fizik", "530.12 Kuantum"], ("082", "")),
        (["4 Language", "41 Linguistics", "51 Mathematics"], ("082", "")),
        (["3 Social sciences", "5 Science", "51 Mathematics", "510 Foundations of mathematics"], ("080", "")),
        (["51 Mathematics", "53 Physics"], NONE),
        (["100 Personnel", "410 Purchases", "510 Buildings"], NONE),
        (["811 Languages"], NONE),
    ],
)
def test_numbers_tell_a_classification_only_together_with_their_names(entries, expected):
    assert guess_field("main", "", classes(*entries)) == expected


def test_a_field_that_another_scheme_has_is_not_guessed():
    assert guess_field("ddc", "", taken=[("082", "23")]) == NONE
    assert guess_field("gnd", "", taken=[("650", "lcsh")]) == ("650", "gnd")
