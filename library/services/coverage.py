"""How a model's precision falls as it files more of the documents by itself."""

from functools import lru_cache
from typing import NamedTuple

from library.models import TrainedModel
from library.services import model_files

POINTS = 100


class Point(NamedTuple):
    coverage: float  # the share of the held-out documents that the model is at least so sure of
    precision: float  # among them
    confidence: float


# A model is known by its id, and its held-out predictions never change.
@lru_cache(maxsize=32)
def curve(trained: TrainedModel, file: str) -> list[Point]:
    """`file` is the model's, which tells it from one that had its id before a backup was restored."""
    import numpy as np

    held_out = model_files.load(trained).held_out
    confidence, right = held_out.confidence[held_out.evidence], held_out.right[held_out.evidence]
    if not len(right):
        return []
    order = np.argsort(-confidence, kind="stable")
    confidence, hits = confidence[order], np.cumsum(right[order])
    places = np.ceil(np.arange(1, POINTS + 1) * len(right) / POINTS).astype(int) - 1
    # A threshold cannot part documents of equal confidence.
    sizes = np.unique(np.searchsorted(-confidence, -confidence[places], side="right")).tolist()
    return [Point(size / len(right), float(hits[size - 1] / size), float(confidence[size - 1])) for size in sizes]
