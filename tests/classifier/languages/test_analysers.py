import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.languages import analyser_for


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("tr", "IŞIK İSTANBUL ılık", ["ışık", "istanbul", "ılık"]),
        ("tr", "Ankara'nın İzmir’de 1923`te", ["ankara", "izmir", "1923"]),
        ("tr", "'kâğıt' i\u0307lim", ["kağıt", "ilim"]),
        ("vi", "HOÀ hòa thuỷ khoẻ", ["hòa", "hòa", "thủy", "khỏe"]),
        ("vi", "hòan toàn qúy quý", ["hoàn", "toàn", "quý", "quý"]),
        ("vi", "Ðà Nẵng, Đà Lạt", ["đà", "nẵng", "đà", "lạt"]),
        ("en", "The library’s ﬁles aren't O'Brien's", ["the", "library", "files", "aren", "o", "brien"]),
        ("en", "cata\u00adlogue", ["catalogue"]),
        ("fr", "L'École", ["l", "école"]),
        ("hi", "हिन्दी किताब", ["हिन्दी", "किताब"]),
        ("zh", "图书馆 2024", ["图", "书", "馆", "2024"]),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_words_have_one_spelling_however_they_were_typed(language, text, words, form):
    assert analyser_for(language).words(unicodedata.normalize(form, text)) == words


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [("tr", "kitapları", "kitaplar"), ("en", "libraries", "library"), ("fr", "maisons", "maison")],
)
def test_inflections_share_a_stem(language, one, other):
    assert analyser_for(language).stem(one) == analyser_for(language).stem(other)


def test_a_language_without_a_stemmer_keeps_its_words():
    assert analyser_for("ota").stem("kitaplar") == "kitaplar"


@pytest.mark.parametrize("language", ["tr", "vi", "en"])
def test_stop_words_are_spelled_as_the_analyser_spells(language):
    analyser = analyser_for(language)
    assert [word for word in analyser.stop_words if analyser.words(word) != [word]] == []


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["tr", "vi", "en", "fr"]), st.text("aIİıioOuyqnàòỳúÐđ'’ \u0300\u0323"))
def test_normalising_does_not_depend_on_the_unicode_form(language, text):
    normalise = analyser_for(language).normalise
    assert normalise(unicodedata.normalize("NFD", text)) == normalise(text)
