"""A head start for topics with few documents.

An SVM fits its few examples of a rare topic closely, so new documents on that topic score far lower than
those did. The shortfall goes roughly as size to the power -1/4 (Cao et al., 2019); held-out scores say how
much of it to give back.
"""

import numpy as np
from numpy.typing import NDArray

from classifier.evaluation.calibration import Floats
from classifier.methods.base import Scores

_STRENGTHS = np.array([0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0], np.float32)
_USUAL, _PULL = 1.0, 0.001  # where the held-out scores hardly care, the usual strength wins
_MACRO_WEIGHT = 0.1  # of macro-F1 against micro-F1
_PLENTY = 20_000  # held-out documents, which can tell the strengths apart without a pull
_MOST_EVENED = 100  # topics; beyond them a long tail is the collection's nature, and no accident of its sample


def rarity(sizes: Floats) -> Scores:
    """Each topic's head start at a strength of one. A topic without documents has nothing to make up for."""
    starts = (sizes + 2) ** -0.25
    return ((starts - starts.min()) * (sizes > 0)).astype(np.float32)


class StrengthTrial:
    """Tries each strength on held-out scores of every topic: a shortlist would hide the rare ones that then win."""

    def __init__(self, sizes: Floats, several: bool) -> None:
        self._sizes, self._several, self.documents = sizes, several, 0
        self._hits, self._assigned = np.zeros((2, len(_STRENGTHS), len(sizes)))

    def add(self, scores: Scores, right: NDArray[np.bool_], starts: Scores) -> None:
        """`starts` is the `rarity` of the topics among the documents that the scores were learned from."""
        self.documents += len(scores)
        for place, strength in enumerate(_STRENGTHS):
            raised = scores + strength * starts
            assigned = raised > 0 if self._several else np.zeros(raised.shape, bool)
            assigned[np.arange(len(raised)), raised.argmax(axis=1)] = True
            rows, columns = assigned.nonzero()
            self._hits[place] += np.bincount(columns, right[rows, columns], len(self._sizes))
            self._assigned[place] += np.bincount(columns, minlength=len(self._sizes))

    @property
    def plain_accuracy(self) -> float:
        """Of the topics assigned without any head start."""
        return float(self._hits[0].sum() / max(self._assigned[0].sum(), 1))

    def best(self) -> float:
        sizes, totals = self._sizes, self._assigned + self._sizes
        macro = np.mean(2 * self._hits / np.maximum(totals, 1), axis=1)  # a taught topic may have no label
        # Arrivals seldom have the training's mix of topics, so plentiful evidence is judged on an evener one.
        if self.documents >= _PLENTY and not self._several and len(sizes) <= _MOST_EVENED:
            weights = 1 / (sizes + sizes.mean())
            merit = self._hits @ weights / (sizes @ weights)
        else:
            merit = 2 * self._hits.sum(axis=1) / totals.sum(axis=1) - _PULL * np.abs(_STRENGTHS - _USUAL)
        return float(_STRENGTHS[(merit + _MACRO_WEIGHT * macro).argmax()])
