import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from classifier.examples import Text
from classifier.methods import elm

RANDOM = np.random.default_rng(0)
CLASSES = np.arange(60) % 3
TEXTS = [Text("", " ".join(f"w{n}" for n in RANDOM.integers(10 * c, 10 * c + 25, 30))) for c in CLASSES]


def test_the_three_weights_do_not_depend_on_the_order_of_the_topics():
    weights = []
    for order in ([0, 1, 2], [2, 0, 1]):
        method = elm.WeightedELM("en", hidden=64)
        method.fit(TEXTS, csr_array(np.eye(3)[order][CLASSES]))
        weights.append(method.details()["feature_weights"])
    assert list(weights[0]) == ["tf-idf", "tf", "thematic"]
    assert weights[0] == pytest.approx(weights[1])


def test_a_feature_that_tells_nothing_gets_next_to_no_weight():
    telling, noise = csr_array(np.eye(3)[CLASSES]), csr_array(RANDOM.random((60, 9)))
    weights = elm._regress([noise, telling, noise], telling)
    assert weights == pytest.approx([0, 1, 0], abs=0.05)


def test_leaving_one_out_equals_fitting_without_it():
    features, targets = RANDOM.random((8, 5)), RANDOM.random((8, 2))
    without = Ridge(elm.RIDGE, fit_intercept=False).fit(features[1:], targets[1:]).predict(features[:1])
    assert elm._leave_one_out(csr_array(features), targets)[:1] == pytest.approx(without)


@pytest.mark.parametrize("hidden", [16, 256])
def test_the_output_weights_are_ridge_regression_with_few_units_or_many(hidden, monkeypatch):
    monkeypatch.setattr(elm, "_BATCH", 25)
    method, targets = elm.ELM("en", hidden=hidden), np.eye(3)[CLASSES]
    method.fit(TEXTS, csr_array(targets))
    layer = method._hidden(method.prepare(TEXTS))
    expected = Ridge(elm.RIDGE, fit_intercept=False).fit(layer, targets).predict(layer)
    np.testing.assert_allclose(method.score(TEXTS), expected, atol=1e-3)


def test_english_is_stemmed_by_porter_without_stop_words():
    (counted,) = elm.ELM("en").prepare([Text("The generously", "dying 42 dying")])
    assert (counted.terms, list(counted.counts)) == (["dy", "gener"], [2, 1])
