"""The tree of topics in memory: finding a topic by any of its names, and naming it in a language."""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from django.utils.translation import gettext as _

from classifier.languages import analyser_for, normal_form
from library.formats import decimal_numbers
from library.formats.record import PATH_SEPARATOR, Subject
from library.models import MAIN, Topic
from library.services.base.errors import LibraryError
from library.services.topics import tree_changes
from library.services.topics.topic_node import TopicNode
from library.services.topics.tree_changes import Step
from library.services.topics.tree_indexes import Index, KeysOf, Order, Total

_EVERY_I = "İIıiîÎ"
# After more changes at once than this, it is quicker to index a tree anew.
_MOST_REINDEXED = 5000


def tidy(name: str) -> str:
    # Ð (eth) looks the same as the Vietnamese Đ, and is typed for it.
    return " ".join(unicodedata.normalize("NFC", name).replace("Ð", "Đ").split())


def name_key(name: str) -> str:
    """A name as it is spelled, without its case. It is stored as `Topic.key`, so it must stay as it is."""
    return tidy(name).replace("İ", "i").casefold()


def loose_key(name: str) -> str:
    """Equal for all names that may be the same."""
    return normal_form(name).replace("ı", "i")


def same_name(one: str, other: str) -> bool:
    """Equal in their normal form. A capital I may stand for i or ı, yet `sinir` and `sınır` are two words."""
    if one == other:
        return True
    if loose_key(one) != loose_key(other):
        return False
    composed = map(analyser_for("").compose, (one, other))
    letters = ([letter for letter in name if letter in _EVERY_I] for name in composed)
    return not any("ı" in pair and set(pair) - {"ı", "I"} for pair in zip(*letters, strict=False))


def closest(topics: list[TopicNode], name: str) -> list[TopicNode]:
    """Of topics that share a name, those that also spell it so, if any do.

    A vocabulary, or a library from an earlier release, may hold both Văn hoá and Văn hóa. Each then finds its own.
    """
    if len(topics) < 2:
        return topics
    # A topic that bears the name today outranks a merged one that once did.
    live = [topic for topic in topics if topic.retired_at is None] or topics
    spelled = name_key(name).replace("ı", "i")
    return [
        topic
        for topic in live
        if any(name_key(own).replace("ı", "i") == spelled for own in (topic.name, *topic.names.values()))
    ] or live


