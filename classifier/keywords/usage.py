"""How common words and phrases are in a library, judged from a sample of its documents."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Terms = NDArray[np.uint32]  # digests of a document's words and phrases, each once

# Added to the sample's size, so that a few documents make no word look common.
CAUTION = 50


class Usage:
    def __init__(self, documents: Sequence[Terms] = ()) -> None:
        self.documents = len(documents)
        # The last digest is there so that every search ends on an entry.
        every = np.concatenate([*documents, np.array([2**32 - 1], np.uint32)])
        self._terms, self._counts = np.unique(every, return_counts=True)

    def commonness(self, terms: Terms) -> NDArray[np.float64]:
        """0 for a term that at most one document has, and about 1 for one that all have."""
        places = np.searchsorted(self._terms, terms)
        others = np.where(self._terms[places] == terms, self._counts[places] - 1, 0)
        return np.log1p(50 * others / (self.documents + CAUTION)) / np.log1p(50)
