"""TextRank (Mihalcea and Tarau, 2004) for a whole batch, as PageRank on one block-diagonal matrix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

DAMPING = 0.85
WINDOW = 3
# Each step shrinks the error by 0.56. The number is fixed, so that no score depends on the rest of its batch.
STEPS = 22
# A matrix of this many documents stays in the processor's cache.
BLOCK = 64

Scores = NDArray[np.float64]


class Ranking(NamedTuple):
    words: list[str]  # best first; equals in order of appearance
    scores: Scores  # they add up to 1


def textrank(documents: Sequence[Sequence[str]], window: int = WINDOW) -> list[Ranking]:
    """Rank each document's words. Two are joined once for each time they share `window` places in a row."""
    return [
        ranking
        for start in range(0, len(documents), BLOCK)
        for ranking in _rank_block(documents[start : start + BLOCK], window)
    ]


def _rank_block(documents: Sequence[Sequence[str]], window: int) -> list[Ranking]:
    words: list[str] = []
    vertices: list[int] = []
    ends = []
    for document in documents:
        numbers = {word: number for number, word in enumerate(dict.fromkeys(document), len(words))}
        vertices += map(numbers.__getitem__, document)
        words += numbers
        ends.append(len(words))
    owners = np.repeat(np.arange(len(documents)), [len(document) for document in documents])
    scores = scores_of(np.array(vertices, np.int32), owners, len(words), window)

    rankings = []
    for start, end in zip([0, *ends], ends, strict=False):
        own = scores[start:end]
        order = np.argsort(-own.round(9), kind="stable")
        rankings.append(Ranking([words[place] for place in (order + start).tolist()], own[order] / own.sum()))
    return rankings


def scores_of(vertices: NDArray[np.int32], owners: NDArray[np.intp], size: int, window: int = WINDOW) -> Scores:
    """The TextRank of `size` words, from their numbers in the order of the texts and the text that each stands in."""
    return pagerank(_graph(vertices, owners, size, window))


def _graph(vertices: NDArray[np.int32], owners: NDArray[np.intp], size: int, window: int) -> csr_array:
    sources, targets = [], []
    for gap in range(1, window):
        left, right = vertices[:-gap], vertices[gap:]
        joined = (owners[:-gap] == owners[gap:]) & (left != right)
        sources += [left[joined], right[joined]]
        targets += [right[joined], left[joined]]
    rows, columns = np.concatenate(sources), np.concatenate(targets)
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(size, size))


def pagerank(graph: csr_array) -> Scores:
    """Solve score = (1 - d) + d * (the neighbours' shares) on an undirected graph.

    Its eigenvalues are real, so Chebyshev's acceleration applies and saves two thirds of the steps.
    """
    degrees = graph.sum(axis=0)
    walk = csr_array((DAMPING * graph.data / degrees[graph.indices], graph.indices, graph.indptr), graph.shape)
    before = np.ones(graph.shape[0])
    scores, stride = walk @ before + (1 - DAMPING), 2.0
    for _ in range(STEPS):
        stride = 1 / (1 - DAMPING**2 * stride / 4)
        before, scores = scores, before + stride * (walk @ scores + (1 - DAMPING) - before)
    return scores
