"""What a model reports of itself is what it does on documents that it has never seen."""

import io
import random
from dataclasses import replace

import numpy as np
import pytest

from classifier.evaluation.figures import are_right, evaluate
from classifier.methods import METHODS
from classifier.methods.base import Method, State
from classifier.methods.linear import Linear
from classifier.model.promise import find_policy
from classifier.model.saved import load_model, save_model
from classifier.training.trainer import train
from tests.classifier.collection import collection, text_on
from tests.classifier.shapes import Shape

SERIES = Shape(8, 2400, series=12, telling=0.04, mislabelled=0)
SHAPES = {
    "two topics": Shape(2, 1200, telling=0.05),
    "a dozen topics": Shape(12, 1500),
    "one topic has most": Shape(6, 1500, tail=2.5, telling=0.06),
    "many even topics": Shape(80, 2000, telling=0.2),
    "a long tail": Shape(300, 2500, tail=1.2, telling=0.08, mislabelled=0.3),
    "several labels": Shape(15, 1500, telling=0.25, second=0.5),
    "several labels and a long tail": Shape(120, 2000, tail=1.1, telling=0.25, second=0.5),
    "titles alone": Shape(10, 2000, words=7, telling=0.3, titles=True),
    "titles alone and a long tail": Shape(150, 2000, tail=1.2, words=7, telling=0.3, titles=True),
    "series": SERIES,
}


def as_it_files(examples):
    """A library files with the model that it loads."""
    save_model(train(examples, "en"), file := io.BytesIO())
    return load_model(io.BytesIO(file.getvalue()))


def accuracy(model, examples):
    predictions = model.predict([example.text for example in examples])
    return evaluate([e.topics for e in examples], [p.topics for p in predictions]).accuracy


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_reported_accuracy_and_promise_hold_on_fresh_documents(shape):
    model, fresh = as_it_files(shape.draw(1)), shape.draw(2, 2000)
    reported = model.held_out.evaluation().accuracy
    assert 0.2 < reported < 0.95
    # The folds learn from a fifth less, so they may fall a little short; chance adds about two points either way.
    assert -0.035 < accuracy(model, fresh) - reported < 0.07
    assert not model.details["baseline"]["lost"]
    policy, predictions = find_policy(model.held_out, 0.8), model.predict([example.text for example in fresh])
    right = are_right([e.topics for e in fresh], [p.topics for p in predictions])
    archived = [ok for ok, prediction in zip(right, predictions, strict=True) if not policy.reason(prediction)]
    assert sum(archived) >= 0.78 * len(archived)


def test_even_a_ruinous_head_start_shows_in_the_figures_and_loses_to_the_baseline(monkeypatch):
    monkeypatch.setattr("classifier.training.rare_topics.StrengthTrial.best", lambda _: 4.0)
    shape = Shape(150, 1200, tail=1.3, telling=0.08, mislabelled=0.3)
    model = as_it_files(shape.draw(1))
    assert max(model.held_out.evaluation().accuracy, accuracy(model, shape.draw(2))) < 0.1
    assert model.details["baseline"]["lost"]


def test_a_series_that_its_records_name_is_kept_together_in_any_order_of_arrival():
    examples = [replace(example, series=(f"journal {example.key // 12}",)) for example in SERIES.draw(1)]
    random.Random(0).shuffle(examples)
    named = [replace(example, key=key) for key, example in enumerate(examples)]
    model, nameless = train(named, "en"), train([replace(example, series=()) for example in named], "en")
    true = accuracy(model, SERIES.draw(2, 2000))
    assert model.held_out.evaluation().accuracy == pytest.approx(true, abs=0.05)
    assert nameless.held_out.evaluation().accuracy > true + 0.15


class Contrary(Method):
    """Always names the topic that it saw least."""

    def fit(self, texts, labels):
        self.scores = -labels.sum(axis=0)

    def score(self, texts):
        return np.tile(self.scores, (len(texts), 1))

    def state(self):
        return State({"scores": self.scores})

    def restore(self, state):
        self.scores = state.arrays["scores"]


class UpsideDown(Linear):
    def score(self, texts):
        return -super().score(texts)


@pytest.mark.parametrize(("method", "right"), [(Contrary, 0.25), (UpsideDown, 0)])
def test_any_method_is_fitted_and_judged_by_its_own_scores_and_may_lose_to_the_baseline(monkeypatch, method, right):
    monkeypatch.setitem(METHODS, "own", "linear:Own")
    monkeypatch.setattr("classifier.methods.linear.Own", method, raising=False)
    save_model(train(collection({1: 60, 2: 20}), "en", "own"), file := io.BytesIO())
    model = load_model(io.BytesIO(file.getvalue()))
    assert model.predict([text_on(1)])[0].topics == (2,)
    assert model.held_out.evaluation().accuracy == right
    assert model.details["baseline"] == {"documents": 80, "right": 80 * right, "plain_right": 80, "lost": True}
