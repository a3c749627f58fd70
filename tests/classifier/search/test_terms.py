import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.languages import fold
from classifier.search.entries import Searchable, indexed
from classifier.search.query import MOST_WORDS, as_sequence, parse, wanted, words_in
from classifier.search.terms import analyse, forms_of, identifier_term


def finds(query, word):
    return analyse(word, "tr")[0].key in {form.key for form in forms_of(query, "tr")}


@pytest.mark.parametrize(
    "forms",
    [
        "kitap kitabı kitaplar kitaplarımızdan kitaptaki kitabının kitapla kitaptır",
        "ekonomi ekonomisi ekonomide ekonominin ekonomiye ekonomiyle ekonomilerinde",
        "okul okula okulu okulda okulundan okullar",
        "zaman zamanı zamanında zamanla zamanlar",
        "meclis meclisi mecliste meclisin",
        "ağaç ağacı ağaçlar ağaçtan",
        "renk rengi renkler",
        "ev evi eve evde evin evler evlerinde evinde",
        "göz gözü gözler gözünde",
        "zam zammı zamma zammın zamlar",
        "sır sırrı sırlar",
        "su suyu sular suda suyun",
        "ülke ülkesi ülkeler ülkede ülkemiz ülkenin",
    ],
)
def test_a_turkish_noun_finds_its_inflections(forms):
    noun, *inflected = forms.split()
    assert [word for word in inflected if not finds(noun, word)] == []


@pytest.mark.parametrize(
    "pair",
    [
        "ev evet",
        "kal kalem",
        "su sultan",
        "kitap kitapçı",
        "para park",
        "kar karar",
        "zam zaman",
        "hat hata",
        "sır sıra",
    ],
)
def test_a_turkish_noun_does_not_find_a_word_that_only_begins_like_it(pair):
    assert not finds(*pair.split())


@given(st.text("abcçdefgğıijklmnoöprsştuüyzđếạ", min_size=1), st.sampled_from(["tr", "vi", "en", "de", ""]))
def test_accents_and_unicode_forms_never_change_what_a_word_is_found_by(word, language):
    spellings = (word, fold(word), unicodedata.normalize("NFD", word))
    assert len({analyse(spelled, language)[0].key for spelled in spellings}) == 1


@given(
    st.text(min_size=1, max_size=40).filter(lambda text: not set(text) & set('"“”„«»')),
    st.sampled_from(["tr", "vi", "en", ""]),
)
def test_a_text_holds_itself_as_a_phrase(text, language):
    index = indexed([Searchable([], [], text)], language)
    words = words_in(wanted(parse(f'"{text}"', [language])), language)
    assert as_sequence(words) == index.entries[0].sequence.tobytes()
    assert sorted({forms[0].term for forms in words}) == index.postings.terms


def test_identifiers_are_the_same_with_or_without_their_scheme():
    assert identifier_term("https://doi.org/10.1000/XYZ") == identifier_term("doi:10.1000/xyz")
    assert identifier_term("080442957X") == identifier_term("ISBN-13: 978-0-8044-2957-3")
    assert identifier_term("1234-5679") == identifier_term("issn 12345679") != identifier_term("1234-5678")


def test_a_very_long_query_is_read_up_to_its_limit():
    assert len(wanted(parse("word " * 500, ["en"]))) == MOST_WORDS
