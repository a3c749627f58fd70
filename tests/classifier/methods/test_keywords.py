import numpy as np
import pytest
from scipy.sparse import csr_array

from classifier.methods.keywords import Keywords

# "bank" is a keyword of half the documents of topic 0, and of all those of topic 1.
RANKED = [["bank", "loan"], ["loan", "rate"], ["bank", "river"]]
LABELS = csr_array(np.eye(2)[[0, 0, 1]])


def scores(document, **options):
    method = Keywords("en", **options)
    method.fit_ranked(RANKED, LABELS)
    return method.score_ranked([document])[0]


def test_a_word_belongs_only_to_the_topic_where_its_share_of_documents_is_highest():
    assert scores(["bank"], similarity="profile").tolist() == [0, 1]


def test_coverage_weighs_a_word_by_its_topics_part_in_it():
    assert scores(["bank", "rate"], similarity="profile") == pytest.approx([3 / 5, 2 / 5])


def test_the_vote_is_by_the_sum_of_minima_over_the_sum_of_maxima():
    weights = np.log([4 / 2, 4 / 2, 4 / 1, 4 / 1]) * [2 / 3, 1, 1, 1]  # bank, loan, rate, river
    training, new = np.array([[1, 1, 0, 0], [0, 1, 1, 0], [1, 0, 0, 1]]) * weights, [1, 0, 1, 0] * weights
    jaccard = np.minimum(training, new).sum(axis=1) / np.maximum(training, new).sum(axis=1)
    assert scores(["bank", "rate"], similarity="vote") == pytest.approx(jaccard @ LABELS / jaccard.sum(), 1e-5)


def test_only_the_top_keywords_count():
    assert scores(["loan", "bank"], keywords="1", similarity="profile").tolist() == [1, 0]
    assert scores(["loan", "bank"], keywords="all", similarity="profile")[1] > 0