class TopicTree:
    """A snapshot, shared between threads: never change one that `current_tree` gave, nor its topics."""

    def __init__(self, topics: Iterable[Topic | TopicNode]) -> None:
        self.topics = {topic.pk: _as_node(topic) for topic in topics}
        # Each is made when first asked for, so a process that never looks a name up holds no index of names.
        self._indexes: dict[Hashable, Any] = {}
        self._ambiguous: dict[str, bool] = {}  # remembered, since the API's facets name every topic that is in use

    def copy(self) -> "TopicTree":
        """A tree to change. It takes a small part of the time that indexing the names again would."""
        tree = TopicTree([])
        tree.topics = self.topics.copy()
        tree._indexes = {key: index.copy() for key, index in self._indexes.copy().items()}
        return tree

    def add(self, topic: Topic | TopicNode) -> None:
        """In place of the one that has its id, if any."""
        old, new = self.topics.get(topic.pk), _as_node(topic)
        affected = [index for index in self._indexes.values() if old is None or index.differs(old, new)]
        for index in affected if old else ():
            index.remove(old, self.topics)
        self.topics[new.pk] = new
        self._ambiguous.clear()
        for index in affected:
            index.add(new, self.topics)

    def updated(self, changed: Sequence[TopicNode], gone: Iterable[int]) -> "TopicTree":
        """A new tree, which has these topics in place of its own and lacks those that are `gone`."""
        tree = self.copy()
        if len(changed) > _MOST_REINDEXED:
            tree._indexes.clear()
        for pk in filter(tree.topics.__contains__, gone):
            for index in tree._indexes.values():
                index.remove(tree.topics[pk], tree.topics)
            del tree.topics[pk]
        for topic in changed:
            tree.add(topic)
        return tree

    def index(self, keys_of: KeysOf, order: Order | None = None) -> Mapping[Any, Sequence[int]]:
        """Topics' ids by the keys that a function gives each. Pass the same function objects every time.

        Later trees of the scheme inherit it, and call the functions only for the topics that changed.
        """
        if (keys_of, order) not in self._indexes:
            self._indexes[keys_of, order] = Index(self.topics, keys_of, order)
        return self._indexes[keys_of, order]

    def total(self, value_of: Callable[[TopicNode], int]) -> int:
        """The sum of a function over all topics. It is inherited as an index is."""
        if value_of not in self._indexes:
            self._indexes[value_of] = Total(self.topics, value_of)
        return self._indexes[value_of].value

    def _under(self, keys_of: KeysOf, key: Hashable) -> list[TopicNode]:
        return [self.topics[pk] for pk in self.index(keys_of).get(key, ())]

    def live(self, topic_id: int) -> int | None:
        """The topic that an id stands for now: itself, the one it was merged into, or none if retired."""
        topic = self.topics.get(topic_id)
        while topic is not None and topic.merged_into_id is not None:
            topic = self.topics[topic.merged_into_id]
        return topic.pk if topic is not None and topic.retired_at is None else None

    def live_ids(self, topic_ids: Iterable[int]) -> list[int]:
        return list(dict.fromkeys(live for topic_id in topic_ids if (live := self.live(topic_id))))

    def suggestible(self, topic_ids: Iterable[int]) -> list[int]:
        """Today's topics for those that a model named, without the barred."""
        return [pk for pk in self.live_ids(topic_ids) if not self.topics[pk].barred]

    def barred(self) -> Sequence[int]:
        return self.index(_barred).get(True, ())

    def with_merged(self, topic_id: int) -> list[int]:
        """It and all that were merged into it, by which an earlier model may know it."""
        merged = self.index(_merged_into)
        return _reachable(topic_id, lambda pk: merged.get(pk, ()))

    def name(self, topic_id: int, language: str = "") -> str:
        topic = self.topics.get(topic_id)
        return topic.name_in(language) if topic else f"#{topic_id}"

    def label(self, topic_id: int, language: str = "") -> str:
        """With its class number. It is for showing: `find` does not know it."""
        topic = self.topics.get(topic_id)
        return topic.label_in(language) if topic else self.name(topic_id)

    def names(self, topic_ids: Iterable[int], language: str = "") -> list[str]:
        return [self.name(topic_id, language) for topic_id in topic_ids]

    def lineage(self, topic_id: int) -> list[TopicNode]:
        """From the top of the tree down to the topic."""
        line = [self.topics[topic_id]]
        while line[-1].parent_id is not None:
            line.append(self.topics[line[-1].parent_id])
        return line[::-1]

    def lineage_ids(self, topic_id: int) -> list[int]:
        """One that the tree does not know stands alone."""
        return [topic.pk for topic in self.lineage(topic_id)] if topic_id in self.topics else [topic_id]

    def live_lineage(self, topic_id: int) -> list[int]:
        """Of the topic that an id stands for now; empty if it was retired."""
        return self.lineage_ids(live) if (live := self.live(topic_id)) else []

    def path(self, topic_id: int, language: str = "") -> str:
        """A name that `find` takes to this topic and no other, such as `Science > Physics`."""
        line = self.lineage(topic_id)
        path = PATH_SEPARATOR.join(topic.name_in(language) for topic in line)
        return f"> {path}" if len(line) == 1 and self.is_ambiguous(path) else path

    def above(self, topic_id: int, language: str) -> str:
        """Its broader topics, to show beside its name."""
        return PATH_SEPARATOR.join(topic.name_in(language) for topic in self.lineage(topic_id)[:-1])

    def live_topics(self) -> list[TopicNode]:
        return [topic for topic in self.topics.values() if topic.retired_at is None]

    def live_count(self) -> int:
        return self.total(_is_live)

    def has_levels(self) -> bool:
        return len(self.index(_parent).get(None, ())) < self.live_count()

    def children(self, topic_id: int | None) -> list[TopicNode]:
        """Those whose path goes through it."""
        return self._under(_parent, topic_id)

    def narrower(self, topic_id: int) -> list[int]:
        """Its children, and the topics that have it as a further broader topic."""
        return [*self.index(_parent).get(topic_id, ()), *self.index(_further_broader).get(topic_id, ())]

    def broader_topics(self) -> list[int]:
        """Those that have narrower ones."""
        return list({*self.index(_parent), *self.index(_further_broader)} - {None})

    def walk(self, topic_id: int | None = None, language: str = "") -> Iterator[tuple[TopicNode, int]]:
        """The live topics whose paths go through one, or all, with their depths, as in a table of contents."""
        children = self.index(_parent, _order_in(language))
        stack = [iter(children.get(topic_id, ()))]
        while stack:
            if (pk := next(stack[-1], None)) is None:
                stack.pop()
                continue
            yield self.topics[pk], len(stack) - 1
            if below := children.get(pk):
                stack.append(iter(below))

    def with_subtopics(self, topic_id: int) -> list[int]:
        """It and all below it, also by way of further broader topics."""
        return _reachable(topic_id, self.narrower)

    def with_broader(self, topic_id: int) -> set[int]:
        """It and all that have it among their subtopics."""
        return set(_reachable(topic_id, lambda pk: self.topics[pk].broader_ids))

    def with_uri(self, uri: str) -> TopicNode | None:
        found = self._under(_uri, uri) if uri else []
        if not found and uri.startswith("urn:uuid:"):
            found = self._under(_urn, uri)
        return found[-1] if found else None

    def with_notation(self, notation: str) -> list[TopicNode]:
        """Retired ones too."""
        return self._under(_notation, notation)

    def named(self, name: str) -> list[TopicNode]:
        """The topics, retired ones too, that have this name in some language."""
        return _matching(self._under(_name_keys, loose_key(name)), _names, name)

    def is_ambiguous(self, name: str) -> bool:
        if name not in self._ambiguous:
            shared = len(self.index(_name_keys).get(loose_key(name), ())) > 1
            self._ambiguous[name] = shared and len(closest(self.named(name), name)) > 1
        return self._ambiguous[name]

    def child_named(self, parent_id: int | None, name: str) -> list[TopicNode]:
        return [topic for topic in self.named(name) if topic.parent_id == parent_id]

    def find(self, subject: Subject | str, language: str = "") -> int | None:
        """The live topic meant by a URI, a name, a path or a notation; None if there is no such topic."""
        if isinstance(subject, str):
            subject = Subject(subject)
        name = tidy(subject.name)
        if topic := self.with_uri(subject.uri) or self.with_uri(name):
            return self._choose([topic], name, language)
        for candidates in (
            self.with_notation(name) if subject.notation == subject.name else [],  # a class number
            self.named(name),
            self._at_path(name),
            self.with_notation(subject.notation or name),
            _matching(self._under(_alternative_keys, loose_key(name)), _alternatives, name),
            self._with_dewey_number(name),
        ):
            if candidates:
                return self._choose(candidates, name, language)
        return None

    def get(self, subject: Subject | str, language: str = "") -> int:
        topic_id = self.find(subject, language)
        if topic_id is None:
            name = subject if isinstance(subject, str) else subject.name
            raise LibraryError(_("There is no topic “%(name)s”. Add it to the topics first.") % {"name": name})
        return topic_id

    def _with_dewey_number(self, name: str) -> list[TopicNode]:
        """In another spelling, such as 336/.2, or 4.019 for 004.019."""
        number = decimal_numbers.read(name, decimal_numbers.Style.DEWEY)
        return self.with_notation(number.digits) if number and not number.rest else []

    def _at_path(self, path: str) -> list[TopicNode]:
        parent: int | None = None
        found: list[TopicNode] = []
        for name in split_path(path):
            if found:
                parent = next(filter(None, (self.live(topic.pk) for topic in found)), found[0].pk)
            if not (found := closest(self.child_named(parent, name), name)):
                break
        return found

    def _choose(self, candidates: list[TopicNode], name: str, language: str) -> int:
        candidates = closest(candidates, name)
        own = [topic for topic in candidates if same_name(topic.name_in(language), name)]
        live = self.live_ids(topic.pk for topic in own or candidates)
        if not live:
            raise LibraryError(_("The topic “%(name)s” was retired. Choose another.") % {"name": name})
        if len(live) > 1:
            paths = ", ".join(f"“{self.path(topic_id, language)}”" for topic_id in live[:5])
            message = _("“%(name)s” can mean several topics. Write one of: %(paths)s.")
            raise LibraryError(message % {"name": name, "paths": paths})
        return live[0]


