"""How much each sign speaks for a phrase, in a logistic model. `benchmarks.keywords --fit` prints the table."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

# Between these sizes, in words and marks, a text is judged partly as a short and partly as a long one.
SHORT, LONG = 500, 3000

# For a short text in English, a short text in another language, and a long text.
WEIGHTS: dict[str, tuple[float, float, float]] = {
    "any phrase": (-3.93, -6.58, -6.1),
    "occurrences": (-0.45, 0.03, 0.31),
    "repeated phrase": (0.81, 0.55, 0.25),
    "phrase's occurrences": (-0.59, 0.41, 0.38),
    "whole occurrences": (1.85, 0.65, 0.49),
    "ever whole": (0.61, 0.44, 0.44),
    "cut before": (-0.11, -0.34, -0.34),
    "cut after": (-0.63, -0.2, -0.17),
    "before a vague word": (-2.27, -0.08, -0.04),
    "first place": (-0.3, -0.25, -0.49),
    "in the title": (0.0, 0.16, -0.57),
    "in the opening": (-0.12, 0.56, -0.29),
    "textrank": (-0.21, 0.25, 0.17),
    "one word": (-1.75, -0.38, -0.83),
    "three words": (0.41, -0.06, 0.11),
    "more words": (0.2, -0.16, -0.31),
    "common in the library": (-1.51, -0.39, -0.35),
    "of common words": (0.3, -0.33, -0.12),
    "letters": (0.99, 1.18, 1.6),
    "all vague": (-1.41, -0.99, -1.14),
    "starts vaguely": (-0.52, -0.31, -0.68),
    "ends vaguely": (-0.26, -0.51, -0.13),
    "lone adjective": (-0.97, -0.32, -0.24),
    "lone action": (-0.46, 0.08, 0.51),
    "lone compound": (0.68, 0.68, 1.15),
    "starts with an adjective": (-0.03, 0.09, 0.07),
    "starts with an action": (-0.91, -0.32, -0.51),
    "ends with an adjective": (-0.68, 0.12, -0.45),
    "ends with an action": (-0.21, 0.52, 0.78),
    "ends inflected": (0.09, -0.21, 0.13),
    "inflected within": (-0.36, -0.36, -0.75),
    "action within": (-0.02, -0.07, 0.31),
    "name": (0.79, 0.38, 0.23),
    "acronym": (0.14, 0.39, 1.05),
}
# Set by judgement. No Vietnamese corpus has keywords, and its verbs look the same whether they name a subject or not.
_IN_VIETNAMESE = {
    **{"lone action": -1.5, "lone adjective": -1.5, "lone compound": -0.3, "name": -0.5},
    **{"three words": -0.3, "more words": -1.0, "action within": -0.7, "ends with an action": -0.6},
}
# Nor do the corpora show that what over a third of a library's documents have, such as its owner's name, tells little.
_WIDESPREAD, _FOR_WIDESPREAD = 0.75, -16


def scores_of(signs: Mapping[str, NDArray[np.float64]], language: str, sizes: NDArray[np.intp]) -> NDArray[np.float64]:
    """The log-odds of each phrase, from its signs and the size of its text."""
    english, other, long = np.array([WEIGHTS[name] for name in signs]).T @ np.array(list(signs.values()))
    length = np.clip(np.log(sizes / SHORT) / np.log(LONG / SHORT), 0, 1)
    scores = (1 - length) * (english if language == "en" else other) + length * long
    if language == "vi":
        scores += sum(weight * signs[name] for name, weight in _IN_VIETNAMESE.items())
    return scores + _FOR_WIDESPREAD * np.maximum(signs["common in the library"] - _WIDESPREAD, 0)
