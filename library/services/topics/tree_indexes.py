"""What is worked out from all of a tree's topics once, and from then on only for those that change."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import chain, filterfalse
from typing import Any, Self

from library.services.topics.topic_node import TopicNode

Topics = Mapping[int, TopicNode]
KeysOf = Callable[[TopicNode], Iterable[Hashable]]
Order = Callable[[TopicNode], Any]


_MOST_KEPT_APART = 2000


class Index(Mapping[Any, Sequence[int]]):
    """Topics' ids by key, sorted by `order` or else by id. Copies share the bulk, and keep their changes apart."""

    def __init__(self, topics: Topics, keys_of: KeysOf, order: Order | None) -> None:
        self._keys_of, self._order = keys_of, order
        found = defaultdict(list)
        for topic in topics.values():
            for key in set(keys_of(topic)):
                found[key].append(topic.pk)
        rank = self._rank(topics)
        self._shared = {key: tuple(sorted(ids, key=rank)) for key, ids in found.items()}
        self._changed: dict[Hashable, list[int]] = {}  # an empty list hides a shared key
        self._own: set[Hashable] = set()  # the changed keys whose lists no other index has

    def __getitem__(self, key: Hashable) -> Sequence[int]:
        if ids := self.get(key):
            return ids
        raise KeyError(key)

    def get(self, key: Hashable, default: Any = None) -> Any:
        return (self._changed[key] if key in self._changed else self._shared.get(key)) or default

    def __iter__(self) -> Iterator[Any]:
        return chain(filterfalse(self._changed.__contains__, self._shared), filter(self._changed.get, self._changed))

    def __len__(self) -> int:
        return len(self._shared) + sum(bool(ids) - (key in self._shared) for key, ids in self._changed.items())

    def copy(self) -> Self:
        other = copy(self)
        other._changed, other._own = self._changed.copy(), set()
        if len(self._changed) > _MOST_KEPT_APART:
            other._shared, other._changed = {key: tuple(self[key]) for key in self}, {}
        return other

    def differs(self, old: TopicNode, new: TopicNode) -> bool:
        moves = self._order is not None and self._order(old) != self._order(new)
        return moves or set(self._keys_of(old)) != set(self._keys_of(new))

    def add(self, topic: TopicNode, topics: Topics) -> None:
        for key in set(self._keys_of(topic)):
            insort(self._changeable(key), topic.pk, key=self._rank(topics))

    def remove(self, topic: TopicNode, topics: Topics) -> None:
        rank = self._rank(topics)
        for key in set(self._keys_of(topic)):
            ids = self._changeable(key)
            del ids[bisect_left(ids, rank(topic.pk), key=rank)]

    def _rank(self, topics: Topics) -> Callable[[int], Any]:
        order = self._order
        return (lambda pk: (order(topics[pk]), pk)) if order else int

    def _changeable(self, key: Hashable) -> list[int]:
        if key not in self._own:
            self._changed[key] = list(self.get(key, ()))
            self._own.add(key)
        return self._changed[key]


class Total:
    """The sum of a number that each topic has."""

    def __init__(self, topics: Topics, value_of: Callable[[TopicNode], int]) -> None:
        self._value_of = value_of
        self.value = sum(map(value_of, topics.values()))

    def copy(self) -> Self:
        return copy(self)

    def differs(self, old: TopicNode, new: TopicNode) -> bool:
        return self._value_of(old) != self._value_of(new)

    def add(self, topic: TopicNode, topics: Topics) -> None:
        self.value += self._value_of(topic)

    def remove(self, topic: TopicNode, topics: Topics) -> None:
        self.value -= self._value_of(topic)
