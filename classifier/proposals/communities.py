"""Finding the groups among vectors, and how many there are: the communities of the graph of nearest neighbours."""

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components

from classifier.proposals.space import Vectors, unit
from classifier.sparse import indicator

Groups = NDArray[np.intp]  # each vector's group, numbered from 0 without gaps

SMALLEST = 3  # documents in a group
_SMALLEST_SHARE = 0.005
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 3, 15
_CELLS, _CELL_ROUNDS = 300, 6
_TWINS, _TWINS_TIMES_USUAL = 0.65, 3  # the cosine of two centres
_RESOLUTION = 1.2  # a little finer than usual: two groups are easier to join than one is to split
_SETTLING_ROUNDS = 10
_BLOCK = 1000


def find_groups(vectors: Vectors, most: int, *, join_twins: bool) -> Vectors:
    """Weights, (dimensions, groups). A vector's product with them is near 1 for its group, and near 0 for others."""
    links = _neighbours(vectors)
    groups = _communities(vectors, links)
    if join_twins:
        groups = _twins_joined(groups, vectors)
    return _settled(vectors, _fewer(groups, links, most, max(SMALLEST, int(_SMALLEST_SHARE * len(vectors)))))


def members(groups: Groups) -> csr_array:
    """(vectors, groups): 1 where a vector is in a group."""
    return indicator(groups[:, None].tolist(), int(groups.max()) + 1)


def _renumbered(groups: Groups) -> Groups:
    return np.unique(groups, return_inverse=True)[1]


def _neighbours(vectors: Vectors) -> csr_array:
    """A symmetric matrix: 1 where one vector is among the other's nearest, and 2 where both are."""
    count = min(int(np.clip(len(vectors) ** 0.5 / 2, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS)), len(vectors) - 1)
    nearest: list[list[int]] = []
    for start in range(0, len(vectors), _BLOCK):
        distances = -vectors[start : start + _BLOCK] @ vectors.T
        np.fill_diagonal(distances[:, start:], np.inf)
        nearest += np.argpartition(distances, count - 1, axis=1)[:, :count].tolist()
    links = indicator(nearest, len(vectors))
    return links + links.T


def _communities(vectors: Vectors, links: csr_array) -> Groups:
    """By the Louvain method (Blondel et al., 2008). It moves cells of close vectors, as networkx is slow on many."""
    centres = vectors[np.random.default_rng(0).permutation(len(vectors))[:_CELLS]]
    for _ in range(_CELL_ROUNDS):
        cells = _renumbered((vectors @ centres.T).argmax(axis=1))
        centres = unit(members(cells).T @ vectors)
    between = _links_between(cells, links)
    graph = nx.from_scipy_sparse_array(between - diags_array(between.diagonal() / 2))  # networkx counts a loop twice
    group_of = np.zeros(len(centres), np.intp)
    for number, community in enumerate(nx.community.louvain_communities(graph, resolution=_RESOLUTION, seed=0)):
        group_of[list(community)] = number
    return group_of[cells]


def _links_between(groups: Groups, links: csr_array) -> csr_array:
    return members(groups).T @ links @ members(groups)


def _twins_joined(groups: Groups, vectors: Vectors) -> Groups:
    """The method cuts up even a group that has no seam. Its pieces are far more alike than two groups usually are."""
    centres = unit(members(groups).T @ vectors)
    likeness = centres @ centres.T
    pairs = likeness[np.triu_indices(len(centres), 1)]
    least = max(_TWINS, _TWINS_TIMES_USUAL * np.median(pairs)) if len(pairs) else 1
    return connected_components(likeness > least)[1][groups]


def _fewer(groups: Groups, links: csr_array, most: int, smallest: int) -> Groups:
    """Join those that are too small to their closest, and then the closest two while there are too many."""
    while groups.any():
        between, sizes = _links_between(groups, links).toarray(), np.bincount(groups)
        closeness = between / np.outer(between.sum(axis=0), between.sum(axis=0))
        np.fill_diagonal(closeness, -1)
        if sizes.min() < smallest:
            joining = sizes.argmin()
        elif len(sizes) > most:
            joining = closeness.max(axis=1).argmax()
        else:
            break
        groups = _renumbered(np.where(groups == joining, closeness[joining].argmax(), groups))
    return groups


def _settled(vectors: Vectors, groups: Groups) -> Vectors:
    """A ridge regression learns the groups, and each vector moves to the group that it then gets, a few times over."""
    solver = np.linalg.solve(vectors.T @ vectors + np.eye(vectors.shape[1], dtype=np.float32), vectors.T)
    for _ in range(_SETTLING_ROUNDS):
        weights = solver @ members(groups)
        groups = _renumbered((vectors @ weights).argmax(axis=1))
    return weights
