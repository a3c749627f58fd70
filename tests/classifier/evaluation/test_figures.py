from dataclasses import replace

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from classifier.evaluation.figures import are_right, calibration_error, clearly_lower, clearly_worse, evaluate
from tests.classifier.collection import held_out

TOPICS = st.lists(st.integers(1, 5), min_size=1, max_size=3, unique=True).map(tuple)
CASES = st.lists(st.tuples(TOPICS, TOPICS), max_size=20).map(lambda cases: [*cases, ((1,), (2,))])


@settings(derandomize=True, max_examples=30, deadline=None)
@given(CASES)
def test_the_figures_agree_with_scikit_learn(cases):
    true, predicted = zip(*cases, strict=True)
    found, binary = evaluate(true, predicted).as_json(), MultiLabelBinarizer().fit(true + predicted).transform
    for average in ("macro", "micro"):
        expected = precision_recall_fscore_support(binary(true), binary(predicted), average=average, zero_division=0)
        assert [found[f"{average}_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])


def cell(held, *wanted):
    return held.in_cells(lambda *own: own == wanted)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(CASES)
def test_each_cell_lists_as_many_documents_as_it_counts_and_rows_add_up_to_support(cases):
    true, predicted = map(list, zip(*cases, strict=True))
    held = held_out([1] * len(true), [True] * len(true))
    held.true[:], held.predicted[:] = true, predicted
    found = held.evaluation().as_json()
    labels, matrix = found["confusion"]["labels"], found["confusion"]["matrix"]
    assert [[len(cell(held, row, column)) for column in labels] for row in labels] == matrix
    assert held.of_subjects or list(map(sum, matrix)) == [topic["support"] for topic in found["topics"]]


def test_the_json_names_topics_and_has_true_topics_as_rows():
    found = evaluate([(1,), (1,), (2,)], [(1,), (2,), (2,)]).as_json({1: "art", 2: "law"}.get)
    assert orjson.loads(orjson.dumps(found))["confusion"] == {"labels": ["art", "law"], "matrix": [[1, 1], [0, 1]]}
    assert found["accuracy"] == pytest.approx(2 / 3)
    assert found["accuracy_interval"] == pytest.approx([0.0943, 0.9916], abs=1e-4)


def test_a_filing_is_right_when_all_that_it_assigned_is_right():
    assert are_right([(1, 2)] * 3, [(2,), (1, 3), ()]).tolist() == [True, False, False]


def test_what_is_no_evidence_is_in_no_figure():
    held = held_out([0.9] * 3, [True, True, False], evidence=np.array([True, True, False]))
    assert (held.evaluation().documents, held.evaluation().accuracy, cell(held, 2, 1)) == (2, 1, [])


def test_calibration_error_is_the_gap_between_claim_and_outcome():
    right = np.array([True, True, True, False])
    assert calibration_error([0.75] * 4, right) == 0
    assert calibration_error([1.0] * 4, right) == 0.25


@pytest.mark.parametrize(
    ("lost", "won", "worse"),
    [(0, 0, False), (4, 0, False), (5, 0, True), (55, 45, False), (0, 30, False), (40, 10, True)],
)
def test_a_model_is_clearly_worse_only_beyond_chance(lost, won, worse):
    new, old = [False] * lost + [True] * (won + 100), [True] * lost + [False] * won + [True] * 100
    assert clearly_worse(new, old) == worse


@pytest.mark.parametrize(("lost", "worse"), [(40, False), (60, True)])
def test_a_loss_that_other_folds_could_cause_is_not_clearly_worse(lost, worse):
    assert clearly_worse([False] * lost + [True] * (2500 - lost), [True] * 2500) == worse


def test_the_matrix_holds_only_the_commonest_of_very_many_topics_and_the_scores_cover_all(monkeypatch):
    monkeypatch.setattr("classifier.evaluation.figures._MOST_IN_MATRIX", 2)
    scores = evaluate([(1,), (2,), (2,), (3,), (3,), (3,)], [(2,), (2,), (2,), (3,), (3,), (2,)]).as_json()
    assert scores["confusion"] == {"labels": [2, 3], "matrix": [[2, 0], [1, 2]]}
    assert (len(scores["topics"]), scores["accuracy"]) == (3, 4 / 6)


def test_only_a_few_labels_that_the_model_firmly_contradicts_are_doubted():
    held = held_out([0.9] * 1000, [False] * 1000)
    assert replace(held, disagreement=np.full(1000, 0.6)).doubtful(5000) == []
    assert replace(held, true=[(7, 8)] * 1000, disagreement=np.full(1000, 0.8)).doubtful(5000) == []
    doubted = replace(held, disagreement=np.linspace(0.8, 1, 1000)).doubtful(5000)
    assert [label.key for label in doubted] == held.keys[:-51:-1].tolist()


def test_a_score_is_clearly_lower_only_if_the_loss_is_notable_and_beyond_chance():
    assert clearly_lower([0.4, 0.5] * 20, [0.5, 0.55] * 20)
    assert not clearly_lower([0.49] * 1000, [0.5] * 1000)
    assert not clearly_lower([0, 1, 0.2], [1, 0.2, 0.5])
    assert not clearly_lower([], [])


def test_a_missed_subject_is_not_taken_for_one_that_was_right():
    assert evaluate([(1, 2), (1, 2)], [(1,), (1, 3)]).cells == {(1, 1): 2, (2, 3): 1}
