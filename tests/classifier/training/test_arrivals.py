from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest

from classifier.evaluation.figures import HeldOut
from classifier.model.promise import find_policy
from classifier.training.arrivals import weighed_by_arrivals
from classifier.training.trainer import train
from tests.classifier.collection import held_out
from tests.classifier.shapes import Shape


def test_labels_of_hard_cases_do_not_hold_filing_back():
    shape = Shape(4, 600, telling=0.1, mislabelled=0)
    labelled, arrivals, fresh = shape.draw(1), shape.draw(2, 4000), shape.draw(3, 3000)
    first = train(labelled, "en").predict([example.text for example in arrivals])
    reviewed = [replace(e, key=1000 + e.key) for e, p in zip(arrivals, first, strict=True) if p.confidence < 0.95]
    archived = [e.text for e, p in zip(arrivals, first, strict=True) if p.confidence >= 0.95]
    biased = train(labelled + reviewed, "en")
    policy = find_policy(weighed_by_arrivals(biased, archived[::3], len(archived)).held_out, 0.98)
    predictions = biased.predict([example.text for example in fresh])
    right = [p.topics == e.topics for e, p in zip(fresh, predictions, strict=True) if not policy.reason(p)]
    assert np.mean(right) >= 0.98
    assert policy.coverage == pytest.approx(len(right) / len(fresh), abs=0.06)
    assert policy.threshold < find_policy(biased.held_out, 0.98).threshold


def test_weighted_cases_break_the_promise_in_at_most_one_library_in_twenty():
    """Confidence is uniform from 0.9 to 1 and true, but only a fifth of the cases above 0.97 are labelled."""
    thresholds = []
    for seed in range(80):
        chance = np.random.default_rng(seed)
        confidence = chance.uniform(0.9, 1, 8000)
        confidence = confidence[(confidence < 0.97) | (chance.random(8000) < 0.2)]
        right, weights = chance.random(len(confidence)) < confidence, np.where(confidence < 0.97, 1.0, 5.0)
        thresholds.append(find_policy(held_out(confidence, right, weights=weights), 0.98).threshold)
    assert np.mean([t is not None and (1 + t) / 2 < 0.98 for t in thresholds]) <= 0.05
    assert np.mean([t is not None for t in thresholds]) > 0.15


@dataclass
class Echo:
    """A model whose texts are their own confidences."""

    held_out: HeldOut

    def predict(self, texts):
        return [SimpleNamespace(confidence=text, problem="") for text in texts]


def library(seed, picked):
    """1,200 documents whose confidence is true, and of which those are labelled that `picked` gives a chance."""
    chance = np.random.default_rng(seed)
    confidence = 1 - 0.6 * chance.random(1200) ** 5
    labelled = chance.random(1200) < picked(confidence)
    cases = held_out(confidence[labelled], chance.random(labelled.sum()) < confidence[labelled])
    waiting = confidence[~labelled]
    return cases, weighed_by_arrivals(Echo(cases), waiting.tolist(), len(waiting)).held_out, waiting


def test_labels_of_the_surest_documents_prove_nothing_of_the_others():
    precisions = []
    for seed in range(20):
        _cases, weighed, waiting = library(seed, lambda confidence: np.where(confidence > 0.98, 0.27, 0.02))
        if threshold := find_policy(weighed, 0.95).threshold:
            precisions.append(waiting[waiting >= threshold].mean())
    assert len(precisions) > 15
    assert min(precisions) >= 0.95


def test_a_few_labels_at_random_are_taken_as_they_are():
    assert sum(weighed is cases for cases, weighed, _ in (library(seed, lambda _: 0.13) for seed in range(20))) >= 18
