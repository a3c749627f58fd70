"""Which of a model's columns a scope leaves open."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Scope

Mask = NDArray[np.bool_]

_REMEMBERED = 16


class Masks:
    def __init__(self, topics: Sequence[int]) -> None:
        self._topics = np.array(topics)
        self.of = lru_cache(_REMEMBERED)(self._of)

    def _of(self, scope: Scope | None) -> Mask | None:
        """None if it leaves all of them."""
        if scope is None:
            return None
        mask = ~np.isin(self._topics, list(scope.barred))
        if scope.branch is not None:
            mask &= np.isin(self._topics, list(scope.branch))
        return None if mask.all() else mask
