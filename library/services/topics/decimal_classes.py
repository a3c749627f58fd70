"""Giving decimal class numbers their hierarchy. Only topics at the top are moved, so a chosen place is kept."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from django.db import transaction

from library.formats import decimal_numbers
from library.formats.decimal_numbers import Number, Style
from library.models import Action, Scheme, Topic, bulk
from library.models.topics import TopicChange
from library.services.base import audit, locks
from library.services.base.errors import LibraryError
from library.services.topics import topic_merging
from library.services.topics.decimal_style import style_of, written
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_editing import further_broader, update_topics
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree, current_tree, name_key
from library.services.topics.tree_indexes import KeysOf

_MERGES_AT_ONCE = 100  # by the duty, which others wait for
_arranged: dict[int, object] = {}


def arrange_what_is_due() -> None:
    """A duty. It also serves the topics that were there before their scheme was known to be decimal."""
    for scheme in all_schemes():
        state = current_tree(scheme.pk), scheme.marc_field, scheme.chosen_kind, scheme.shallowest_level
        if _arranged.get(scheme.pk) != state:
            arrange(scheme, _MERGES_AT_ONCE)
            _arranged[scheme.pk] = state


def arrange_all() -> None:
    for scheme in all_schemes():
        arrange(scheme)


def arrange(scheme: Scheme, most_merges: int | None = None) -> None:
    """Place the numbers, and merge the spellings of one number. Call it while holding no lock."""
    place(scheme)
    if plan := _plan_for(scheme):
        for topic, into in plan.spellings[:most_merges]:
            # Refused if somebody was quicker, or if the two have subtopics of one name.
            with suppress(LibraryError), transaction.atomic():
                topic_merging.merge(topic.pk, into.pk)
                if not (topic.alternative_names or into.alternative_names):  # a spelling is no synonym
                    Topic.objects.filter(pk=into.pk).update(alternative_names={})


def place(scheme: Scheme) -> None:
    if not ((plan := _plan_for(scheme)) and plan.changed):
        return
    with transaction.atomic():
        locks.take(locks.Lock.TOPIC_NAMES)
        if plan := _plan_for(scheme):
            plan.store()


def _plan_for(scheme: Scheme) -> "_Plan | None":
    tree = current_tree(scheme.pk)
    return _Plan(scheme, tree, style) if (style := style_of(scheme, tree)) else None


@cache
def _class_numbers(style: Style) -> KeysOf:
    def keys(topic: TopicNode) -> list[str]:
        number = None if topic.retired_at else _number(topic, style)
        return [number.digits] if number and number.is_class else []

    return keys


def _number(topic: TopicNode, style: Style) -> Number | None:
    number = decimal_numbers.read(written(topic), style)
    # Dewey has no number of one or two digits, but a spreadsheet leaves 4 of 004.
    lost_zeros = style == Style.DEWEY and topic.name.isdigit() and not (topic.notation or topic.uri)
    return Number(number.digits.zfill(3)) if number and lost_zeros else number


class _Plan:
    """Worked out in memory. A class that has yet to be made goes by its number, and a stored one by its id."""

    def __init__(self, scheme: Scheme, tree: TopicTree, style: Style) -> None:
        self._scheme, self._tree, self._style = scheme, tree, style
        self._by_number = tree.index(_class_numbers(style))
        self.spellings: list[tuple[TopicNode, TopicNode]] = []  # a topic, and the one that has the same number
        self.changed: dict[int, tuple[int | str | None, str]] = {}  # its parent, and its number if that is its name
        self._new: dict[str, tuple[int | str | None, int | None]] = {}  # its parent, and the import that it is for
        for topic in tree.children(None):
            if number := _number(topic, style):
                self._place(topic, number)

    def _is_only_number(self, topic: TopicNode) -> bool:
        number = None if topic.uri else decimal_numbers.read(topic.name, self._style)
        return bool(number and not number.rest and topic.notation in ("", topic.name, number.digits))

    def _holder(self, digits: str) -> TopicNode | None:
        """Of several with one number: a vocabulary's or a captioned one, else one in its place, else the oldest."""
        topics = (self._tree.topics[pk] for pk in self._by_number.get(digits, ()))
        return min(
            topics,
            key=lambda one: (self._is_only_number(one), not one.parent_id, one.name != digits, one.pk),
            default=None,
        )

    def _class(self, digits: str) -> TopicNode | None:
        """Printed summaries write the division 53 as "530 Physics", and its main class as "500 Science"."""
        if (found := self._holder(digits)) or self._style != Style.DEWEY:
            return found
        found = self._holder(digits.ljust(3, "0"))
        return found if found and not self._is_only_number(found) else None

    def _place(self, topic: TopicNode, number: Number) -> None:
        only_number, holder = self._is_only_number(topic), self._holder(number.digits)
        if only_number and holder and holder is not topic:
            self.spellings.append((topic, holder))
            return
        # A vocabulary's list is taken to be whole, until filing at broader classes is asked for.
        may_add = not topic.uri or bool(self._scheme.shallowest_level)
        parent: int | str | None = None
        for digits in decimal_numbers.broader(number, self._style):
            if found := self._class(digits):
                if topic.pk not in self._tree.lineage_ids(found.pk):
                    parent = found.pk
            elif may_add and not self._has_child(parent, digits):
                self._new.setdefault(digits, (parent, topic.imported_id))
                parent = digits
        name = number.digits if only_number else ""
        if self._has_child(parent, name or topic.name, topic):
            return
        # A short number that has a notation counts as a broad class, which would change what the scheme is taken for.
        renamed = name and (name != topic.name or not (topic.notation or number.is_short))
        if parent or renamed:
            self.changed[topic.pk] = parent, name if renamed else ""

    def _has_child(self, parent: int | str | None, name: str, other_than: TopicNode | None = None) -> bool:
        """Of that name, and in the way. Another spelling that is about to be renamed or merged is not."""
        named = () if isinstance(parent, str) else self._tree.child_named(parent, name)
        return any(
            not one.retired_at and one is not other_than and not (one.parent_id is None and self._is_only_number(one))
            for one in named
        )

    def store(self) -> None:
        scheme_id, ids = self._scheme.pk, dict(zip(self._new, bulk.reserve_ids(Topic, len(self._new)), strict=True))

        def id_of(parent: int | str | None) -> int | None:
            return ids[parent] if isinstance(parent, str) else parent

        def changed() -> Iterator[Topic]:
            for topic in Topic.objects.filter(pk__in_array=list(self.changed)):
                parent, name = self.changed[topic.pk]
                topic.parent_id = id_of(parent)
                topic.also_under = further_broader(topic, topic.also_under)
                if name:
                    topic.names = {code: name if own == topic.name else own for code, own in topic.names.items()}
                    topic.name, topic.key, topic.notation = name, name_key(name), name
                yield topic

        topics = list(changed())
        new = [
            Topic(
                id=ids[name],
                scheme_id=scheme_id,
                parent_id=id_of(parent),
                name=name,
                key=name,
                notation=name,
                imported_id=imported,
            )
            for name, (parent, imported) in self._new.items()
        ]
        # The class 4 may have to be made while the 4 that was 004 still has that name.
        waiting = [
            Topic(id=pk, key=f"\t{pk}") for pk in (*self.changed, *(topic.pk for topic, _into in self.spellings))
        ]
        bulk.update([topic for topic in waiting if self._tree.topics[topic.pk].name in self._new], ["key"])
        bulk.insert(new)
        TopicChange.record(scheme_id, ids.values())
        update_topics(topics, ["parent_id", "also_under", "name", "key", "names", "notation"], scheme_id)
        subject = "" if self._scheme.is_main else self._scheme.name
        audit.record(Action.VOCABULARY, subject, created=len(new), changed=len(topics))
