"""What is worked out from all of a tree's topics once, and from then on only for those that change."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from typing import Any, Self

from library.services.topics.topic_node import TopicNode

Topics = Mapping[int, TopicNode]
KeysOf = Callable[[TopicNode], Iterable[Hashable]]
Order = Callable[[TopicNode], Any]


class Index:
    """Topics' ids by key, sorted by `order` or else by id. A copy shares all with its original until it is changed."""

    def __init__(self, topics: Topics, keys_of: KeysOf, order: Order | None) -> None:
        self._keys_of, self._order = keys_of, order
        found = defaultdict(list)
        for topic in topics.values():
            for key in set(keys_of(topic)):
                found[key].append(topic.pk)
        rank = self._rank(topics)
        self.ids: dict[Any, Sequence[int]] = {key: tuple(sorted(ids, key=rank)) for key, ids in found.items()}
        self._own: dict[Hashable, list[int]] | None = None  # the lists that no other index shares

    def copy(self) -> Self:
        other = copy(self)
        other._own = None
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
            if not ids:
                del self.ids[key]

    def _rank(self, topics: Topics) -> Callable[[int], Any]:
        order = self._order
        return (lambda pk: (order(topics[pk]), pk)) if order else int

    def _changeable(self, key: Hashable) -> list[int]:
        if self._own is None:
            self.ids, self._own = self.ids.copy(), {}
        if key not in self._own:
            self._own[key] = list(self.ids.get(key, ()))
        self.ids[key] = self._own[key]
        return self._own[key]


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
