from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.examples import Text
from classifier.features.tokens import END, Tokeniser, batches
from classifier.features.vocabulary import MOST_PAIRS, MOST_WORDS, Spellings, Vocabulary
from classifier.features.word_list import WordList
from classifier.languages import analyser_for

TEXTS = st.lists(st.builds(Text, *[st.text("abİı' ,.\n\x00\xa0–“é图\ud800", max_size=30)] * 2), min_size=1, max_size=5)


def terms(vocabulary, matrix, row):
    words = list(vocabulary.words)
    names = words + [f"{words[pair >> 32]}+{words[pair & 0xFFFFFFFF]}" for pair in vocabulary.pairs.tolist()]
    return {names[column]: value for column, value in enumerate(matrix.toarray()[row]) if value}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(["tr", "vi", "en", "zh"]), TEXTS)
def test_the_fast_path_finds_the_same_words_as_the_analyser(language, texts):
    analyser, numbers = analyser_for(language), {}

    def number(tokens):
        words = analyser.words_by_line("\n".join([*tokens, ""]))
        return [numbers.setdefault(word, len(numbers)) if word else END for word in words]

    tokeniser = Tokeniser(number)
    for _ in ("new", "remembered"):
        stream, words = tokeniser.stream(texts), list(numbers)
        parts = [stream.words[a:b] for a, b in zip(stream.starts, stream.starts[1:], strict=False)]
        expected = [analyser.words(part) for text in texts for part in (text.title, text.body)]
        assert [[words[number] for number in part] for part in parts] == expected


@settings(derandomize=True, max_examples=50, deadline=None)
@given(TEXTS)
def test_a_text_has_the_same_row_in_training_and_alone(texts):
    vocabulary, matrix = Vocabulary.learn("tr", texts)
    for row, text in enumerate(texts):
        assert terms(vocabulary, vocabulary.count(vocabulary.tokeniser.stream([text])), 0) == terms(
            vocabulary, matrix, row
        )


def test_the_title_and_the_opening_count_for_more():
    vocabulary, matrix = Vocabulary.learn("en", [Text("Ships", "harbours " + "x " * 40 + "cargo")])
    found = terms(vocabulary, matrix, 0)
    assert [found["ship"], found["harbour"], found["cargo"]] == pytest.approx([1 + log(3), 1 + log(2), 1])


def test_pairs_do_not_reach_across_texts_or_from_title_to_body():
    vocabulary, matrix = Vocabulary.learn("en", [Text("red", "wine list")] * 3)
    assert [term for term in terms(vocabulary, matrix, 1) if "+" in term] == ["wine+list"]


def test_a_passing_word_of_a_book_counts_for_little():
    vocabulary, matrix = Vocabulary.learn("en", [Text("", "whale " * 199_999 + "tea")])
    assert Counter(terms(vocabulary, matrix, 0))["tea"] == pytest.approx(0.01)


def test_the_last_term_of_the_largest_vocabulary_is_counted_in_the_last_text_of_a_batch():
    words = [" ", *(f"w{number}" for number in range(MOST_WORDS))]
    pairs = np.full(MOST_PAIRS, 1 << 32 | 1, np.uint64)
    pairs[-1] = 2 << 32 | MOST_WORDS
    vocabulary = Vocabulary("vi", WordList.of(words), pairs, Spellings.of({}))
    batch = next(batches([Text("", f"w1 {words[-1]}")] * 100_000))
    matrix = vocabulary.count(vocabulary.tokeniser.stream(batch))
    assert matrix[[-1]].indices.tolist() == [2, MOST_WORDS, vocabulary.size - 1]


def test_the_first_spellings_are_noted_while_there_is_room():
    spellings = {}
    tokeniser = Tokeniser(lambda tokens: [n for token in tokens for n in (len(token), END)], spellings, room=2)
    assert tokeniser.stream([Text("ccc", "a ccc bb")]).words.tolist() == [3, 1, 3, 2]
    assert spellings == {"ccc": 3, "a": 1}