def split_path(path: str) -> list[str]:
    return [name.strip() for name in f" {tidy(path)} ".split(PATH_SEPARATOR) if name.strip()]


def _as_node(topic: Topic | TopicNode) -> TopicNode:
    return topic if isinstance(topic, TopicNode) else TopicNode.of(topic)


def _reachable(start: int, neighbours: Callable[[int], Iterable[int]]) -> list[int]:
    """Each once, so a cycle ends."""
    found, seen = [start], {start}
    for pk in found:
        new = [other for other in dict.fromkeys(neighbours(pk)) if other not in seen]
        seen.update(new)
        found += new
    return found


def _matching(topics: list[TopicNode], names_of: Callable[[TopicNode], Iterable[str]], name: str) -> list[TopicNode]:
    return [topic for topic in topics if any(same_name(known, name) for known in names_of(topic))]


# The keys of the indexes. Nothing finds a topic whose import was undone.


def _names(topic: TopicNode) -> set[str]:
    return set() if topic.undone else {topic.name, *topic.names.values()}


def _alternatives(topic: TopicNode) -> Iterable[str]:
    return () if topic.undone else chain(*topic.alternative_names.values())


def _name_keys(topic: TopicNode) -> Iterable[str]:
    return map(loose_key, _names(topic))


def _alternative_keys(topic: TopicNode) -> Iterable[str]:
    return map(loose_key, _alternatives(topic))


