"""How a model's precision falls as it files more of the documents by itself."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.evaluation.figures import HeldOut, Topics
from library.models import TrainedModel

POINTS = 100


class Point(NamedTuple):
    coverage: float  # the share of the held-out documents that the model is at least so sure of
    precision: float  # among them
    confidence: float


def curve(trained: TrainedModel) -> list[Point]:
    return [Point(*point) for point in trained.curve]


def measure_curve(held_out: HeldOut) -> list[Point]:
    if held_out.of_subjects and held_out.ranked is not None and held_out.chances is not None:
        return _by_subject(
            held_out.counted(held_out.true), held_out.ranked[held_out.evidence], held_out.chances[held_out.evidence]
        )
    confidence, right = held_out.confidence[held_out.evidence], held_out.right[held_out.evidence]
    if not len(right):
        return []
    order = np.argsort(-confidence, kind="stable")
    confidence, hits = confidence[order], np.cumsum(right[order])
    places = np.ceil(np.arange(1, POINTS + 1) * len(right) / POINTS).astype(int) - 1
    # A threshold cannot part documents of equal confidence.
    sizes = np.unique(np.searchsorted(-confidence, -confidence[places], side="right")).tolist()
    return [Point(size / len(right), float(hits[size - 1] / size), float(confidence[size - 1])) for size in sizes]


def _by_subject(true: list[Topics], ranked: NDArray[np.int32], chances: NDArray[np.float32]) -> list[Point]:
    """The share of the documents that would get a subject, and the precision of all the subjects assigned."""
    right = np.array([[topic in truth for topic in own] for truth, own in zip(true, ranked.tolist(), strict=True)])
    chances = np.where(ranked >= 0, chances, -1)
    best = chances.max(axis=1)
    thresholds = np.unique(np.quantile(best, np.arange(POINTS) / POINTS, method="higher"))[::-1]
    return [
        Point(float((best >= least).mean()), float(right[chances >= least].mean()), float(least))
        for least in thresholds[thresholds >= 0]
    ]
