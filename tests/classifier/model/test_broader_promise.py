from dataclasses import replace

import numpy as np
import orjson
import pytest

from classifier.examples import Example, Prediction, Text
from classifier.hierarchy import rolled_up
from classifier.model.policy import Policy
from classifier.model.promise import Terms, find_policy
from tests.classifier import collection

CLASSES = np.array([100 * a + 10 * b + c for a in (1, 2, 3) for b in (1, 2) for c in (1, 2)])


def lineage(topic):
    return [int(str(topic)[:end]) for end in range(1, len(str(topic)) + 1)]


def documents(size, seed):
    """Rankings whose chances are true. Each is sure of a class, a division, a main class, or nothing."""
    chance = np.random.default_rng(seed)
    home, unit = chance.choice(CLASSES, size), chance.choice([1, 10, 100, 1000], size)
    near = CLASSES // unit[:, None] == (home // unit)[:, None]
    weights = near * chance.uniform(0.8, 1.2, near.shape) + chance.uniform(0, 0.02, (size, 1))
    order = np.argsort(-weights, axis=1)
    chances = np.take_along_axis(weights, order, axis=1) / weights.sum(axis=1, keepdims=True)
    true = [(int(chance.choice(own, p=p)),) for own, p in zip(CLASSES[order], chances, strict=True)]
    return CLASSES[order], chances, true


def planned(target=0.9, shallowest=1, size=2000):
    ranked, chances, true = documents(size, 0)
    held_out = collection.held_out(
        chances[:, 0], [True] * size, ranked[:, 0].tolist(), true=true, ranked=ranked, chances=chances
    )
    policy = find_policy(held_out, target, Terms(shallowest=shallowest, lineage=lineage))
    return Policy.from_json(orjson.loads(orjson.dumps(policy.as_json())))


def sure_of(*classes):
    ranking = [(topic, 0.99 / len(classes)) for topic in classes]
    ranking += [(topic, 0.001) for topic in CLASSES.tolist() if topic not in classes]
    return Prediction(classes[:1], ranking, ranking[0][1], fit=1.0)


def filed(policy, prediction):
    verdict = policy.decide(prediction, lineage)
    return verdict.reason or (*verdict.topics, verdict.partial)


def test_a_document_is_filed_as_deep_as_it_is_sure():
    policy = planned(0.85)
    assert filed(policy, sure_of(211)) == (211, "")
    assert filed(policy, sure_of(211, 212)) == (21, "broader_class")
    assert filed(policy, sure_of(211, 212, 221, 222)) == (2, "broader_class")
    assert filed(policy, sure_of(111, 211, 311)) == "unsure"
    assert filed(policy, sure_of(211, 212)._replace(problem="off_topic")) == "off_topic"


def test_nothing_is_filed_above_the_shallowest_level_or_without_one():
    policy = planned(0.85, shallowest=2)
    assert (filed(policy, sure_of(211, 212)), filed(policy, sure_of(211, 221))) == ((21, "broader_class"), "unsure")
    assert filed(planned(0.85, shallowest=None), sure_of(211, 212)) == "unsure"


def test_new_documents_are_filed_as_often_and_as_rightly_as_was_promised():
    policy, (ranked, chances, true) = planned(0.85), documents(3000, 1)
    right = []
    for topics, own, (label,) in zip(ranked.tolist(), chances.tolist(), true, strict=True):
        verdict = policy.decide(Prediction((topics[0],), list(zip(topics, own, strict=True)), own[0], fit=1.0), lineage)
        right += [topic in lineage(label) for topic in verdict.topics]
    assert (len(right) / 3000, np.mean(right) > 0.85) == (pytest.approx(policy.coverage, abs=0.03), True)
    assert policy.coverage > 0.65 > 0.3 > planned(0.85, shallowest=None).coverage


def test_few_documents_show_nothing_at_any_level():
    assert filed(planned(0.98, size=60), sure_of(211, 212)) == "no_evidence"


def test_a_text_that_is_sure_of_its_class_but_unlike_it_is_not_filed_above_it_either():
    policy = planned(0.85)
    policy = replace(policy, broader=replace(policy.broader, lowest_fit=-5.0))
    assert filed(policy, sure_of(211)._replace(fit=0.0)) == "unsure"


def test_a_tightening_binds_broader_filing_too():
    policy = planned(0.85)
    assert filed(policy.limited(0.9999, 0.1), sure_of(211, 212)) == "unsure"
    assert not policy.limited(None, 0).archives


def labelled(*topics):
    return [Example(key, Text("", ""), (topic,)) for key, topic in enumerate(topics)]


def test_numbers_that_are_used_once_are_learned_as_the_deepest_class_with_enough_documents():
    examples = labelled(*range(62100, 62200), *[530] * 30, 531, 700)
    learned = [example.topics[0] for example in rolled_up(examples, lineage, enough=20)]
    assert learned == [621] * 100 + [530] * 30 + [53, 7]


def test_a_small_library_keeps_its_small_classes():
    examples = labelled(531, 532, 533, 621, 621)
    assert rolled_up(examples, lineage) == examples
