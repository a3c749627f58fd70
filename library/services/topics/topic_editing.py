"""Making topics, and changing their names and places."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from django.db import transaction
from django.utils.translation import gettext as _

from library.formats.decimal_numbers import Style
from library.formats.limits import limits
from library.formats.record import PATH_SEPARATOR, Subject
from library.models import MAIN, Action, Import, Scheme, Topic, TrainedModel, bulk
from library.models.topics import NAME_LENGTH, TopicChange, new_stamp
from library.services.base import audit, deciding_again, locks
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.topics import decimal_style, topic_details
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree, current_tree, name_key, split_path, tidy

# Of a value in one of PostgreSQL's unique indexes, with a margin.
_INDEXED_BYTES = 2600


@transaction.atomic
def save_topic(topic: Topic) -> Topic:
    """Add or change a topic, unless that would make a name ambiguous or a topic its own ancestor."""
    locks.take(locks.Lock.TOPIC_NAMES)
    tree = current_tree(topic.scheme_id)
    if topic.pk in tree.topics and tree.live(topic.pk) != topic.pk:
        raise LibraryError(_("This topic was retired or merged in the meantime."))
    check_topic(topic, tree)
    earlier = Topic.objects.filter(pk=topic.pk or 0).first()
    topic.imported = None
    topic.also_under = further_broader(topic, topic.also_under)
    topic.save()
    if earlier and earlier.uri not in ("", topic.uri):
        topic_details.follow_new_uri(topic, earlier.uri)
    if changes := audit.differences(_described(earlier or Topic(), tree), _described(topic, tree)):
        audit.record(Action.TOPIC, topic.name, **changes)
    if earlier and earlier.barred != topic.barred:
        active = TrainedModel.objects.filter(scheme=topic.scheme_id, active=True)
        for language in active.values_list("language", flat=True):
            deciding_again.in_review(language, topic.scheme_id)
    return topic


@transaction.atomic
def set_barred(topic: Topic, barred: bool) -> Topic:
    """Keep a topic out of all suggestions, or let it in again. The documents that have it keep it."""
    locks.take(locks.Lock.TOPIC_NAMES)
    topic.refresh_from_db()
    topic.barred = barred
    return save_topic(topic)


def update_topics(topics: Sequence[Topic], fields: Sequence[str], scheme_id: int) -> None:
    """Write some fields of many topics, unchecked, under the lock on names."""
    for topic in topics:
        topic.stamp = new_stamp()
    bulk.update(topics, [*fields, "stamp"])
    TopicChange.record(scheme_id, (topic.pk for topic in topics))


def further_broader(topic: Topic, broader: Iterable[int | None]) -> list[int]:
    """For `also_under`: each once, and neither the topic itself nor its parent. Sorted, so that equal means equal."""
    return sorted({pk for pk in broader if pk} - {topic.pk, topic.parent_id})


def check_unchanged(topic: Topic, revision: int | None) -> None:
    """With the `revision` that was seen, under the lock on names."""
    if revision not in (None, topic.revision):
        raise ChangedMeanwhile(_("Somebody else changed this topic in the meantime. Look at it again."))


def _described(topic: Topic, tree: TopicTree) -> dict[str, object]:
    fields = ("name", "names", "alternative_names", "seed_words", "uri", "notation")
    broader = tree.path(topic.parent_id) if topic.parent_id else None
    return {name: getattr(topic, name) or None for name in fields} | {"broader": broader, "barred": topic.barred}


def check_topic(topic: Topic, tree: TopicTree) -> None:
    """Tidy a topic's names, and refuse it if it does not fit into the tree."""
    topic.names = {language: tidy(name) for language, name in topic.names.items() if tidy(name)}
    earlier = tree.topics.get(topic.pk)
    if earlier:
        _follow_rename(topic, earlier)
    topic.name = tidy(topic.name) or next(iter(topic.names.values()), "")
    topic.key = name_key(topic.name)
    if not topic.name:
        raise LibraryError(_("A topic needs a name."))
    _check_place(topic, tree)
    check_lengths(topic)
    # A vocabulary may have given siblings one word in different languages, which must not block other changes.
    settled = earlier and (earlier.parent_id, name_key(earlier.name)) == (topic.parent_id, topic.key)
    known = {earlier.name, *earlier.names.values()} if earlier and settled else set()
    for name in {topic.name, *topic.names.values()} - known:
        siblings = tree.child_named(topic.parent_id, name)
        if any(other.pk != topic.pk and other.retired_at is None for other in siblings):
            raise LibraryError(_("There is already a topic “%(name)s” in that place.") % {"name": name})
    if topic.uri and (other := tree.with_uri(topic.uri)) and other.pk != topic.pk:
        raise LibraryError(_("The topic “%(name)s” already has that URI.") % {"name": other.name})


