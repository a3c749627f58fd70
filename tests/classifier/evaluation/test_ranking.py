import random
from dataclasses import astuple
from math import log2

import numpy as np
import pytest
from sklearn.metrics import ndcg_score, precision_recall_fscore_support

from classifier.evaluation.ranking import ranking_figures


def test_a_short_ranking_is_judged_by_what_it_offers():
    figures = ranking_figures([(1, 2, 3)], [[9, 2, -1, -1]])
    assert astuple(figures) == pytest.approx((0, 1 / 2, 1 / 3, 2 / 5, 1 / log2(3) / (1 + 1 / log2(3) + 1 / 2)))


def test_no_suggestion_scores_nothing_and_no_document_is_no_error():
    assert astuple(ranking_figures([(1,)], [[]])) == astuple(ranking_figures([], [])) == (0, 0, 0, 0, 0)


def test_the_figures_agree_with_scikit_learn():
    draw = random.Random(1)
    true = [draw.sample(range(30), draw.randint(1, 14)) for _ in range(60)]
    ranked = [draw.sample(range(30), 12) for _ in true]
    truth, scores = np.zeros((60, 30)), np.zeros((60, 30))
    for row in range(60):
        truth[row, true[row]], scores[row, ranked[row]] = 1, range(12, 0, -1)

    first = precision_recall_fscore_support(truth, scores > 11, average="samples")[0]
    at_five = precision_recall_fscore_support(truth, scores > 7, average="samples")[:3]
    assert astuple(ranking_figures(true, ranked)) == pytest.approx((first, *at_five, ndcg_score(truth, scores, k=10)))
