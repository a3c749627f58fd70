import hypothesis
from hypothesis import strategies as st

from library.services.documents import excerpts
from tests.samples import record, take


def marks(pieces):
    return [text for text, marked in pieces if marked]


def test_words_are_marked_whole_and_in_any_case():
    pieces = excerpts.marked("Oil prices: OIL boils, and oil prices (oil) fall.", ["oil", "oil prices"])
    assert marks(pieces) == ["Oil prices", "OIL", "oil prices", "oil"]


def test_turkish_letters_keep_their_words_apart():
    assert marks(excerpts.marked("SINIR sinir sınır Sınır'da", ["sınır"])) == ["SINIR", "sınır", "Sınır"]


def test_a_word_is_not_marked_where_an_accent_follows_it():
    assert marks(excerpts.marked("ma\u0301 ma", ["ma"])) == ["ma"]


@hypothesis.given(st.text("ab İı.(<\n", max_size=40), st.lists(st.text("ab İı.(<", min_size=1, max_size=3), max_size=4))
def test_marking_never_changes_the_text(text, words):
    assert "".join(piece for piece, _marked in excerpts.marked(text, words)) == text


def test_a_line_that_was_broken_in_mid_sentence_is_joined():
    full = "This line is as full as a terminal allows it"
    assert excerpts.marked(f"{full}\r\nto be.\n{full}\nNew one\nshort", []) == [
        (f"{full} to be.\n{full}\nNew one\nshort", False)
    ]


def test_evidence_past_the_opening_comes_as_one_passage_a_word():
    text = "comet " + "filler " * 5000 + "a quasar shines " + "filler " * 500 + "comet and quasar again"
    opening = excerpts.opening(text, ["comet", "quasar"])
    assert not opening.is_whole
    assert marks(opening.pieces) == ["comet"]
    assert [marks(passage) for passage in opening.further_on] == [["quasar"]]


def test_pages_join_up_to_the_text_without_cutting_a_word(db):
    text = " ".join(f"sözcük{number}" for number in range(4000))
    [admission] = take(record(text))
    key = admission.document_id
    pages = [excerpts.read_page(key, number) for number in range(1, excerpts.count_pages(key) + 1)]
    assert len(pages) == 4
    assert "".join(pages) == text
    assert [word for page in pages for word in page.split()] == text.split()


def test_two_texts_are_marked_where_they_differ():
    left, right = excerpts.differences("one two\nthree four", "one two 3 four five")
    assert (marks(left), marks(right)) == (["three "], ["3 ", "five"])
