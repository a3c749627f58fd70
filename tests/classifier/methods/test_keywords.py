import numpy as np
import pytest
from scipy.sparse import csr_array

from classifier.methods import keywords
from classifier.methods.base import State
from classifier.methods.keywords import Keywords

# "bank" is a keyword of half the documents of topic 0, and of all those of topic 1.
RANKED = [["bank", "loan"], ["loan", "rate"], ["bank", "river"]]
LABELS = csr_array(np.eye(2)[[0, 0, 1]])


def scores(document, **options):
    method = Keywords("en", **options)
    method.fit_prepared(RANKED, LABELS)
    return method.score_prepared([document])[0]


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


def test_a_large_library_is_searched_by_the_rarest_words_and_compared_by_all(monkeypatch):
    exact = scores(["loan", "river", "bank"], similarity="vote")
    monkeypatch.setattr(keywords, "MOST_SEARCHED", 2)
    assert scores(["loan", "river", "bank"], similarity="vote") == pytest.approx(exact)  # found by loan and river
    assert scores(["bank", "river"], similarity="vote").tolist() == [0, 1]  # river alone finds nothing of topic 0
    assert scores(["unknown"], similarity="vote").tolist() == [0, 0]
    monkeypatch.setattr(keywords, "SHORTLIST", 1)
    assert scores(["loan", "river", "bank"], similarity="vote").tolist() == [0, 1]


def test_a_model_saved_by_the_first_release_still_searches_all_its_documents(monkeypatch):
    expected = scores(["bank", "river"])
    monkeypatch.setattr(keywords, "MOST_SEARCHED", 1)
    arrays = {
        "keywords": np.array([0, 1, 1, 2, 0, 3], np.int32),
        "starts": np.array([0, 2, 4, 6], np.int32),
        "labels": LABELS.toarray().astype(bool),
    }
    method = Keywords("en")
    method.restore(State(arrays, {"words": ["bank", "loan", "rate", "river"]}))
    assert method.score_prepared([["bank", "river"]])[0] == pytest.approx(expected)
