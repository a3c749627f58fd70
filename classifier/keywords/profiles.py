"""Topics' keyword profiles: which keywords are typical of a topic, and which of them go together."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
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

    shares: Mapping[int, float]
    complete: bool = True  # if not, the true shares are these or more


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


def make_profiles(
    topics: Mapping[int, Sequence[Worded]],
    elsewhere: Callable[[list[str]], Mapping[str, Use]],
    under: Mapping[int, Collection[int]] | None = None,
) -> dict[int, Profile]:
    """The profiles of some topics, from their documents in one language.

    `elsewhere` is given keys, and says how all the other topics use each. It may answer in part, and more fully when
    asked again. More use only lowers a weight, so it is asked only about keys that could still be among the best.

    `under` has, for each broader topic, itself and its subtopics. It is compared only with the rest.
    """
    under = under or {}
    counts = {
        topic: Counter(chain.from_iterable(dict.fromkeys(one.keys) for one in own)) for topic, own in topics.items()
    }
    candidates = {topic: [key for key, _count in own.most_common(CANDIDATES)] for topic, own in counts.items()}
    shares: dict[str, dict[int, float]] = {key: {} for keys in candidates.values() for key in keys}
    for topic in counts.keys() - under.keys():
        for key in counts[topic].keys() & shares.keys():
            shares[key][topic] = counts[topic][key] / len(topics[topic])
    here, sums = dict(shares), {key: sum(own.values()) for key, own in shares.items()}
    known: set[str] = set()  # the keys whose use is fully known

    def rivals(topic: int, key: str) -> dict[int, float]:
        own = under.get(topic, (topic,))
        others = {other: share for other, share in shares[key].items() if other not in own}
        return others | {topic: counts[topic][key] / len(topics[topic])}

    def weight(topic: int, key: str) -> float:
        total = sum(rivals(topic, key).values()) if topic in under else sums[key]
        share = counts[topic][key] / len(topics[topic])
        return round(share**2 / total, 12)  # so that the order of a sum does not break a tie

    def is_owner(topic: int, key: str) -> bool:
        compared = rivals(topic, key)
        return max(sorted(compared), key=compared.__getitem__) == topic

    best: dict[int, list[str]] = {}
    while unsettled := topics.keys() - best.keys():
        wanted = set()
        for topic in unsettled:
            ranked = sorted(candidates[topic], key=partial(weight, topic), reverse=True)
            if known >= set(ranked[:KEYWORDS]):
                best[topic] = ranked[:KEYWORDS]
            else:
                wanted |= set(ranked[: 2 * KEYWORDS]) - known
        for key, use in elsewhere(list(wanted)).items() if wanted else ():
            shares[key] = {**use.shares, **here[key]}
            sums[key] = sum(shares[key].values())
            if use.complete:
                known.add(key)

    profiles = {}
    for topic, documents in topics.items():
        usual = _usual_forms(documents, set(best[topic]))
        keywords = {
            key: ProfileKeyword(
                usual[key], usual[key], counts[topic][key], float(f"{weight(topic, key):.4g}"), is_owner(topic, key)
            )
            for key in best[topic]
        }
        profiles[topic] = Profile(len(documents), list(keywords.values()), _links(keywords, documents))
    return profiles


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
