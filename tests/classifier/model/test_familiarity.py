from statistics import mean

import pytest

from benchmarks import corpora
from classifier.examples import Text
from classifier.model.familiarity import UNJUDGED
from classifier.model.promise import find_policy
from classifier.training.trainer import train
from tests.classifier.collection import collection, text_on, words_of
from tests.classifier.shapes import Shape

# Model-written. Each has a word or two that business news uses.
UNRELATED = [
    "Warm the oil in a pan and add the sliced garlic.",
    "The shepherd lost her flock and could not find it anywhere.",
    "Write the name of your company on the first line of this form.",
    "We grieve for the loss of a dear colleague.",
    "The fisherman mended his net beside the river all morning.",
    "Please share these photographs with your family.",
    "Her interest in music began when she was a child.",
    "This page was left blank.",
]


@pytest.fixture(scope="module")
def news(shared):
    model = train(corpora.load("reuters-r8", test=None).train, "en")
    policy = find_policy(model.held_out, 0.98)
    return lambda texts: mean(not policy.reason(prediction) for prediction in model.predict(texts))


def test_unrelated_sentences_are_not_archived(news):
    assert news([Text("", sentence) for sentence in UNRELATED]) == 0
    assert news([Text(sentence, "") for sentence in UNRELATED]) == 0


def test_a_news_library_archives_news_but_not_a_catalogues_abstracts_whole_or_cut(news):
    assert news([example.text for example in corpora.load("reuters-r8").test]) > 0.93
    records = corpora.records("tib", "train", every=40)
    assert news([Text(record["title"], record["text"]) for record in records]) <= 0.02
    assert news([Text("", " ".join(record["text"].split()[:12])) for record in records]) <= 0.02


def test_a_text_far_shorter_than_the_confirmed_ones_is_never_sure():
    model = train(collection({1: 150, 2: 150}), "en")
    policy = find_policy(model.held_out, 0.95)
    usual, short = model.predict([text_on(1), Text("", " ".join(words_of(1)[:4]))])
    assert short.confidence > 0.99
    assert (short.fit, policy.reason(short), policy.reason(usual)) == (UNJUDGED, "unsure", "")


def test_a_library_of_titles_archives_titles():
    shape = Shape(5, 1000, words=7, telling=0.6, mislabelled=0, titles=True)
    model = train(shape.draw(1), "en")
    policy = find_policy(model.held_out, 0.98)
    assert mean(not policy.reason(p) for p in model.predict([example.text for example in shape.draw(2)])) > 0.9


def test_a_text_in_one_letter_case_is_not_stranger_for_it(news):
    texts = [example.text for example in corpora.load("reuters-r8", every=4).test]
    for case in (str.lower, str.upper):
        assert news([Text(text.title, case(text.body)) for text in texts]) == pytest.approx(news(texts), abs=0.015)
