import numpy as np
import orjson
import pytest

from classifier.examples import Prediction
from classifier.model.policy import Policy, Verdict
from classifier.model.promise import SUBJECT_TARGETS, Terms, find_policy, trade_off
from classifier.statistics import design_effect
from tests.classifier import collection

SUBJECTS = Terms(subjects=True)


def ranked_cases(chances, right, topics=None, **fields):
    """Each document also has a subject that was not ranked. Unless `topics` says otherwise, all are common."""
    size, width = chances.shape
    topics = (np.arange(size)[:, None] % 5 * width + np.arange(width)) if topics is None else topics
    true = [(*own[hit].tolist(), 10**6 + row % 7) for row, (own, hit) in enumerate(zip(topics, right, strict=True))]
    keys = np.random.default_rng(0).permutation(size)
    fields = {"keys": keys, "true": true, "ranked": topics, "chances": chances.astype(np.float32), **fields}
    return collection.held_out(chances.prod(axis=1), [False] * size, **fields)


def calibrated(size, seed, width=4):
    """Chances are uniform from 0.5 to 1 and true, and a document's subjects are right or wrong together."""
    chance = np.random.default_rng(seed)
    chances = np.repeat(chance.uniform(0.5, 1, (size, 1)), width, axis=1)
    return ranked_cases(chances, chance.random((size, 1)) < chances)


def ranking(*chances):
    return Prediction((0,), list(enumerate(chances)), 0.01, fit=1.0)


def test_subjects_that_err_together_do_not_pass_for_independent_cases():
    thresholds = [find_policy(calibrated(250, seed, width=10), 0.85, SUBJECTS).threshold for seed in range(100)]
    assert np.mean([t is not None and (1 + t) / 2 < 0.85 for t in thresholds]) <= 0.05
    assert np.mean([t is not None for t in thresholds]) > 0.5


def test_twenty_flawless_documents_prove_no_more_for_having_ten_subjects_each():
    policy = find_policy(ranked_cases(np.full((20, 10), 0.99), np.ones((20, 10), bool)), 0.98, SUBJECTS)
    assert (policy.threshold, policy.evidence, policy.needed) == (None, 20, pytest.approx(129, abs=15))


def test_the_design_effect_is_one_for_independent_subjects_and_their_number_for_copies():
    chance, documents = np.random.default_rng(0), np.arange(4000) // 4
    assert design_effect(chance.random(4000) < 0.8, documents) == pytest.approx(1, abs=0.15)
    assert design_effect((chance.random(1000) < 0.8)[documents], documents) == pytest.approx(4, abs=0.05)
    assert design_effect([True, False, True], [1, 2, 3]) == 1


def test_the_sure_subjects_are_assigned_where_no_whole_set_is_ever_right():
    chances = np.tile([0.95, 0.55, 0.2], (400, 1))
    held_out = ranked_cases(chances, np.random.default_rng(0).random(chances.shape) < chances)
    policy = find_policy(held_out, 0.85, SUBJECTS)
    assert find_policy(held_out, 0.85).threshold is None
    assert (policy.coverage, policy.subjects_each, policy.precision) == (1, 1, pytest.approx(0.95, abs=0.03))
    assert policy.decide(ranking(0.99, 0.96, 0.6)) == Verdict("", (0, 1), 0.96, "more_subjects")
    assert policy.decide(ranking(0.99, 0.01)) == Verdict("", (0,), 0.99, "")
    assert policy.decide(ranking(0.9, 0.9)) == Verdict("unsure")
    assert policy.decide(ranking(0.99)._replace(problem="garbled")) == Verdict("garbled")


def test_errors_to_spare_are_not_spent_on_subjects_that_are_probably_wrong():
    chances = np.tile([0.99] * 9 + [0.35], (300, 1))
    assert find_policy(ranked_cases(chances, chances > 0.5), 0.8, SUBJECTS).subjects_each == 9


@pytest.mark.parametrize(("share_right", "verdict"), [(0.93, ""), (0.5, "few_cases")])
def test_rare_subjects_are_withheld_only_if_such_ones_miss_the_target(share_right, verdict):
    topics = np.column_stack([np.arange(600) % 5, 100 + np.arange(600)])
    right = np.random.default_rng(0).random((600, 2)) < [0.95, share_right]
    policy = find_policy(ranked_cases(np.full((600, 2), 0.93), right, topics), 0.85, SUBJECTS)
    policy = Policy.from_json(orjson.loads(orjson.dumps(policy.as_json())))
    assert policy.reason(Prediction((5000,), [(5000, 0.99)], 0.99, fit=1.0)) == verdict
    assert policy.decide(ranking(0.99)).topics == (0,)


def test_a_subject_that_is_too_often_wrong_is_withheld_and_the_others_are_not():
    right = np.ones((1000, 4), bool)
    right[::10, 1] = False  # half of the cases of subject 1
    policy = find_policy(ranked_cases(np.full((1000, 4), 0.95), right), 0.9, SUBJECTS)
    assert policy.decide(ranking(0.99, 0.99, 0.99)) == Verdict("", (0, 2), 0.99, "more_subjects")


def test_each_target_from_half_up_assigns_no_more_than_the_one_before():
    shares = [policy.coverage for policy in trade_off(calibrated(1500, 1), SUBJECT_TARGETS, SUBJECTS)]
    assert (shares == sorted(shares, reverse=True), shares[0], shares[-1]) == (True, 1, 0)


def test_without_evidence_nothing_is_assigned():
    policy = find_policy(
        ranked_cases(np.ones((300, 2)), np.ones((300, 2), bool), evidence=np.zeros(300, bool)), 0.5, SUBJECTS
    )
    assert policy.reason(ranking(1.0)) == "no_evidence"


def test_a_model_that_kept_no_rankings_files_as_it_did():
    held_out = collection.held_out(np.linspace(1, 0.9, 400), [True] * 400)
    assert find_policy(held_out, 0.9, SUBJECTS).as_json() == find_policy(held_out, 0.9).as_json() | {
        "terms": "subjects"
    }


def test_a_tightening_takes_away_only_the_subjects_under_its_floor():
    policy = Policy(0.8, 0.6, per_subject=True).limited(0.9, 0.5)
    assert policy.decide(ranking(0.95, 0.7)) == Verdict("", (0,), 0.95, "more_subjects")


def test_rare_subjects_are_not_blamed_for_a_fault_that_common_ones_share():
    chance = np.random.default_rng(0)
    topics = np.column_stack([np.arange(3000) % 5, 100 + np.arange(3000)])
    chances = chance.uniform(0.6, 1, topics.shape)
    policy = find_policy(ranked_cases(chances, chance.random(topics.shape) < chances - 0.06, topics), 0.8, SUBJECTS)
    assert policy.reason(Prediction((5000,), [(5000, 0.99)], 0.99, fit=1.0)) == ""
