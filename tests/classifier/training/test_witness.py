import io
import random
from dataclasses import replace

import numpy as np
import pytest

from classifier.model.promise import find_policy
from classifier.model.saved import load_model, save_model
from classifier.training.trainer import train
from tests.classifier.collection import collection, text_on
from tests.classifier.training.test_teaching import TOPICS, teaching

LABELLED = collection(dict.fromkeys(TOPICS, 10))
OWN = [text_on(topic, seed=seed) for seed, topic in enumerate(TOPICS * 15)]
STRANGE = [text_on(9, seed=seed) for seed in range(60)]


def guessed():
    return train(LABELLED, "en", unlabelled=OWN + STRANGE)


def taught():
    """The encoder takes the strange documents for topic 1."""
    return train(
        LABELLED, "en", teaching=replace(teaching(LABELLED, TOPICS * 15 + (1,) * 60), unlabelled=OWN + STRANGE)
    )


@pytest.mark.parametrize("learn", [guessed, taught])
def test_unlabelled_documents_of_another_field_are_not_filed_for_having_been_guessed(learn):
    trained = learn()
    save_model(trained, file := io.BytesIO())
    model = load_model(io.BytesIO(file.getvalue()))
    policy = find_policy(model.held_out, 0.8)
    own, strange = (np.mean([not policy.reason(p) for p in model.predict(texts)]) for texts in (OWN, STRANGE))
    assert model.details["unlabelled"] == 120
    assert own > 0.6
    assert strange == 0
    assert model.predict(OWN + STRANGE) == trained.predict(OWN + STRANGE)


def test_guesses_make_a_model_no_surer_than_its_labels_do():
    chance = random.Random(0)
    noisy = [replace(e, topics=(chance.choice(TOPICS),)) if e.key % 8 == 0 else e for e in LABELLED]
    noisy += [replace(e, key=100 + e.key) for e in collection(dict.fromkeys(TOPICS, 3), length=61)]
    waiting = OWN + STRANGE
    with_guesses, alone = (train(noisy, "en", unlabelled=texts).predict(waiting) for texts in (waiting, []))
    assert max(one.confidence - other.confidence for one, other in zip(with_guesses, alone, strict=True)) < 0.02


def test_a_topic_with_too_few_labels_to_be_filed_keeps_the_chance_that_guesses_give_it():
    examples = collection({1: 10, 2: 10, 3: 1})
    model = train(examples, "en", teaching=teaching(examples))
    [prediction] = model.predict([text_on(4)])
    assert prediction.topics == (4,)
    assert prediction.confidence > 0.5
