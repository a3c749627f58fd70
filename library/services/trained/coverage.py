"""How a model's precision falls as it files more of the documents by itself."""

from typing import NamedTuple

import numpy as np

from classifier.evaluation.figures import HeldOut
from library.models import TrainedModel

POINTS = 100


class Point(NamedTuple):
    coverage: float  # the share of the held-out documents that the model is at least so sure of
    precision: float  # among them
    confidence: float


def curve(trained: TrainedModel) -> list[Point]:
    return [Point(*point) for point in trained.curve]


def measure_curve(held_out: HeldOut) -> list[Point]:
    confidence, right = held_out.confidence[held_out.evidence], held_out.right[held_out.evidence]
    if not len(right):
        return []
    order = np.argsort(-confidence, kind="stable")
    confidence, hits = confidence[order], np.cumsum(right[order])
    places = np.ceil(np.arange(1, POINTS + 1) * len(right) / POINTS).astype(int) - 1
    # A threshold cannot part documents of equal confidence.
    sizes = np.unique(np.searchsorted(-confidence, -confidence[places], side="right")).tolist()
    return [Point(size / len(right), float(hits[size - 1] / size), float(confidence[size - 1])) for size in sizes]
