"""How well each of some documents answers a query."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classifier.search.query import Clause, words_in

# BM25's usual constants (Robertson and Zaragoza, 2009). It needs no IDF here: every document has every word.
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
_OTHER_SPELLING = 0.3  # the weight of a match in another inflection or with other accents
_SIDE_BY_SIDE = 2.0  # two words of the query next to each other: in Vietnamese, most words are two syllables


def scores(sequences: Sequence[bytes], spellings: Sequence[bytes], clauses: Sequence[Clause]) -> NDArray[np.float64]:
    """`sequences` and `spellings` are those of the documents' index entries, or their beginnings."""
    keys, spelled = np.frombuffer(b"".join(sequences), "<u4"), np.frombuffer(b"".join(spellings), np.uint8)
    lengths = np.array([len(spelling) for spelling in spellings])
    ends = np.cumsum(lengths)
    half = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / max(lengths.mean(), 1))

    def saturated(places: NDArray[np.intp], weights: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
        counts = np.bincount(np.searchsorted(ends, places, "right"), weights, len(lengths))
        return counts / (counts + half)

    total = np.zeros(len(lengths))
    for language in sorted({language for clause in clauses for language in clause.readings}):
        before = np.empty(0, np.intp)
        for forms in words_in(clauses, language):
            places = np.concatenate([np.flatnonzero(keys == form.key & 0xFFFFFFFF) for form in forms])
            total += saturated(places, np.where(spelled[places] == forms[0].spelling, 1, _OTHER_SPELLING))
            total += _SIDE_BY_SIDE * saturated(np.intersect1d(places, before + 1, assume_unique=True))
            before = places[~np.isin(places + 1, ends)]  # a document's last word has no neighbour
    return total
