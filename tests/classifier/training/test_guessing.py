import random
from dataclasses import replace

from classifier.examples import Text
from classifier.model.promise import find_policy
from classifier.training.trainer import train
from tests.classifier.collection import collection, text_on, words_of

UNLABELLED = [example.text for example in collection({1: 100, 2: 100, 3: 100}, length=70)]
SEEDS = {topic: words_of(topic)[:2] for topic in (1, 2, 3)}


def test_seed_words_alone_give_first_suggestions():
    model = train([], "en", seeds=SEEDS)
    assert model.predict([Text("", words_of(2)[0])])[0].topics == (2,)


def test_unlabelled_documents_teach_words_that_no_seed_or_label_has():
    model = train([], "en", seeds=SEEDS, unlabelled=UNLABELLED)
    texts = [Text("", " ".join(words_of(topic)[10:20])) for topic in (1, 2, 3)]
    assert [prediction.topics for prediction in model.predict(texts)] == [(1,), (2,), (3,)]


def test_guesses_and_seeds_are_neither_evidence_nor_similar_documents():
    model = train(collection({1: 3, 2: 3, 3: 3}), "en", seeds=SEEDS, unlabelled=UNLABELLED)
    policy = find_policy(model.held_out, 0.8)
    assert (model.details["unlabelled"], policy.evidence, policy.threshold) == (300, 9, None)
    assert {key for key, _ in model.explain([text_on(1)], [[1]])[0].similar} == {0, 1, 2}


def test_a_held_out_label_does_not_come_back_through_the_guesses():
    chance = random.Random(1)
    noise = [replace(example, topics=(chance.randint(1, 2),)) for example in collection({1: 60})]
    model = train(noise, "en", unlabelled=[example.text for example in noise] * 3)
    assert model.details["unlabelled"] == 180
    assert model.held_out.evaluation().accuracy < 0.7


def test_nothing_is_guessed_or_seeded_once_labels_are_many():
    model = train(collection({1: 40, 2: 40, 3: 40}), "en", names=SEEDS, unlabelled=UNLABELLED)
    assert (model.details["unlabelled"], model.details["seeded"]) == (0, 0)


def test_unlabelled_documents_that_are_all_alike_or_empty_do_no_harm():
    for text in (Text("", ""), Text("", "same words")):
        model = train(collection({1: 3, 2: 3}), "en", unlabelled=[text] * 50)
        assert [p.topics for p in model.predict([text_on(1), text_on(2)])] == [(1,), (2,)]
