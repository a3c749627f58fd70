"""Where each keyword of a topic's profile goes: in the ranked bars, the word cloud and the graph."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from django.urls import reverse

from library.models import Scheme
from library.services.documents.keyword_profiles import TopicProfile

RANKED = 15
IN_CLOUD = 30
IN_GRAPH = 24
LINKS = 45
_SIZES = 5
# The graph's nodes stand on the two halves of a ring, evenly from top to bottom, so that no two labels overlap.
_CENTRE, _HALF_WIDTH, _LINE = 450, 270, 30


@dataclass
class Node:
    keyword: str
    url: str
    x: float
    y: float
    radius: float
    on_left: bool
    links: list[dict[str, Any]] = field(default_factory=list)


def charts_of(profile: TopicProfile, scheme: Scheme) -> dict[str, Any]:
    # A profile counts the documents that people filed, so the list shows just those.
    filters = {"topic_id": profile.topic_id, "language": profile.language, "filing": "confirmed"}
    heaviest = max((keyword["weight"] for keyword in profile.keywords), default=0) or 1
    keywords = [
        {
            **keyword,
            "url": scheme.address(reverse("admin:documents", query={"keyword": keyword["keyword"], **filters})),
            "share": keyword["weight"] / heaviest,
            "size": round(_SIZES * (keyword["weight"] / heaviest) ** 0.8),
        }
        for keyword in profile.keywords
    ]
    return {
        "ranked": keywords[:RANKED],
        "cloud": _largest_in_the_middle(keywords[:IN_CLOUD]),
        **_graph(keywords, profile.links),
    }


def _largest_in_the_middle(keywords: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return keywords[1::2][::-1] + keywords[::2]


def _graph(keywords: list[dict[str, Any]], links: list[dict[str, Any]]) -> dict[str, Any]:
    linked = {link[end] for link in links for end in ("source", "target")}
    by_key = dict([(keyword["key"], keyword) for keyword in keywords if keyword["key"] in linked][:IN_GRAPH])
    links = [link for link in links if link["source"] in by_key and link["target"] in by_key][:LINKS]
    order = _chained(links)
    rows = math.ceil(len(order) / 2)
    height, nodes = _LINE * (rows + 1), {}
    for place, key in enumerate(order):
        on_left = place >= rows
        y = _LINE * (2 * rows - place if on_left else place + 1)
        reach = _HALF_WIDTH * math.sqrt(1 - (2 * y / height - 1) ** 2)
        radius = round(3 + 7 * math.sqrt(by_key[key]["share"]), 1)
        x = round(_CENTRE + (-reach if on_left else reach), 1)
        nodes[key] = Node(by_key[key]["keyword"], by_key[key]["url"], x, y, radius, on_left)
    strongest = max((link["weight"] for link in links), default=1)
    paths: list[dict[str, object]] = []
    for link in links:
        one, other = nodes[link["source"]], nodes[link["target"]]
        bend = (round((one.x + other.x + 2 * _CENTRE) / 4), round((one.y + other.y + height) / 4))
        path = {
            "d": f"M{one.x} {one.y}Q{bend[0]} {bend[1]} {other.x} {other.y}",
            "width": round(0.8 + 4 * link["weight"] / strongest, 1),
        }
        for holder in (paths, one.links, other.links):
            holder.append(path)
    return {"nodes": list(nodes.values()), "links": paths, "height": height}


def _chained(links: list[dict[str, Any]]) -> list[str]:
    """An order in which keywords that go together stand together. The links come strongest first."""
    chains: dict[str, deque[str]] = {}
    for link in links:
        one, other = (chains.setdefault(link[end], deque([link[end]])) for end in ("source", "target"))
        if one is not other:
            if other.index(link["target"]) > len(other) / 2:
                other.reverse()
            (one.extend if one.index(link["source"]) >= len(one) // 2 else one.extendleft)(other)
            chains.update(dict.fromkeys(other, one))
    return list(dict.fromkeys(key for chain in chains.values() for key in chain))
