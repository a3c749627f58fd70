import numpy as np
import orjson
import pytest

from classifier.examples import ClassifierError, Prediction
from classifier.model.promise import TARGETS, Policy, find_policy, tighten, trade_off
from tests.classifier import collection


def held_out(confidence, *rest, **fields):
    """These cases are listed by confidence, but arrived in no such order."""
    keys = np.random.default_rng(0).permutation(len(confidence))
    return collection.held_out(confidence, *rest, **{"keys": keys, **fields})


def flawless(size, **fields):
    return held_out(np.linspace(1, 0.9, size), [True] * size, **fields)


def calibrated(size, seed):
    """Confidence is uniform from 0.9 to 1 and true, so a threshold t has the precision (1 + t) / 2."""
    chance = np.random.default_rng(seed)
    confidence = chance.uniform(0.9, 1, size)
    return held_out(confidence, chance.random(size) < confidence, fit=chance.random(size))


def test_the_promise_is_broken_in_at_most_one_library_in_twenty():
    thresholds = [find_policy(calibrated(3000, seed), 0.98).threshold for seed in range(150)]
    assert np.mean([t is not None and (1 + t) / 2 < 0.98 for t in thresholds]) <= 0.05
    assert np.mean([t is not None for t in thresholds]) > 0.4


def test_thin_evidence_archives_nothing_and_says_what_is_missing():
    policy = find_policy(flawless(100), 0.98)
    assert (policy.threshold, policy.evidence, policy.needed) == (None, 100, pytest.approx(49, abs=1))
    assert find_policy(flawless(149), 0.98).coverage == 1


def test_bulk_acceptances_prove_nothing():
    assert find_policy(flawless(1000, evidence=np.arange(1000) < 50), 0.98).threshold is None


def test_a_small_library_can_meet_a_modest_target():
    policy = find_policy(held_out(np.linspace(1, 0.5, 100), [row < 60 or row % 2 == 0 for row in range(100)]), 0.8)
    assert policy.coverage > 0.6


def test_early_errors_do_not_stop_everything():
    assert find_policy(held_out(np.linspace(1, 0.9, 3000), np.arange(3000) > 4), 0.98).coverage == 1


def test_a_hard_collection_still_archives_its_surest_part():
    rows = np.arange(10_000)
    assert 0.04 < find_policy(held_out(1 - rows / 20_000, (rows < 500) | (rows % 3 == 0)), 0.98).coverage < 0.06


def test_cases_of_equal_confidence_are_judged_together():
    policy = find_policy(held_out([0.9] * 2000, np.arange(2000) < 1500), 0.98)
    assert (policy.threshold, policy.needed) == (None, 0)


def test_rare_and_imprecise_topics_are_withheld():
    predicted = [3] * 4 + [4] * 40 + [1, 2] * 2000
    right = [True] * 4 + [True, False] * 20 + [True] * 4000
    policy = find_policy(held_out(np.linspace(1, 0.9, 4044), right, predicted, topics=(1, 2, 3, 4, 5)), 0.98)
    assert policy.withheld == {3: "few_cases", 4: "imprecise", 5: "few_cases"}
    assert (policy.precision, policy.coverage) == (1, 4000 / 4044)


def test_a_higher_target_never_archives_more():
    coverages = [policy.coverage for policy in trade_off(calibrated(5000, 0), [0.9, 0.96, 0.98, 1.0])]
    assert coverages[0] > coverages[1] > coverages[2] > coverages[3] == 0


@pytest.mark.parametrize("size", [20, 120, 500, 3000])
@pytest.mark.parametrize("lowest", [0.3, 0.8, 0.99])
@pytest.mark.parametrize("surest", [0.95, 1])
def test_a_higher_target_never_looks_easier(size, lowest, surest):
    for seed in range(5):
        chance = np.random.default_rng(seed)
        confidence = surest * chance.uniform(lowest, 1, size)
        policies = trade_off(held_out(confidence, chance.random(size) < confidence, fit=chance.random(size)), TARGETS)
        effort = [-p.coverage if p.threshold is not None else p.needed or np.inf for p in policies]
        assert effort == sorted(effort)


