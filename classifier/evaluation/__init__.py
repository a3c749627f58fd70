"""Held-out predictions: the folds, the calibration and the figures."""
