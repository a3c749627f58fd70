import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.examples import Text
from classifier.keywords import find_keywords
from classifier.keywords.words import MOST_CHARACTERS, excerpt


def keywords(body, language):
    return [keyword.text for keyword in find_keywords([Text("", body)], language)[0]]


def test_english_keywords_are_words_and_phrases_not_stems():
    found = keywords("Interest rates worry the companies. Companies fear that interest rates are rising.", "en")
    assert found[0] == "interest rates"
    assert "companies" in " ".join(found).split()


def test_forms_of_a_word_share_a_key():
    one, other = find_keywords([Text("Prices", ""), Text("Price", "")], "en")
    assert (one[0].text, other[0].text, one[0].key) == ("prices", "price", other[0].key)


def test_turkish_keywords_are_lemmas_and_compounds_keep_their_ending():
    text = "Merkez Bankası'nın kitaplarını okudular. Merkez bankasından geldi, ve IŞIĞI gördü."
    assert set(keywords(text, "tr")) == {"merkez bankası", "kitap", "ışık"}


@pytest.mark.parametrize("text", ["Hòa bình và văn hóa", "Hoà\r\nbình và văn hoá", "HÒA BÌNH VÀ VĂN HÓA"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_vietnamese_keywords_are_whole_words_however_they_are_typed(text, form):
    assert keywords(unicodedata.normalize(form, text), "vi") == ["hòa bình", "văn hóa"]


def test_a_phrase_does_not_cross_punctuation():
    assert keywords("Wheat, barley. Wheat; barley", "en") == ["wheat", "barley"]


def test_numbers_and_addresses_are_no_keywords():
    assert keywords("1987 wheat: https://example.org/grain or desk@example.org", "en") == ["wheat"]


def test_a_book_is_read_in_part_but_to_its_end():
    book = Text("", "preface, " * 5000 + "telescope, " * 500_000 + "index, " * 200)
    assert len(excerpt(book)) < MOST_CHARACTERS + 100
    assert keywords(book.body, "en")[0] == "telescope"
    assert "index" in keywords(book.body, "en")


@settings(max_examples=60)
@given(st.text(), st.sampled_from(["tr", "vi", "en", "de", "zh"]))
def test_any_text_gets_distinct_keywords_best_first(text, language):
    (found,) = find_keywords([Text(text, text)], language)
    assert len({keyword.key for keyword in found}) == len(found) <= 12
    assert [keyword.weight for keyword in found] == sorted((k.weight for k in found), reverse=True)
    assert all(keyword.text.strip() and "\x00" not in keyword.text for keyword in found)
