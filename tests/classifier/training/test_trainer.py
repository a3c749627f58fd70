import random
from dataclasses import replace

import numpy as np
import pytest

from classifier.examples import ClassifierError, Example, Text
from classifier.methods import svm
from classifier.model.promise import find_policy
from classifier.training.trainer import train
from tests.classifier.collection import collection, text_on, words_of


def assigned(model, *texts):
    return [set(prediction.topics) for prediction in model.predict(texts)]


def test_two_topics_are_told_apart_by_their_ids():
    model = train(collection({7: 20, 42: 20}), "en")
    assert assigned(model, text_on(42), text_on(7)) == [{42}, {7}]
    assert model.held_out.evaluation().accuracy == 1


def test_one_document_a_topic_is_enough_to_suggest_but_not_to_archive():
    model = train(collection({1: 1, 2: 1}), "en")
    assert assigned(model, text_on(1), text_on(2)) == [{1}, {2}]
    assert find_policy(model.held_out, 0.8).threshold is None


def test_topics_of_five_documents_and_of_one_are_suggested_beside_one_of_five_thousand():
    model = train(collection({1: 5000, 2: 5, 3: 1}), "en", folds=2)
    for topic, least in {1: 10, 2: 10, 3: 7}.items():
        assert assigned(model, *[text_on(topic, seed=seed) for seed in range(10)]).count({topic}) >= least


def test_several_topics_are_assigned_only_where_the_labels_have_several():
    both = text_on(1, 2, share=0.5)
    several = train(collection({1: 40, 2: 40, 3: 40, (1, 2): 30, (2, 3): 30}), "en")
    assert assigned(several, both, text_on(3)) == [{1, 2}, {3}]
    assert len(assigned(train(collection({1: 40, 2: 40, 3: 40}), "en"), both)[0]) == 1


def test_a_topic_that_every_document_has_is_always_assigned():
    model = train(collection({(1, 9): 30, (2, 9): 30}), "en")
    assert assigned(model, text_on(1), text_on(2)) == [{1, 9}, {2, 9}]


def test_a_book_of_five_hundred_pages_trains_and_is_classified():
    model = train([*collection({1: 30, 2: 30}), Example(99, text_on(1, length=200_000), (1,))], "en")
    # Over 500 pages, every word of the other topic turns up too.
    book = Text("", f"{text_on(2, length=200_000).body} {text_on(1, length=5000).body}")
    (prediction,) = model.predict([book])
    assert (prediction.topics, prediction.problem) == ((2,), "")


def test_held_out_predictions_know_nothing_of_their_own_labels():
    chance = random.Random(0)
    noise = [replace(example, topics=(chance.randint(1, 2),)) for example in collection({1: 300})]
    copies = [replace(e, key=e.key + 1000, text=Text("copy", e.text.body), same_as=e.key) for e in noise]
    evaluation = train(noise + copies, "en").held_out.evaluation()
    assert evaluation.documents == 300
    assert evaluation.accuracy < 0.6


def test_the_order_of_the_examples_does_not_matter():
    examples = collection({1: 20, 2: 20, 3: 20}, share=0.1)
    one, other = train(examples, "en"), train(examples[::-1], "en")
    assert one.held_out.confidence.tolist() == other.held_out.confidence.tolist()


def test_sampled_negatives_and_pruned_weights_keep_many_topics_apart(monkeypatch):
    for name, value in {"_DENSE_CELLS": 1, "_FEWEST_TERMS": 300, "_WORK": 1, "_FEWEST_ROWS": 30}.items():
        monkeypatch.setattr(svm, name, value)
    model = train(collection(dict.fromkeys(range(60), 8)), "en", folds=2)
    assert not isinstance(model.linear.machines.weights, np.ndarray)
    assert assigned(model, *map(text_on, range(60))) == [{topic} for topic in range(60)]
    assert model.explain([text_on(5)], [[5]])[0].words[0][0] in words_of(5)


def test_wrong_labels_head_the_doubtful_list():
    examples = collection({1: 50, 2: 50, 3: 50})
    examples[3], examples[70] = replace(examples[3], topics=(2,)), replace(examples[70], topics=(3,))
    doubtful = train(examples, "en").held_out.doubtful(10)
    assert {(label.key, label.suggested) for label in doubtful} == {(3, (1,)), (70, (2,))}


@pytest.mark.parametrize(
    ("sizes", "arguments", "message"),
    [
        ({}, {}, "have none"),
        ({1: 5}, {}, "have only one"),
        ({1: 5, 2: 5}, {"folds": 1}, "at least 2 folds"),
        ({1: 5, 2: 5}, {"method": "magic"}, "no method “magic”"),
        ({1: 5, 2: 5}, {"options": {"cost": "high"}}, "must be a number"),
    ],
)
def test_what_cannot_be_trained_is_explained(sizes, arguments, message):
    with pytest.raises(ClassifierError, match=message):
        train(collection(sizes), "en", **arguments)


def test_texts_without_a_single_word_are_explained():
    with pytest.raises(ClassifierError, match="no words"):
        train([Example(1, Text("", "…"), (1,)), Example(2, Text("", "★"), (2,))], "en")


def test_progress_only_goes_forward():
    shares = []
    train(collection({1: 10, 2: 10}), "en", progress=lambda share, step: shares.append(share))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_among_very_many_topics_the_rarest_are_not_learned_and_count_as_misses(monkeypatch):
    monkeypatch.setattr("classifier.training.trainer._ALWAYS_LEARNED", 2)
    model = train(collection({1: 20, 2: 20, 3: 20, 4: 4, 5: 1}), "en", names={5: ["moon"]})
    assert (model.topics, model.details["topics_too_rare"]) == ((1, 2, 3), 2)
    assert model.held_out.evaluation().accuracy == pytest.approx(60 / 65)
    assert model.held_out.doubtful() == []


def test_typed_seed_words_count_for_the_rarest_topic_and_for_one_with_many_labels(monkeypatch):
    monkeypatch.setattr("classifier.training.trainer._ALWAYS_LEARNED", 2)
    model = train(collection({1: 20, 2: 30, 3: 1}), "en", seeds={1: ["comet"], 3: ["moon"]})
    assert assigned(model, Text("", "comet"), Text("", "moon")) == [{1}, {3}]
