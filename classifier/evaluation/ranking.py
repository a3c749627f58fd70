"""How good rankings of subjects were, by the definitions of Annif's `eval`: each figure is a mean over documents."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DEPTH = 10  # no figure looks further down a ranking
_SHORT = 5
_GAINS = 1 / np.log2(np.arange(DEPTH) + 2)
_IDEAL = np.concatenate([[0], _GAINS.cumsum()])  # by the number of true topics


@dataclass(frozen=True)
class RankingFigures:
    precision_at_1: float
    precision_at_5: float
    recall_at_5: float
    f1_at_5: float
    ndcg_at_10: float


class DocumentFigures(NamedTuple):
    """The same figures, with a value for each document."""

    precision_at_1: NDArray[np.float64]
    precision_at_5: NDArray[np.float64]
    recall_at_5: NDArray[np.float64]
    f1_at_5: NDArray[np.float64]
    ndcg_at_10: NDArray[np.float64]

    def means(self) -> RankingFigures:
        return RankingFigures(*(float(values.mean()) if len(values) else 0.0 for values in self))


def ranking_figures(true: Sequence[Collection[int]], ranked: Sequence[Sequence[int]]) -> RankingFigures:
    """`ranked` has each document's suggestions, the best first. A -1 is padding."""
    return document_figures(true, ranked).means()


def document_figures(true: Sequence[Collection[int]], ranked: Sequence[Sequence[int]]) -> DocumentFigures:
    """Precision is a share of what was suggested, even if that was under five."""
    hits, lengths, sizes = np.zeros((len(true), DEPTH)), np.zeros(len(true)), np.zeros(len(true), np.intp)
    for row, (truth, ranking) in enumerate(zip(map(set, true), ranked, strict=True)):
        own = [topic in truth for topic in dict.fromkeys(ranking) if topic >= 0][:DEPTH]
        hits[row, : len(own)], lengths[row], sizes[row] = own, len(own), len(truth)
    found, offered, ideal = hits[:, :_SHORT].sum(axis=1), np.minimum(lengths, _SHORT), _IDEAL[np.minimum(sizes, DEPTH)]
    return DocumentFigures(
        precision_at_1=hits[:, 0],
        precision_at_5=found / np.maximum(offered, 1),
        recall_at_5=found / np.maximum(sizes, 1),
        f1_at_5=2 * found / np.maximum(offered + sizes, 1),
        # Where there is nothing to find, any ranking is the best one.
        ndcg_at_10=np.divide(hits @ _GAINS, ideal, out=np.ones(len(true)), where=ideal > 0),
    )
