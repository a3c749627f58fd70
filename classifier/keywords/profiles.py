"""Topics' keyword profiles: which keywords are typical of a topic, and which of them go together."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

KEYWORDS = 50
LINKS = 100
CANDIDATES = 1000  # a topic's commonest keywords, among which the most typical are sought

Name = TypeVar("Name")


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


class Labelled(NamedTuple):
    topics: Sequence[int]
    keys: Sequence[str]
    texts: Sequence[str]  # how the document writes each key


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


def profiles_of(documents: Iterable[Labelled]) -> dict[int, Profile]:
    """The profile of each topic that the documents of one language have."""
    topics, keys, forms = _Table[int](), _Table[str](), Counter[tuple[str, str]]()
    for document in documents:
        topics.add(document.topics)
        keys.add(document.keys)
        forms.update(zip(document.keys, document.texts, strict=True))
    usual = {key: text for (key, text), _ in reversed(forms.most_common())}
    names, keywords, members = list(keys.columns), keys.matrix(), csr_array(topics.matrix().T)
    counts, sizes = members @ keywords, members.sum(axis=1)
    owners = owners_of(counts, sizes)[0]
    use = counts.T @ (1 / sizes)

    profiles = {}
    for row, topic in enumerate(topics.columns):
        own = slice(*counts.indptr[row : row + 2])
        words, count = counts.indices[own], counts.data[own]
        weights = (count / sizes[row]) ** 2 / use[words]
        best = np.lexsort((words, -weights))[:KEYWORDS]
        ranked = [
            ProfileKeyword(usual[names[word]], names[word], int(n), float(f"{weight:.4g}"), bool(owners[word] == row))
            for word, n, weight in zip(words[best], count[best], weights[best], strict=True)
        ]
        rows = members.indices[slice(*members.indptr[row : row + 2])]
        profiles[topic] = Profile(len(rows), ranked, _links(ranked, _only(keywords[rows], words[best])))
    return profiles


def _only(matrix: csr_array, columns: NDArray[np.intp]) -> csr_array:
    """`matrix[:, columns]`, which SciPy makes cost as much as the whole vocabulary, for every topic."""
    rows, words = matrix.nonzero()
    kept, order = np.isin(words, columns, kind="sort"), np.argsort(columns)
    places = order[np.searchsorted(columns[order], words[kept])]
    return csr_array((np.ones(len(places), np.int32), (rows[kept], places)), shape=(matrix.shape[0], len(columns)))


def _links(ranked: list[ProfileKeyword], keywords: csr_array) -> list[Link]:
    pairs = triu(keywords.T @ keywords, k=1)
    links = [
        Link(ranked[a].key, ranked[b].key, both, round(both / (ranked[a].count + ranked[b].count - both), 4))
        for a, b, both in sorted(zip(pairs.row.tolist(), pairs.col.tolist(), pairs.data.tolist(), strict=True))
    ]
    # Two rare keywords that met once overlap fully, and prove nothing.
    return sorted(links, key=lambda link: -link.count * link.weight)[:LINKS]


class _Table(Generic[Name]):
    """A 0/1 matrix that grows a row at a time, and numbers its columns as they come."""

    def __init__(self) -> None:
        self.columns: dict[Name, int] = {}
        self._cells, self._starts = array("i"), array("i", [0])

    def add(self, names: Sequence[Name]) -> None:
        self._cells.extend([self.columns.setdefault(name, len(self.columns)) for name in names])
        self._starts.append(len(self._cells))

    def matrix(self) -> csr_array:
        shape = (len(self._starts) - 1, len(self.columns))
        return csr_array((np.ones(len(self._cells), np.int32), np.array(self._cells), np.array(self._starts)), shape)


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
        profiles[topic] = Profile(len(documents), ranked, _links_in(ranked, documents))
    return profiles


def _usual_forms(documents: Sequence[Worded], keys: set[str]) -> dict[str, str]:
    forms = Counter(form for document in documents for form in zip(*document, strict=True) if form[0] in keys)
    return {key: text for (key, text), _count in reversed(forms.most_common())}


def _links_in(ranked: list[ProfileKeyword], documents: Sequence[Worded]) -> list[Link]:
    places = {keyword.key: place for place, keyword in enumerate(ranked)}
    held = (sorted(places[key] for key in document.keys if key in places) for document in documents)
    pairs = Counter(chain.from_iterable(combinations(own, 2) for own in held))
    links = [
        Link(ranked[a].key, ranked[b].key, both, round(both / (ranked[a].count + ranked[b].count - both), 4))
        for (a, b), both in sorted(pairs.items())
    ]
    # Two rare keywords that met once overlap fully, and prove nothing.
    return sorted(links, key=lambda link: -link.count * link.weight)[:LINKS]
