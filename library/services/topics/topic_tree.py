"""The tree of topics in memory: finding a topic by any of its names, and naming it in a language."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _

from classifier.languages import analyser_for, normal_form
from library.formats.record import PATH_SEPARATOR, Subject
from library.models import MAIN, Topic, prepared
from library.services.base.errors import LibraryError

_EVERY_I = "İIıiîÎ"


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


def closest(topics: list[Topic], name: str) -> list[Topic]:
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
    """A snapshot, shared between threads: never change the topics in one that `current_tree` gave."""

    def __init__(self, topics: Iterable[Topic]) -> None:
        self.topics: dict[int, Topic] = {}
        self._children: dict[int | None, list[Topic]] = defaultdict(list)
        self._by_uri: dict[str, Topic] = {}
        # The lists in these three are shared with copies of the tree, so they are replaced, never changed.
        self._by_notation: dict[str, list[Topic]] = {}
        self._by_name: dict[str, list[tuple[str, Topic]]] = {}
        self._by_alternative: dict[str, list[tuple[str, Topic]]] = {}
        for topic in topics:
            self.add(topic)

    def copy(self) -> "TopicTree":
        """A tree to add topics to. It takes a small part of the time that indexing the names again would."""
        tree = TopicTree([])
        vars(tree).update({name: index.copy() for name, index in vars(self).items()})
        tree._children.update({parent: list(children) for parent, children in self._children.items()})
        return tree

    def add(self, topic: Topic) -> None:
        self.topics[topic.pk] = topic
        if topic.undone:
            return
        if topic.retired_at is None:
            self._children[topic.parent_id].append(topic)
        self._by_uri[topic.uuid.urn] = topic
        if topic.uri:
            self._by_uri[topic.uri] = topic
        if topic.notation:
            self._by_notation[topic.notation] = [*self._by_notation.get(topic.notation, ()), topic]
        for name in {topic.name, *topic.names.values()}:
            _enter(self._by_name, name, topic)
        for names in topic.alternative_names.values():
            for name in names:
                _enter(self._by_alternative, name, topic)

    def live(self, topic_id: int) -> int | None:
        """The topic that an id stands for now: itself, the one it was merged into, or none if retired."""
        topic = self.topics.get(topic_id)
        while topic is not None and topic.merged_into_id is not None:
            topic = self.topics[topic.merged_into_id]
        return topic.pk if topic is not None and topic.retired_at is None else None

    def live_ids(self, topic_ids: Iterable[int]) -> list[int]:
        return list(dict.fromkeys(live for topic_id in topic_ids if (live := self.live(topic_id))))

    def name(self, topic_id: int, language: str = "") -> str:
        topic = self.topics.get(topic_id)
        return topic.name_in(language) if topic else f"#{topic_id}"

    def names(self, topic_ids: Iterable[int], language: str = "") -> list[str]:
        return [self.name(topic_id, language) for topic_id in topic_ids]

    def lineage(self, topic_id: int) -> list[Topic]:
        """From the top of the tree down to the topic."""
        line = [self.topics[topic_id]]
        while line[-1].parent_id is not None:
            line.append(self.topics[line[-1].parent_id])
        return line[::-1]

    def path(self, topic_id: int, language: str = "") -> str:
        """A name that `find` takes to this topic and no other, such as `Science > Physics`."""
        line = self.lineage(topic_id)
        path = PATH_SEPARATOR.join(topic.name_in(language) for topic in line)
        return f"> {path}" if len(line) == 1 and self.is_ambiguous(path) else path

    def above(self, topic_id: int, language: str) -> str:
        """Its broader topics, to show beside its name."""
        return PATH_SEPARATOR.join(topic.name_in(language) for topic in self.lineage(topic_id)[:-1])

    def live_topics(self) -> list[Topic]:
        return [topic for topic in self.topics.values() if topic.retired_at is None]

    def children(self, topic_id: int | None) -> list[Topic]:
        return self._children.get(topic_id, [])

    def walk(self, topic_id: int | None = None, language: str = "") -> Iterator[tuple[Topic, int]]:
        """The live topics below one, or all, each with its depth, in the order of a table of contents."""

        def below(parent: int | None, depth: int) -> list[tuple[Topic, int]]:
            children = sorted(self.children(parent), key=lambda t: (t.notation, name_key(t.name_in(language))))
            return [(child, depth) for child in reversed(children)]

        stack = below(topic_id, 0)
        while stack:
            topic, depth = stack.pop()
            yield topic, depth
            stack += below(topic.pk, depth + 1)

    def with_subtopics(self, topic_id: int) -> list[int]:
        return [topic_id, *(topic.pk for topic, _depth in self.walk(topic_id))]

    def with_uri(self, uri: str) -> Topic | None:
        return self._by_uri.get(uri)

    def named(self, name: str) -> list[Topic]:
        """The topics, retired ones too, that have this name in some language."""
        return _matching(self._by_name, name)

    def is_ambiguous(self, name: str) -> bool:
        return len(closest(self.named(name), name)) > 1

    def child_named(self, parent_id: int | None, name: str) -> list[Topic]:
        return [topic for topic in self.named(name) if topic.parent_id == parent_id]

    def find(self, subject: Subject | str, language: str = "") -> int | None:
        """The live topic meant by a URI, a name, a path or a notation; None if there is no such topic."""
        if isinstance(subject, str):
            subject = Subject(subject)
        name = tidy(subject.name)
        if topic := self._by_uri.get(subject.uri) or self._by_uri.get(name):
            return self._choose([topic], name, language)
        for candidates in (
            self.named(name),
            self._at_path(name),
            self._by_notation.get(subject.notation or name, []),
            _matching(self._by_alternative, name),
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

    def _at_path(self, path: str) -> list[Topic]:
        parent: int | None = None
        found: list[Topic] = []
        for name in split_path(path):
            if found:
                parent = next(filter(None, (self.live(topic.pk) for topic in found)), found[0].pk)
            if not (found := closest(self.child_named(parent, name), name)):
                break
        return found

    def _choose(self, candidates: list[Topic], name: str, language: str) -> int:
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


def _enter(index: dict[str, list[tuple[str, Topic]]], name: str, topic: Topic) -> None:
    key = loose_key(name)
    index[key] = [*index.get(key, ()), (name, topic)]


def _matching(index: dict[str, list[tuple[str, Topic]]], name: str) -> list[Topic]:
    entries = index.get(loose_key(name), [])
    return list({topic.pk: topic for known, topic in entries if same_name(known, name)}.values())


_cached: dict[int, tuple[int, TopicTree]] = {}


def current_tree(scheme_id: int = MAIN) -> TopicTree:
    """A scheme's tree as it is now, for one query while it has not changed."""
    stamps = int(
        prepared.rows("SELECT coalesce(sum(stamp), 0) FROM library_topic WHERE scheme_id = %s", scheme_id)[0][0]
    )
    known, tree = _cached.setdefault(scheme_id, (0, TopicTree([])))
    if known == stamps:
        return tree
    # A catalogue brings new headings in every batch. If they are all that changed, only they are read.
    added = list(Topic.objects.filter(scheme=scheme_id, pk__gt=max(tree.topics, default=0)).order_by("id"))
    if known + sum(topic.stamp for topic in added) == stamps:
        tree = tree.copy()
    else:
        known, tree, added = 0, TopicTree([]), list(Topic.objects.filter(scheme=scheme_id).order_by("id"))
    for topic in added:
        tree.add(topic)
    _cached[scheme_id] = (known + sum(topic.stamp for topic in added), tree)
    return tree
