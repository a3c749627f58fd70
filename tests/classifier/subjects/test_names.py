import pytest

from classifier.examples import Abridged, Concept, Text
from classifier.subjects.tables import row_numbers
from classifier.training.trainer import train
from tests.classifier import thesaurus

NAMES = {
    "en": [
        "Tuberculosis",
        "Finland",
        "Data analysis",
        "Vitamin A",
        "AIDS",
        "Windows 95",
        "Mercury (planet)",
        "Fishery",
        "Tuberculin test",
    ],
    "tr": ["Tarım", "İklim değişikliği", "Işık", "ABD", "AB"],
    "vi": ["Sinh học", "Học sinh", "Tự do", "Văn hoá"],
}


@pytest.fixture(scope="module")
def models():
    def model(language):
        own = [Concept(n, (name,), ("Phthisis",) if n == 0 else ()) for n, name in enumerate(NAMES[language])]
        return train([], language, concepts=own + thesaurus.concepts(), subjects=True)

    return {language: model(language) for language in NAMES}


def named(model, text):
    counts = model.reader.read([text]).mentions.counts
    return {NAMES[model.language][column] for column in counts.indices}


@pytest.mark.parametrize(
    ("language", "body", "expected"),
    [
        ("en", "Tuberculosis in Finland", {"Tuberculosis", "Finland"}),
        ("en", "A history of phthisis", {"Tuberculosis"}),
        ("en", "The analysis of data from fisheries", {"Data analysis", "Fishery"}),
        ("en", "Data that defy analysis", set()),
        ("en", "A lack of vitamin A", {"Vitamin A"}),
        ("en", "A lack of vitamin C", set()),
        ("en", "Living with AIDS", {"AIDS"}),
        ("en", "Teaching aids", set()),
        ("en", "Windows 95 for beginners", {"Windows 95"}),
        ("en", "Windows 98 for beginners", set()),
        ("en", "The orbit of Mercury", {"Mercury (planet)"}),
        ("tr", "TARIMDA İKLİM DEĞİŞİKLİĞİ VE IŞIK", {"Tarım", "İklim değişikliği", "Işık"}),
        ("tr", "ABD'nin ve AB’deki tarım", {"ABD", "AB", "Tarım"}),
        ("tr", "Abd'nin ab'ı", set()),
        ("vi", "Môn sinh học và văn hóa", {"Sinh học", "Văn hoá"}),
        ("vi", "Học sinh tự làm bài", {"Học sinh"}),
        ("vi", "Quyền tự do", {"Tự do"}),
    ],
)
def test_a_name_is_found_as_the_language_writes_it(models, language, body, expected):
    assert named(models[language], Text("", body)) == expected


def test_a_name_does_not_run_from_a_title_into_a_body_or_into_the_next_text(models):
    counts = models["en"].reader.read([Text("Big data", "Analysis of data"), Text("Analysis", "")]).mentions.counts
    assert (row_numbers(counts).tolist(), counts.data.tolist()) == ([0], [1])


def test_names_are_looked_for_in_all_of_a_long_document(models):
    assert named(models["en"], Abridged("", "An abstract", "A late chapter on Finland")) == {"Finland"}


def test_a_thesaurus_without_records_suggests_the_concepts_that_a_text_names_and_says_so(models):
    [prediction] = models["en"].predict([Text("Phthisis in “Finland”", "")], explain=True)
    assert set(prediction.topics) == {0, 1}
    assert [prediction.explanation.grounds[topic].name for topic in (0, 1)] == ["Phthisis", "Finland"]
    assert len(models["en"].held_out) == 0


def test_a_name_in_a_kindred_spelling_is_suggested_with_the_word_that_resembles_it(models):
    [prediction] = models["en"].predict([Text("", "On tuberculin")], explain=True)
    assert prediction.explanation.grounds[0].words == ("tuberculin",)
