"""Making the held-out cases stand for all that arrives.

In use, people label mostly what the model was unsure of, so the confirmed documents grow ever harder than the
library's. Taken as they are, they would call for an ever stricter threshold. So each case also stands for its share
of the unlabelled documents that the model is about as sure of.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifier.examples import Text
from classifier.model.base import Model

SAMPLE = 2000  # unlabelled documents are enough to tell their mix
_FEWEST_CASES, _MOST_BANDS = 100, 20  # in a band of confidence; and bands


def weighed_by_arrivals(model: Model, sample: Sequence[Text], unlabelled: int) -> Model:
    """`sample` is an even sample of the library's `unlabelled` documents, archived or waiting."""
    held_out = model.held_out
    cases = held_out.confidence[held_out.evidence]
    bands = min(len(cases) // _FEWEST_CASES, _MOST_BANDS)
    if bands < 2 or not sample:
        return model
    confidence = [0.0 if prediction.problem else prediction.confidence for prediction in model.predict(sample)]
    edges = np.quantile(cases, np.arange(1, bands) / bands)
    labelled, others = (np.bincount(edges.searchsorted(values), minlength=bands) for values in (cases, confidence))
    weights = 1 + others * (unlabelled / len(sample)) / np.maximum(labelled, 1)
    return replace(model, held_out=replace(held_out, weights=weights[edges.searchsorted(held_out.confidence)]))