def check_lengths(topic: Topic) -> None:
    if max(map(len, [topic.name, *topic.names.values()])) > NAME_LENGTH or _is_unindexable(topic.key):
        raise LibraryError(_("A topic's name can have up to %(count)d letters.") % {"count": NAME_LENGTH})
    if len(topic.uri) > 1000 or len(topic.notation) > 200 or _is_unindexable(topic.uri):
        raise LibraryError(_("The URI or notation of “%(name)s” is too long.") % {"name": topic.name})


def _is_unindexable(value: str) -> bool:
    return len(value.encode()) > _INDEXED_BYTES


def _follow_rename(topic: Topic, earlier: TopicNode) -> None:
    """The first name is also some language's name. Whichever of the two is rewritten, the other follows."""
    languages = [code for code, name in earlier.names.items() if name == earlier.name and code in topic.names]
    if (name := tidy(topic.name)) not in ("", earlier.name):
        topic.names |= {code: name for code in languages if topic.names[code] == earlier.name}
    elif languages and earlier.name not in topic.names.values():
        topic.name = topic.names[languages[0]]


def _check_place(topic: Topic, tree: TopicTree) -> None:
    if topic.parent_id is None:
        return
    if topic.parent_id not in tree.topics and Topic.objects.filter(pk=topic.parent_id).exists():
        raise LibraryError(_("The broader topic is in another scheme. Choose one of this scheme."))
    if tree.live(topic.parent_id) != topic.parent_id:
        raise LibraryError(_("The broader topic was retired or merged. Choose another."))
    line = tree.lineage(topic.parent_id)
    if topic.pk in {ancestor.pk for ancestor in line}:
        raise LibraryError(_("A topic cannot be placed under itself or one of its subtopics."))
    limits().check("max_nesting", len(line) + 1, _("The tree of topics"))


class TopicFinder:
    """Finds the topics that one batch of records names, and makes the unknown ones. Use it in a transaction."""

    def __init__(self, imported: Import | None = None, scheme_id: int = MAIN) -> None:
        self.tree, self._imported, self._scheme_id = current_tree(scheme_id), imported, scheme_id
        self._own_tree = False
        self._found: dict[tuple[Subject, str], int] = {}

    def find_or_create(self, subjects: Iterable[Subject], language: str) -> list[int]:
        subjects = list(subjects)
        known = self.check(subjects, language)
        ids = [found or self._create(subject, language) for subject, found in zip(subjects, known, strict=True)]
        return list(dict.fromkeys(ids))

    def check(self, subjects: Sequence[Subject], language: str) -> list[int | None]:
        """Find them, and refuse any that could not be made, so that a refused record leaves no topic behind."""
        known = self.find(subjects, language)
        for subject, found in zip(subjects, known, strict=True):
            if not found:
                path = split_path(subject.name)
                limits().check("max_nesting", len(path), _("The tree of topics"))
                check_lengths(Topic(name=max(path, key=len, default=""), uri=subject.uri, notation=subject.notation))
        return known

    def find(self, subjects: Iterable[Subject], language: str) -> list[int | None]:
        return [self._find(subject, language) for subject in subjects]

    @cached_property
    def _style(self) -> Style | None:
        return decimal_style.style_of(Scheme.objects.get(pk=self._scheme_id), self.tree)

    def _respelled(self, subject: Subject) -> Subject:
        style = self._style if subject.name[:1].isdigit() else None
        return decimal_style.respelled(subject, self.tree, style) if style else subject

    def _find(self, subject: Subject, language: str) -> int | None:
        found = self._found.get((subject, language)) or self.tree.find(self._respelled(subject), language)
        for other_language, path in subject.translations:
            found = found or self.tree.find(path, other_language)
        if found:
            self._found[subject, language] = found
        return found

    def _create(self, subject: Subject, language: str) -> int:
        if not self._own_tree:
            locks.take(locks.Lock.TOPIC_NAMES)
            self.tree, self._own_tree = current_tree(self._scheme_id).copy(), True
        if found := self._find(subject, language):
            return found
        subject = self._respelled(subject)
        *ancestors, name = own = split_path(subject.name) or [subject.notation or subject.uri]
        translated = {code: names for code, path in subject.translations if len(names := split_path(path)) == len(own)}
        levels = [{code: names[depth] for code, names in translated.items()} for depth in range(len(own))]
        parent = None
        for depth, ancestor in enumerate(ancestors):
            found = self.tree.find("> " + PATH_SEPARATOR.join(ancestors[: depth + 1]), language)
            parent = found or self._add(Topic(parent_id=parent, name=ancestor), language, levels[depth])
        topic = Topic(parent_id=parent, name=name, uri=subject.uri, notation=subject.notation)
        return self._add(topic, language, levels[-1])

    def _add(self, topic: Topic, language: str, translations: dict[str, str]) -> int:
        free = {code: name for code, name in translations.items() if not self.tree.child_named(topic.parent_id, name)}
        topic.names = {code: name for code, name in {**free, language: topic.name}.items() if code}
        topic.name = free.get("", topic.name)
        topic.imported, topic.scheme_id = self._imported, self._scheme_id
        check_topic(topic, self.tree)
        topic.save()
        self.tree.add(topic)
        return topic.pk
