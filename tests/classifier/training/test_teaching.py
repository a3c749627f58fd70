import io
from dataclasses import astuple, replace

import numpy as np
import pytest

from classifier.model.promise import find_policy
from classifier.model.saved import load_model, save_model
from classifier.training.teaching import Teaching, Verdict
from classifier.training.trainer import train
from tests.classifier.collection import collection, held_out, text_on

TOPICS = (1, 2, 3, 4)


def vectors(topics, seed=0, noise=0.25):
    """As an encoder would give them: near their topic's direction, in any language."""
    return (np.eye(16)[list(topics)] + np.random.default_rng(seed).normal(0, noise, (len(topics), 16))).astype("f4")


def teaching(examples=(), pupils=TOPICS * 30, foreign=TOPICS * 40, named=(), meant=lambda topic: topic, share=0.3):
    """`meant` gives the topic that the encoder takes an unlabelled document of a topic for."""
    own = vectors([example.topics[0] for example in examples], 1)
    return Teaching(
        own={example.key: vector for example, vector in zip(examples, own, strict=True)},
        unlabelled=[text_on(topic, seed=seed, share=share) for seed, topic in enumerate(pupils, 5000)],
        unlabelled_vectors=vectors([meant(topic) for topic in pupils], 2),
        foreign=vectors(foreign, 3),
        foreign_topics=[[topic] for topic in foreign],
        names={topic: vectors([topic], 4, 0.05) for topic in named},
    )


def accuracy(model, topics=TOPICS):
    true = topics * 20
    predictions = model.predict([text_on(topic, seed=seed) for seed, topic in enumerate(true)])
    return np.mean([prediction.topics == (topic,) for prediction, topic in zip(predictions, true, strict=True)])


def test_labels_of_another_language_teach_a_model_that_files_by_words_and_proves_nothing():
    save_model(train([], "en", teaching=teaching()), file := io.BytesIO())
    model = load_model(io.BytesIO(file.getvalue()))
    assert accuracy(model) > 0.95
    assert len(model.held_out) == 0
    assert len(model.neighbours.keys) == 0
    assert find_policy(model.held_out, 0.8).threshold is None
    facts = model.details["teaching"]
    assert (facts["used"], facts["foreign"], facts["unlabelled"], facts["documents"]) == (True, 160, 120, 0)


def test_names_alone_teach():
    assert accuracy(train([], "en", teaching=teaching(foreign=(), named=TOPICS))) > 0.95


def test_a_language_whose_documents_share_one_topic_is_not_spread_over_the_others():
    assert accuracy(train([], "en", teaching=teaching(pupils=(2,) * 60)), (2,)) > 0.95


def test_a_single_document_gets_its_guess():
    taught = teaching(pupils=(1,))
    assert train([], "en", teaching=taught).predict(taught.unlabelled)[0].topics == (1,)


def test_a_teacher_that_helps_is_kept_and_only_own_labels_are_evidence():
    examples = collection(dict.fromkeys(TOPICS, 2), share=0.05)
    model = train(examples, "en", teaching=teaching(examples))
    facts = model.details["teaching"]
    assert facts["used"]
    assert facts["accuracy"] > facts["accuracy_without"]
    assert sorted(model.held_out.keys) == [example.key for example in examples]


def test_a_teacher_that_misleads_is_left_out():
    examples, shares = collection(dict.fromkeys(TOPICS, 5)), []
    misled = teaching(examples, pupils=TOPICS * 100, meant=lambda topic: topic % 4 + 1)
    model = train(examples, "en", teaching=misled, progress=lambda share, step: shares.append(share))
    assert not model.details["teaching"]["used"]
    assert np.array_equal(model.linear.machines.weights, train(examples, "en").linear.machines.weights)
    assert shares == sorted(shares)


def test_a_held_out_label_does_not_reach_its_own_fold_through_the_guesses():
    """Each labelled document has unlabelled twins, and a label that nothing else could tell."""
    random = np.random.default_rng(0)
    examples = [
        replace(example, topics=(int(random.integers(1, 3)),)) for example in collection(dict.fromkeys(range(40), 1))
    ]
    own = np.eye(40, dtype="f4")
    twins = [text_on(topic, seed=seed) for topic in range(40) for seed in range(3)]
    taught = Teaching(dict(enumerate(own)), twins, own.repeat(3, axis=0), own[:0], [], {})
    assert train(examples, "en", teaching=taught).details["teaching"]["accuracy"] < 0.7


def test_other_methods_take_no_teacher():
    examples = collection(dict.fromkeys(TOPICS, 5))
    assert "teaching" not in train(examples, "en", "keywords", teaching=teaching(examples)).details


@pytest.mark.parametrize(
    ("cases", "right", "without", "used"),
    [(20, 14, 15, True), (20, 5, 15, False), (200, 150, 150, False), (200, 151, 150, True)],
)
def test_the_teacher_must_win_once_there_are_enough_cases(cases, right, without, used):
    taught, untaught = (held_out([0.9] * cases, np.arange(cases) < count) for count in (right, without))
    assert astuple(Verdict.of(taught, untaught, {})) == pytest.approx((used, cases, right / cases, without / cases))


def test_a_case_counts_for_the_unlabelled_documents_of_its_topic():
    """The teacher is right on topic 1 only, and its rival on topic 2 only."""
    true = [(1,), (2,)] * 100
    taught, untaught = (held_out([0.9] * 200, [True] * 200, [topic] * 200, true=true) for topic in (1, 2))
    assert astuple(Verdict.of(taught, untaught, {1: 800})) == pytest.approx((True, 200, 0.9, 0.1))
    assert not Verdict.of(taught, untaught, {2: 800}).used
