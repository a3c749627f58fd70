import numpy as np
import pytest

from classifier.evaluation.calibration import Calibration, best_first
from classifier.evaluation.figures import calibration_error


def cases(size, seed, scale=1.0, shift=0.0):
    chance = np.random.default_rng(seed)
    true = chance.integers(6, size=size)
    scores = chance.normal(size=(size, 6)) + 2 * np.eye(6)[true]
    columns, values = best_first((scale * scores + shift).astype(np.float32))
    return columns, values, columns == true[:, None]


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-3, 0), (500, -9000)])
def test_scores_of_any_scale_become_true_chances(scale, shift):
    calibration, _ = Calibration.fit(
        *cases(4000, 1, scale, shift), np.ones(4000, bool), np.arange(4000) % 5, 6, several=False
    )
    columns, values, right = cases(10_000, 2, scale, shift)
    chances = calibration.chances(columns, values)
    assert calibration_error(chances[:, 0], right[:, 0]) < 0.025
    assert calibration_error(chances[:, 1], right[:, 1]) < 0.025
    assert (np.diff(chances) <= 0).all()
    assert (chances.sum(axis=1) <= 1 + 1e-9).all()


def test_a_documents_own_label_does_not_raise_its_held_out_confidence():
    chance = np.random.default_rng(0)
    columns, values = best_first(chance.normal(size=(3000, 500)).astype(np.float32))
    right = np.zeros(columns.shape, bool)
    right[np.arange(3000), chance.integers(2, size=3000)] = True
    _, chances = Calibration.fit(columns, values, right, np.ones(3000, bool), np.arange(3000) % 5, 500, several=False)
    assert abs(np.corrcoef(chances[:, 0], right[:, 0])[0, 1]) < 0.06


def test_scores_that_are_not_finite_still_rank():
    columns, values = best_first(np.array([[np.nan, -np.inf, 2, 1]], np.float32))
    assert columns[0, :2].tolist() == [2, 3]
    assert np.isfinite(Calibration(False, [0.0] * 4).chances(columns, values)).all()
