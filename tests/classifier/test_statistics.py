import numpy as np
import pytest

from classifier.statistics import precision_interval


@pytest.mark.parametrize("precision", [0.7, 0.98])
def test_the_interval_holds_when_it_is_looked_at_after_every_few_checks(precision):
    looks = np.arange(5, 400, 10)
    runs = (np.random.default_rng(0).random((200, 400)) < precision).cumsum(axis=1)[:, looks - 1]
    intervals = {case: precision_interval(*case) for case in {c for r in runs for c in zip(r, looks, strict=True)}}
    ever_missed = [
        any(not intervals[case][0] <= precision <= intervals[case][1] for case in zip(run, looks, strict=True))
        for run in runs
    ]
    assert np.mean(ever_missed) <= 0.05


def test_the_interval_narrows_with_checks():
    assert precision_interval(0, 0) == (0, 1)
    assert precision_interval(20, 20)[1] == 1
    low, high = precision_interval(1900, 2000)
    assert 0.93 < low < 0.95 < high < 0.97
