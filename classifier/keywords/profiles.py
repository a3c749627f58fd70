"""Topics' keyword profiles: which keywords are typical of a topic, and which of them go together."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Shares = NDArray[np.float64]

KEYWORDS = 50
LINKS = 100
CANDIDATES = 1000  # a topic's commonest keywords, among which the most typical are sought


class Worded(NamedTuple):
    """A document's keywords."""

    keys: Sequence[str]
    texts: Sequence[str]  # how the document writes each key


class Rivals(NamedTuple):
    """How the other topics use some keys. A topic's share is the part of its documents that have the keyword."""

    totals: Callable[[list[str]], Shares]  # for each key, the sum of their shares
    shares: Callable[[list[str]], csr_array]  # (keys, topics' ids). It costs more, and is asked only for the best


@dataclass(frozen=True)
class ProfileKeyword:
    keyword: str
    key: str  # the same: programs name the nodes of a graph by it
    count: int  # the topic's documents that have it
    weight: float  # their share of the topic, times the topic's part in the keyword's use
    exclusive: bool  # whether it belongs to this topic rather than to another


@dataclass(frozen=True)
class Link:
    source: str  # keywords
    target: str
    count: int  # the topic's documents that have both
    weight: float  # their share of those that have either


@dataclass(frozen=True)
class Profile:
    documents: int
    keywords: list[ProfileKeyword]
    links: list[Link]


def owners_of(counts: csr_array, sizes: NDArray[np.floating]) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
    """Each word's one topic, and that topic's part in the word's use, from 0 to 1.

    `counts`, (topics, words), says in how many of a topic's `sizes` documents each word is a keyword. The
    owner is the topic where that share of documents is highest.
    """
    if not counts.shape[1]:
        return np.zeros(0, np.intp), np.zeros(0)
    shares = csr_array(counts.T / np.maximum(sizes, 1))
    return shares.argmax(axis=1), shares.max(axis=1).toarray() / np.maximum(shares.sum(axis=1), 1e-12)


def make_profile(topic: int, documents: Sequence[Worded], rivals: Rivals) -> Profile:
    """From a topic's documents in one language. Of topics that use a keyword equally, the lowest id has it."""
    counts = dict(Counter(chain.from_iterable(dict.fromkeys(one.keys) for one in documents)).most_common(CANDIDATES))
    if not (keys := list(counts)):
        return Profile(len(documents), [], [])
    shares = np.array(list(counts.values())) / len(documents)
    weights = (shares**2 / (shares + rivals.totals(keys))).round(12)  # so that the order of a sum breaks no tie
    best = np.argsort(-weights, kind="stable")[:KEYWORDS]
    keys, shares, weights = [keys[place] for place in best], shares[best], weights[best]

    others = rivals.shares(keys)
    highest = others.max(axis=1).toarray()
    owned = (shares > highest) | ((shares == highest) & (topic < others.sorted_indices().argmax(axis=1)))
    usual = _usual_forms(documents, set(keys))
    keywords = {
        key: ProfileKeyword(usual[key], usual[key], counts[key], float(f"{weight:.4g}"), exclusive)
        for key, weight, exclusive in zip(keys, weights.tolist(), owned.tolist(), strict=True)
    }
    return Profile(len(documents), list(keywords.values()), _links(keywords, documents))


def _usual_forms(documents: Sequence[Worded], keys: set[str]) -> dict[str, str]:
    forms = Counter(form for document in documents for form in zip(*document, strict=True) if form[0] in keys)
    return {key: text for (key, text), _count in reversed(forms.most_common())}


def _links(by_key: dict[str, ProfileKeyword], documents: Sequence[Worded]) -> list[Link]:
    ranked, places = list(by_key.values()), {key: place for place, key in enumerate(by_key)}
    held = (sorted({places[key] for key in document.keys if key in places}) for document in documents)
    pairs = Counter(chain.from_iterable(combinations(own, 2) for own in held))
    links = [
        Link(ranked[a].key, ranked[b].key, both, round(both / (ranked[a].count + ranked[b].count - both), 4))
        for (a, b), both in sorted(pairs.items())
    ]
    # Two rare keywords that met once overlap fully, and prove nothing.
    return sorted(links, key=lambda link: -link.count * link.weight)[:LINKS]
