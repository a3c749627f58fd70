from collections import Counter

import numpy as np
import pytest

from classifier.training.sampling import sample

# Nine in ten have topic 1 and the rest topic 2. Each fiftieth also has a rare one, shared by three.
LABELS = {key: [1 + (key % 10 == 0), *([100 + key // 150] if key % 50 == 7 else [])] for key in range(1, 30_001)}


def keys_of(chosen):
    return [*chosen.even.tolist(), *chosen.added.tolist()]


def test_a_library_that_fits_is_taken_whole_and_is_all_evidence():
    chosen = sample(LABELS.items(), 30_000)
    assert (sorted(chosen.even.tolist()), len(chosen.added)) == (list(LABELS), 0)
    assert keys_of(sample([], 10)) == []


def test_rare_topics_and_corrections_keep_their_documents():
    kept = keys_of(sample(LABELS.items(), 2000, corrected=range(1, 100)))
    assert len(set(kept)) == len(kept) == 2000
    assert {key for key, topics in LABELS.items() if len(topics) > 1 or key < 100} <= set(kept)


def test_every_topic_keeps_one_document_before_any_keeps_a_second():
    labels = {key: [0] for key in range(5000)} | {key: [key // 4] for key in range(5000, 5400)}
    assert Counter(labels[key][0] for key in keys_of(sample(labels.items(), 220))).keys() == {0, *range(1250, 1350)}


def test_the_evidence_is_like_the_whole_library():
    even = sample(LABELS.items(), 4000, corrected=range(0, 3000, 10)).even
    assert len(even) >= 2000
    assert np.mean([2 in LABELS[key] for key in even]) == pytest.approx(0.1, abs=0.01)
    assert np.mean([len(LABELS[key]) > 1 for key in even]) == pytest.approx(0.02, abs=0.005)
    assert even.mean() == pytest.approx(15_000, rel=0.02)


def test_the_next_training_takes_mostly_the_same_in_whatever_order_they_come():
    before = keys_of(sample(list(LABELS.items())[:29_000], 4000))
    assert len(set(before) & set(keys_of(sample(reversed(LABELS.items()), 4000)))) > 3800
