"""A head start for topics with few documents.

An SVM fits its few examples of a rare topic closely, so new documents on that topic score far lower than
those did. The shortfall goes roughly as size to the power -1/4 (Cao et al., 2019); held-out scores say how
much of it to give back.
"""

import numpy as np

from classifier.calibration import Floats
from classifier.judging import Candidates

_STRENGTHS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0)
_USUAL, _PULL = 1.0, 0.001  # where the held-out scores hardly care, the usual strength wins
_MACRO_WEIGHT = 0.1  # of macro-F1 against micro-F1
_PLENTY = 20_000  # held-out documents, which can tell the strengths apart without a pull


def head_starts(sizes: Floats, candidates: Candidates, several: bool) -> Floats:
    """What to add to each topic's score, given the topics' sizes and the held-out candidates."""
    columns, values, right = candidates.columns, candidates.values, candidates.right
    rarity = (sizes + 2) ** -0.25
    rarity -= rarity.min()
    # Arrivals seldom have the training's mix of topics, so where evidence is plentiful it is judged on an evener one.
    evened = len(values) >= _PLENTY and not several
    weights = 1 / (sizes[columns[np.arange(len(columns)), right.argmax(axis=1)]] + sizes.mean())

    def merit(strength: float) -> float:
        scores = values + strength * rarity[columns]
        assigned = (scores == scores.max(axis=1, keepdims=True)) | (several & (scores > 0))
        hits = 2 * np.bincount(columns[assigned & right], minlength=len(sizes))
        totals = np.bincount(columns[assigned], minlength=len(sizes)) + sizes
        micro, macro = hits.sum() / totals.sum(), np.mean(hits / totals)
        if evened:
            return float(np.average((assigned & right).any(axis=1), weights=weights) + _MACRO_WEIGHT * macro)
        return float(micro + _MACRO_WEIGHT * macro - _PULL * abs(strength - _USUAL))

    return max(_STRENGTHS, key=merit) * rarity
