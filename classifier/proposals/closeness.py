"""Which groups lie close, by the terms of their average texts, and where each goes on a map."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import ceil, hypot

Terms = Mapping[str, float]
Link = tuple[int, int, float]  # two groups' places in a list, and their closeness from 0 to 1

_LINKS = 2  # of each group, to its closest
_LEAST_CLOSE = 0.08
_ROOM = 1.6  # places on the map for each group


def blend(parts: Iterable[tuple[Terms, float]]) -> dict[str, float]:
    """The terms of several groups together, each with its weight."""
    parts, total = list(parts), Counter[str]()
    for terms, weight in parts:
        total.update({term: value * weight / hypot(*terms.values()) for term, value in terms.items()})
    return dict(total.most_common(max(len(terms) for terms, _weight in parts)))


def closeness(one: Terms, other: Terms) -> float:
    shared = sum(one[term] * other[term] for term in sorted(one.keys() & other.keys()))
    return shared and shared / hypot(*one.values()) / hypot(*other.values())


def links(groups: Sequence[Terms]) -> list[Link]:
    """From each group to the few closest, if they are close at all. The closest pair is first."""
    found: dict[tuple[int, int], float] = {}
    for place, terms in enumerate(groups):
        others = [(closeness(terms, other), at) for at, other in enumerate(groups) if at != place]
        for value, at in sorted(others, reverse=True)[:_LINKS]:
            if value >= _LEAST_CLOSE:
                found[min(place, at), max(place, at)] = value
    return sorted(((*pair, value) for pair, value in found.items()), key=lambda link: -link[2])


def lay_out(groups: Sequence[Terms], columns: int) -> list[tuple[float, int]]:
    """Each group's column and row in a grid laid like bricks, so that no two names overlap. Close ones lie close."""
    import networkx as nx
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    if len(groups) < 2:
        return [((columns - 1) / 2, 0)] * len(groups)
    graph = nx.complete_graph(len(groups))
    for one, other, edge in graph.edges(data=True):
        edge["weight"] = 1.05 - closeness(groups[one], groups[other]) ** 0.5
    linked = [link[:2] for link in links(groups)]
    for pair in linked:  # so that the lines that are drawn are short
        graph.edges[pair]["weight"] /= 3
    # From networkx's usual start, a circle, it often cannot untangle the graph.
    drawn = nx.empty_graph(len(groups))
    drawn.add_edges_from(linked)
    points = np.array(list(nx.kamada_kawai_layout(graph, pos=nx.spring_layout(drawn, seed=0)).values()))
    rows = max(2, ceil(_ROOM * len(groups) / (columns - 0.5)))
    cells = np.array([(column + row % 2 / 2, row) for row in range(rows) for column in range(columns - row % 2)])
    # By rank, or one far group would squeeze all the others into a corner.
    points = points.argsort(axis=0).argsort(axis=0) / (len(groups) - 1) * cells.max(axis=0)
    chosen = cells[linear_sum_assignment(((points[:, None] - cells) ** 2).sum(axis=2))[1]]
    return [(column, int(row - chosen[:, 1].min())) for column, row in chosen.tolist()]
