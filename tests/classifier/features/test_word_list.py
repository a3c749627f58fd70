from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.features.word_list import ABSENT, WordList

WORDS = st.lists(st.builds(lambda size, end: "a" * size + end, st.integers(0, 30), st.text("b é图", max_size=2)))


@settings(derandomize=True, deadline=None)
@given(WORDS.map(dict.fromkeys).map(list), WORDS)
def test_it_answers_as_a_list_does(words, wanted):
    listed = WordList.of(words)
    assert list(listed) == [listed[place] for place in range(len(listed))] == words
    assert listed.begin_with("aé").tolist() == [word.startswith("aé") for word in words]
    places = listed.places_of(WordList.of(wanted + words).hashes())
    assert places.tolist() == [words.index(word) if word in words else ABSENT for word in wanted + words]