def test_a_library_of_nearly_one_topic_proves_nothing_until_others_are_confirmed():
    def policy(others):
        predicted = [1] * 500 + [2] * others
        return find_policy(held_out(np.linspace(1, 0.9, len(predicted)), [True] * len(predicted), predicted), 0.98)

    assert (policy(8).threshold, policy(8).needed, policy(30).coverage) == (None, 22, 1)


def test_more_documents_are_asked_for_only_where_they_would_help():
    sure = Prediction((1,), [], 0.99)
    assert find_policy(flawless(120), 0.98).reason(sure) == "no_evidence"
    erring = held_out(np.linspace(0.95, 0.85, 500), np.arange(500) % 10 > 0)
    assert {(p.reason(sure), p.needed) for p in trade_off(erring, [0.98, 0.99, 0.995])} == {("out_of_reach", 0)}


@pytest.mark.parametrize("target", [0, 98, float("nan")])
def test_an_impossible_target_is_refused(target):
    with pytest.raises(ClassifierError, match="above 0 and at most 1"):
        find_policy(flawless(10), target)


@pytest.mark.parametrize(
    ("topics", "confidence", "problem", "fit", "reason"),
    [
        ((1,), 0.9, "", 1, ""),
        ((1,), 0.89, "", 1, "unsure"),
        ((1,), 0.99, "garbled", 1, "garbled"),
        ((1,), 0.99, "", 0, "unsure"),
        ((1,), 0.99, "off_topic", 0, "off_topic"),
        ((1, 7), 0.99, "", 1, "few_cases"),
        ((), 0.0, "", 0, "empty"),
    ],
)
def test_a_saved_policy_gives_the_reason_for_review(topics, confidence, problem, fit, reason):
    policy = Policy(0.98, 0.9, {7: "few_cases"}, lowest_fit=0.2)
    saved = Policy.from_json(orjson.loads(orjson.dumps(policy.as_json())))
    assert saved.reason(Prediction(topics, [], confidence, problem, fit=fit)) == reason


def test_a_few_bad_spot_checks_change_nothing():
    policy = Policy(0.98, 0.8)
    assert tighten(policy, [(0.9, True)] * 48 + [(0.9, False)] * 2) is policy
    assert tighten(policy, []) is policy


def test_failed_spot_checks_raise_the_threshold_above_the_errors():
    checks = [(0.99, True)] * 100 + [(0.85, True), (0.85, False)] * 25
    assert tighten(Policy(0.98, 0.8), checks).threshold == 0.99


def test_filing_stops_when_confidence_no_longer_tells_right_from_wrong():
    checks = [(1 - row / 1000, row % 4 > 0) for row in range(100)]
    assert tighten(Policy(0.98, 0.8), checks).threshold is None


@pytest.mark.parametrize(("floor", "threshold", "coverage"), [(0.7, 0.8, 0.6), (0.9, 0.9, 0.3), (None, None, 0)])
def test_a_tightening_only_ever_raises_the_threshold(floor, threshold, coverage):
    limited = Policy(0.98, 0.8, coverage=0.6).limited(floor, 0.5)
    assert (limited.threshold, limited.coverage) == (threshold, coverage)
    assert Policy(0.98).limited(floor, 0.5).threshold is None


def test_errors_that_come_in_runs_count_as_less_evidence():
    chance = np.random.default_rng(0)
    confidence = chance.uniform(0.9, 1, 30_000)
    wrong = chance.random(30_000) > confidence
    # The same cases, but the wrong ones now arrive five together.
    keys = np.where(wrong, wrong.cumsum() // 5 / wrong.sum() * 5 * 30_000, np.arange(30_000)).astype(np.int64)
    apart, in_runs = (find_policy(held_out(confidence, ~wrong, **own), 0.98) for own in ({}, {"keys": keys}))
    assert 0 < in_runs.coverage < apart.coverage - 0.02
