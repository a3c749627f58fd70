"""Making the held-out cases stand for all that arrives.

In use, people label mostly what the model was unsure of, so the confirmed documents grow ever harder than the
library's. Taken as they are, they would call for an ever stricter threshold. So each case also stands for its share
of the unlabelled documents that the model is about as sure of. The opposite happens too: whoever reviews the surest
first, or skips what is hard, leaves a few unsure cases to stand for most of the library.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifier.examples import Text
from classifier.model.base import Model
from classifier.model.proof import Floats

SAMPLE = 2000  # unlabelled documents are enough to tell their mix
_FEWEST_CASES, _MOST_BANDS = 100, 20  # in a band of confidence; and bands
_BY_CHANCE = 0.01  # how often a part of the cases may seem to be picked when it is not


def weighed_by_arrivals(model: Model, sample: Sequence[Text], unlabelled: int) -> Model:
    """`sample` is an even sample of the library's `unlabelled` documents, archived or waiting."""
    held_out = model.held_out
    cases = held_out.confidence[held_out.evidence]
    if not (len(cases) and sample):
        return model
    confidence = [0.0 if prediction.problem else prediction.confidence for prediction in model.predict(sample)]
    bands = np.clip(len(cases) // _FEWEST_CASES, 1, _MOST_BANDS)
    edges = np.union1d(np.quantile(cases, np.arange(1, bands) / bands), _thinning(cases, np.array(confidence)))
    if not len(edges):
        return model
    labelled, others = (np.bincount(edges.searchsorted(own), minlength=len(edges) + 1) for own in (cases, confidence))
    weights = 1 + others * (unlabelled / len(sample)) / np.maximum(labelled, 1)
    return replace(model, held_out=replace(held_out, weights=weights[edges.searchsorted(held_out.confidence)]))


def _thinning(cases: Floats, others: Floats) -> list[float]:
    """The confidences under which cases grow rarer among the others. The less sure half is halved again and again."""
    from scipy.stats import hypergeom

    edges = []
    while len(lower := cases[cases <= (middle := float(np.median(cases)))]) < len(cases):
        beside = others[others <= middle]
        if hypergeom.cdf(len(lower), len(cases) + len(others), len(cases), len(lower) + len(beside)) < _BY_CHANCE:
            edges.append(middle)
        cases, others = lower, beside
    return edges