def _uri(topic: TopicNode) -> list[str]:
    return [topic.uri] if topic.uri and not topic.undone else []


def _urn(topic: TopicNode) -> list[str]:
    return [] if topic.undone else [topic.uuid.urn]


def _notation(topic: TopicNode) -> list[str]:
    return [topic.notation] if topic.notation and not topic.undone else []


def _parent(topic: TopicNode) -> list[int | None]:
    return [] if topic.retired_at else [topic.parent_id]


def _further_broader(topic: TopicNode) -> Sequence[int]:
    return () if topic.retired_at else topic.also_under


def _barred(topic: TopicNode) -> list[bool]:
    return [True] if topic.barred and not topic.retired_at else []


def _merged_into(topic: TopicNode) -> list[int]:
    return [topic.merged_into_id] if topic.merged_into_id else []


def _is_live(topic: TopicNode) -> bool:
    return topic.retired_at is None


@cache
def _order_in(language: str) -> Order:
    return lambda topic: (topic.notation, name_key(topic.name_in(language)))


_cached: dict[int, tuple[list[Step], TopicTree]] = {}


def current_tree(scheme_id: int = MAIN) -> TopicTree:
    """A scheme's tree as this connection sees it now. It is the same object until a topic changes.

    Checking costs one small query, and catching up reads only the topics that changed.
    """
    version = tree_changes.latest_version(scheme_id)
    steps, tree = _cached.get(scheme_id) or ([], TopicTree([]))
    if steps and steps[-1].version == version:
        return tree
    steps, taken_back = tree_changes.still_true(steps, scheme_id)
    changed = (
        list(TopicNode.read(tree_changes.changed_since(steps[-1].version, scheme_id, taken_back))) if steps else []
    )
    # The log is pruned from its start, so while the last step is still in it, no later change was missed.
    if steps and tree_changes.still_true(steps[-1:], scheme_id)[0]:
        ids = frozenset(topic.pk for topic in changed)
        steps, tree = [*steps, Step(version, ids)], tree.updated(changed, gone=taken_back - ids)
    else:
        steps, tree = [Step(version)], TopicTree(TopicNode.read(Topic.objects.filter(scheme=scheme_id)))
    _cached[scheme_id] = (steps, tree)
    return tree
