"""Putting texts into the groups that were found."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.proposals.communities import Groups
from classifier.proposals.space import Space, Vectors
from classifier.sparse import indicator

_UNSURE_SHARE = 0.3  # of the sample, whose words are not counted
_SMOOTHING, _BAYES_WEIGHT = 0.03, 0.15


class Sorter:
    """The groups' weights on short vectors, and naive Bayes for the rarer words that those vectors have lost."""

    def __init__(self, space: Space, weights: Vectors) -> None:
        self._weights = weights
        groups, leads = _best(space.vectors @ weights)
        sure = np.flatnonzero(leads >= np.quantile(leads, _UNSURE_SHARE))
        counts = (space.terms[sure].T @ indicator(groups[sure, None].tolist(), weights.shape[1])).toarray() + _SMOOTHING
        self._bayes = _BAYES_WEIGHT * np.log(counts / counts.sum(axis=0))

    def sort(self, vectors: Vectors, terms: csr_array) -> tuple[Groups, NDArray[np.floating]]:
        """Each text's group, or -1 if it shares no term with the sample, and that group's lead over the next."""
        groups, leads = _best(vectors @ self._weights + terms @ self._bayes)
        return np.where(vectors.any(axis=1), groups, -1), leads


def _best(scores: NDArray[np.floating]) -> tuple[Groups, NDArray[np.floating]]:
    ranked = np.sort(scores, axis=1)
    return scores.argmax(axis=1), ranked[:, -1] - ranked[:, -2] if scores.shape[1] > 1 else np.ones(len(scores))
