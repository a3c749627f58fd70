"""How much each sign speaks for a phrase, in a logistic model. `benchmarks.keywords --fit` prints the table."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

# Between these sizes, in words and marks, a text is judged partly as a short and partly as a long one.
SHORT, LONG = 500, 3000

# For a short text in English, a short text in another language, and a long text.
WEIGHTS: dict[str, tuple[float, float, float]] = {
    "any phrase": (-3.97, -6.58, -6.1),
    "occurrences": (-0.47, 0.04, 0.32),
    "repeated phrase": (0.81, 0.55, 0.24),
    "phrase's occurrences": (-0.58, 0.41, 0.38),
    "whole occurrences": (1.86, 0.64, 0.48),
    "ever whole": (0.64, 0.45, 0.47),
    "cut before": (-0.09, -0.35, -0.36),
    "cut after": (-0.6, -0.2, -0.17),
    "before a vague word": (-2.26, -0.08, -0.06),
    "first place": (-0.3, -0.26, -0.49),
    "in the title": (0.01, 0.16, -0.57),
    "in the opening": (-0.11, 0.56, -0.29),
    "textrank": (-0.21, 0.25, 0.17),
    "one word": (-1.74, -0.38, -0.83),
    "three words": (0.41, -0.06, 0.11),
    "more words": (0.19, -0.16, -0.31),
    "common in the library": (-1.5, -0.39, -0.35),
    "of common words": (0.31, -0.33, -0.11),
    "letters": (0.99, 1.18, 1.6),
    "all vague": (-1.47, -1.0, -1.18),
    "starts vaguely": (-0.52, -0.32, -0.68),
    "ends vaguely": (-0.28, -0.53, -0.17),
    "lone adjective": (-0.95, -0.32, -0.22),
    "lone action": (-0.48, 0.08, 0.5),
    "lone compound": (0.67, 0.67, 1.14),
    "starts with an adjective": (-0.02, 0.1, 0.07),
    "starts with an action": (-0.92, -0.32, -0.51),
    "ends with an adjective": (-0.68, 0.12, -0.44),
    "ends with an action": (-0.21, 0.52, 0.77),
    "ends inflected": (0.09, -0.21, 0.13),
    "inflected within": (-0.36, -0.36, -0.76),
    "action within": (-0.01, -0.07, 0.3),
    "name": (0.79, 0.38, 0.22),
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
