"""Topics' keyword profiles: which keywords are typical of a topic, and which of them go together."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

KEYWORDS = 50
LINKS = 100
CANDIDATES = 1000  # a topic's commonest keywords, among which the most typical are sought


class Worded(NamedTuple):
    """A document's keywords."""

    keys: Sequence[str]
    texts: Sequence[str]  # how the document writes each key


class Use(NamedTuple):
    """Of a keyword by some topics. A topic's share is the part of its documents that have the keyword."""

    shares: float = 0  # their sum
    highest: float = 0
    owner: int = 0  # the topic whose share is highest; of equal ones, the oldest

    def joined(self, topic: int, share: float) -> "Use":
        if (share, -topic) > (self.highest, -self.owner):
            return Use(self.shares + share, share, topic)
        return Use(self.shares + share, self.highest, self.owner)


@dataclass(frozen=True)
class ProfileKeyword:
    keyword: str
    key: str
    count: int  # the topic's documents that have it
    weight: float  # their share of the topic, times the topic's part in the keyword's use
    exclusive: bool  # whether it belongs to this topic rather than to another


@dataclass(frozen=True)
class Link:
    source: str  # keys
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


def make_profiles(
    topics: Mapping[int, Sequence[Worded]], elsewhere: Callable[[list[str]], Mapping[str, Use]]
) -> dict[int, Profile]:
    """The profiles of some topics, from their documents in one language.

    `elsewhere` is given keys, and says how all the other topics use them.
    """
    counts = {topic: Counter(chain.from_iterable(keys for keys, _texts in own)) for topic, own in topics.items()}
    candidates = {topic: [key for key, _count in own.most_common(CANDIDATES)] for topic, own in counts.items()}
    uses = dict.fromkeys(chain.from_iterable(candidates.values()), Use())
    uses.update(elsewhere(list(uses)))
    for topic, own in counts.items():
        for key in own.keys() & uses.keys():
            uses[key] = uses[key].joined(topic, own[key] / len(topics[topic]))

    profiles = {}
    for topic, documents in topics.items():
        weights = {
            key: float(f"{(counts[topic][key] / len(documents)) ** 2 / uses[key].shares:.4g}")
            for key in candidates[topic]
        }
        best = sorted(weights, key=lambda key: -weights[key])[:KEYWORDS]
        usual = _usual_forms(documents, set(best))
        ranked = [
            ProfileKeyword(usual[key], key, counts[topic][key], weights[key], uses[key].owner == topic) for key in best
        ]
        profiles[topic] = Profile(len(documents), ranked, _links(ranked, documents))
    return profiles


def _usual_forms(documents: Sequence[Worded], keys: set[str]) -> dict[str, str]:
    forms = Counter(form for document in documents for form in zip(*document, strict=True) if form[0] in keys)
    return {key: text for (key, text), _count in reversed(forms.most_common())}


def _links(ranked: list[ProfileKeyword], documents: Sequence[Worded]) -> list[Link]:
    places = {keyword.key: place for place, keyword in enumerate(ranked)}
    held = (sorted(places[key] for key in document.keys if key in places) for document in documents)
    pairs = Counter(chain.from_iterable(combinations(own, 2) for own in held))
    links = [
        Link(ranked[a].key, ranked[b].key, both, round(both / (ranked[a].count + ranked[b].count - both), 4))
        for (a, b), both in sorted(pairs.items())
    ]
    # Two rare keywords that met once overlap fully, and prove nothing.
    return sorted(links, key=lambda link: -link.count * link.weight)[:LINKS]
