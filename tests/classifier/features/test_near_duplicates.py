import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.features.near_duplicates import are_near, keys, shingles, similarity
from tests.formats.documents.files import ARTICLES

WORDS = st.lists(st.sampled_from(["an", "book", "shelf", "reader", "xy", "1984"]), min_size=12, max_size=60)


def words(seed, count=200):
    chance = random.Random(seed)
    return ["".join(chance.choices("abcdefghijk", k=6)) for _ in range(count)]


@settings(derandomize=True, max_examples=100)
@given(WORDS, WORDS)
def test_similarity_is_the_share_of_three_word_runs_in_common(one, other):
    first, second = (set(zip(text, text[1:], text[2:], strict=False)) for text in (one, other))
    found = similarity(shingles(" ".join(one)), shingles(" ".join(other)))
    assert found == pytest.approx(len(first & second) / len(first | second))


@pytest.mark.parametrize("language", ARTICLES)
def test_case_layout_and_unicode_form_do_not_count(language):
    text = " ".join(ARTICLES[language])
    retyped = unicodedata.normalize("NFD", text.upper()).replace(" ", "\r\n ").replace(",", " –")
    assert keys(shingles(retyped)) == keys(shingles(text))


def test_lightly_edited_texts_share_a_key_and_unrelated_ones_do_not():
    for seed in range(50):
        text = words(seed)
        edited = ["new" if number % 40 == 0 else word for number, word in enumerate(text)]
        original, copy, other = (shingles(" ".join(item)) for item in (text, edited, words(f"other {seed}")))
        assert are_near(original, copy)
        assert set(keys(original)) & set(keys(copy))
        assert not set(keys(original)) & set(keys(other))


def test_short_texts_have_to_be_equal():
    assert are_near(shingles("Truyện ma"), shingles(" TRUYỆN  MA"))
    assert not are_near(shingles("Truyện ma"), shingles("Truyện má"))
    notice = "The board pays a dividend of ten cents a share on the first of {}"
    assert not are_near(shingles(notice.format("May as before")), shingles(notice.format("June as before")))


def test_empty_texts_are_like_nothing():
    assert keys(shingles(" ")) == []
    assert not are_near(shingles(""), shingles(""))


def test_keys_stay_as_libraries_have_stored_them():
    assert keys(shingles(" ".join(ARTICLES["tr"])))[:2] == [-6580517786342894106, -5811879081877350121]
