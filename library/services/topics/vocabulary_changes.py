"""What an edition of a vocabulary changes in the tree of topics. It is all worked out in memory."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from copy import copy
from dataclasses import asdict, dataclass, field
from typing import Any

from django.db.models import F, Func
from django.utils import timezone
from django.utils.translation import gettext as _

from library.formats.limits import limits
from library.formats.vocabularies import Concept, Problem, Vocabulary
from library.models import Document, Topic, bulk
from library.services.base.errors import LibraryError
from library.services.topics import topic_details, vocabulary_names
from library.services.topics.decimal_style import is_bare
from library.services.topics.topic_details import Statement, family, statements
from library.services.topics.topic_editing import further_broader
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree, closest, name_key

FIELDS = (
    "uri",
    "notation",
    "name",
    "names",
    "alternative_names",
    "notes",
    "links",
    "parent_id",
    "also_under",
    "retired_at",
    "merged_into_id",
)
_EXAMPLES = 5


@dataclass
class Summary:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    deprecated: int = 0  # concepts that are not, or no longer, offered as topics
    errors: list[Problem] = field(default_factory=list)
    # What was taken otherwise than the file says, and why.
    notes: list[str] = field(default_factory=list)
    scheme: str = ""  # its slug
    # What loading did to the scheme itself.
    scheme_notes: list[str] = field(default_factory=list)

    @property
    def failed(self) -> int:
        return len(self.errors)

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "failed": self.failed}

    def __str__(self) -> str:
        counts = _("%(created)d created, %(updated)d updated, %(unchanged)d unchanged, %(deprecated)d deprecated.")
        return counts % vars(self)


class Edition:
    def __init__(self, vocabulary: Vocabulary, scheme_id: int, language: str) -> None:
        self.summary = Summary(errors=list(vocabulary.errors))
        self._vocabulary, self._scheme_id, self._language = vocabulary, scheme_id, language
        self._stored = {topic.pk: topic for topic in Topic.objects.filter(scheme=scheme_id).order_by("id")}
        self._before = TopicTree(self._stored.values())
        self._merged: dict[int | None, list[int]] = defaultdict(list)  # by the topic that they were merged into
        for topic in self._stored.values():
            if topic.merged_into_id:
                self._merged[self._before.live(topic.pk)].append(topic.pk)
        self._concepts: dict[str, Concept] = {}
        # The tree as it will be. The topics that the edition names are copies, also found by its URIs.
        self._topics = dict(self._stored)
        self._named: dict[str, Topic] = {}
        self._notes: dict[str, list[str]] = {}
        self._max_depth = limits().max_nesting

    def work_out(self) -> tuple[list[Topic], list[Topic]]:
        """The topics to create, and those to change."""
        self._match()
        self._take_details()
        self._place()
        self._retire()
        deprecated = {topic.pk for uri, topic in self._named.items() if self._concepts[uri].deprecated}
        for topic in vocabulary_names.tell_apart(self._topics.values(), self._named.values(), deprecated):
            self._note(_("Qualified, because another topic in the same place has the same name"), topic.name)

        created, changed = [], []
        for topic in self._named.values():
            earlier = self._stored.get(topic.pk)
            topic.key = name_key(topic.name)
            if earlier is None:
                created.append(topic)
            else:
                vocabulary_names.keep_former_names(topic, earlier)
                if any(getattr(topic, name) != getattr(earlier, name) for name in FIELDS):
                    changed.append(topic)
        self._count(created, changed)
        return created, changed

    def _match(self) -> None:
        for concept in self._vocabulary.concepts:
            if self._concepts.setdefault(concept.uri, concept) != concept:
                self._fail(concept, _("An earlier line has the same URI. Give each concept one line."))
        known = {uri: found for uri in self._concepts if (found := self._before.with_uri(uri))}
        adopted = self._adoptions(known)
        count = len(self._concepts) - len(known) - len(adopted)
        ids = iter(bulk.reserve_ids(Topic, count))
        for uri, concept in self._concepts.items():
            earlier = known.get(uri) or adopted.get(uri)
            if earlier is None and concept.deprecated and not (concept.replaced_by and concept.names):
                self.summary.deprecated += 1
                continue
            topic = copy(self._stored[earlier.pk]) if earlier else Topic(id=next(ids), scheme_id=self._scheme_id)
            if uri not in known:
                topic.uri = uri
            try:
                vocabulary_names.take_names(topic, concept, self._language)
            except LibraryError as refusal:
                self._fail(concept, str(refusal))
            else:
                self._topics[topic.pk] = self._named[uri] = topic

    def _adoptions(self, known: dict[str, TopicNode]) -> dict[str, TopicNode]:
        """Topics that records made before their vocabulary came: no URI, and a name that is one concept's."""
        taken = {topic.pk for topic in known.values()}
        free = {pk for pk, topic in self._before.topics.items() if not (topic.uri or topic.retired_at)} - taken
        if not free:
            return {}
        claims: dict[str, TopicNode] = {}
        for uri, concept in self._concepts.items():
            if uri in known or concept.deprecated:
                continue
            names = [uri, *concept.names.values(), concept.notation]
            found = [topic for name in names for topic in closest(self._before.named(name), name) if topic.pk in free]
            # One in the same place goes first. Records put theirs at the top, whatever the vocabulary says.
            fitting = [topic for topic in found if self._under_broader(topic, concept)]
            fitting += [topic for topic in found if topic.parent_id is None]
            fitting += [topic for topic in found if is_bare(topic) and topic.notation == concept.notation]
            if self._vocabulary.flat and len(set(found)) == 1:
                fitting += found
            if fitting:
                claims[uri] = fitting[0]
        claimants = Counter(claims.values())
        placed = {
            uri: topic
            for uri, topic in claims.items()
            if claimants[topic] == 1 or self._under_broader(topic, self._concepts[uri])
        }
        claimants = Counter(placed.values())
        return {uri: topic for uri, topic in placed.items() if claimants[topic] == 1}

    def _under_broader(self, topic: TopicNode, concept: Concept) -> bool:
        if topic.parent_id is None:
            return not concept.broader
        parent = self._before.topics[topic.parent_id]
        broader = [self._concepts[uri] for uri in concept.broader if uri in self._concepts]
        return any(parent in self._before.named(name) for other in broader for name in other.names.values())

    def _take_details(self) -> None:
        """A file replaces only what it speaks of, so one of translations, or without mappings, takes nothing away."""
        given = {uri: statements(self._concepts[uri], self._language) for uri in self._named}
        replaced = {family(statement) for said in given.values() for statement in said}

        def take(uri: str, inherited: Container[Statement] = (), handed_over: Sequence[Statement] = ()) -> None:
            topic = self._named[uri]
            adds = not self._concepts[uri].names  # it is only mentioned, as in a file of mappings
            kept = [said for said in statements(topic) if adds or family(said) not in replaced or said in inherited]
            topic_details.store(topic, [*kept, *given[uri], *handed_over])

        # A topic keeps what it gained by a merge, and gains what the file now says of the merged one.
        handed_over: dict[int | None, list[Statement]] = defaultdict(list)
        for uri, topic in self._named.items():
            if topic.retired_at:
                take(uri)
                handed_over[self._before.live(topic.pk)] += [] if self._concepts[uri].deprecated else given[uri]
        for uri, topic in self._named.items():
            if not topic.retired_at:
                inherited = {said for pk in self._merged.get(topic.pk, ()) for said in statements(self._topics[pk])}
                take(uri, inherited, handed_over.get(topic.pk, ()))

    def _place(self) -> None:
        wishes: dict[Topic, list[int]] = {}
        for uri, topic in self._named.items():
            concept = self._concepts[uri]
            if topic.retired_at is not None or not (concept.broader or self._states_no_broader(topic, concept)):
                continue
            outside = [uri for uri in concept.broader if uri not in self._concepts and not self._before.with_uri(uri)]
            topic.links = topic_details.joined({**topic.links, "broader": sorted(outside)}, {})
            parents = list(dict.fromkeys(filter(None, map(self._current, concept.broader))))
            merged = self._merged.get(topic.pk, ())
            inherited = self._before.live_ids(above for pk in merged for above in self._stored[pk].also_under)
            topic.also_under = parents + [pk for pk in topic.also_under if pk in inherited]
            if parents or self._moves_to_top(topic, concept):
                wishes[topic] = sorted(parents, key=lambda parent: parent != topic.parent_id)
                topic.parent_id = None
        for topic, parents in wishes.items():
            topic.parent_id = next((parent for parent in parents if topic.pk not in self._line(parent)), None)
            if parents and topic.parent_id is None:
                self._note(_("Placed at the top, because its broader concepts lead back to it"), topic.name)
        for topic in self._named.values():
            topic.also_under = further_broader(topic, topic.also_under)
        for pk in self._topics:
            self._line(pk)

    def _states_no_broader(self, topic: Topic, concept: Concept) -> bool:
        """A list, or a file of translations, says nothing of places."""
        return not (self._vocabulary.flat or concept.broader) and topic.name in concept.names.values()

    def _moves_to_top(self, topic: Topic, concept: Concept) -> bool:
        """A vocabulary does not undo a topic's being put under one of the library's own."""
        if concept.broader or topic.parent_id is None:
            return False
        parent = self._topics[topic.parent_id]
        return bool(parent.uri) or parent.public_uri in self._named or is_bare(self._before.topics[parent.pk])

    def _current(self, uri: str) -> int | None:
        """The live topic that stands for a URI, in this edition or in the library."""
        seen = set()
        while (concept := self._concepts.get(uri)) and concept.deprecated:
            if uri in seen:
                return None
            seen.add(uri)
            uri = concept.replaced_by
        topic = self._named.get(uri) or self._before.with_uri(uri)
        if topic is None:
            return None
        return self._before.live(topic.pk) if topic.pk in self._before.topics else topic.pk

    def _line(self, pk: int) -> list[int]:
        """A topic and all above it."""
        line = [pk]
        while (parent := self._topics[line[-1]].parent_id) is not None:
            line.append(parent)
            if len(line) > self._max_depth:
                raise limits().exceeded("max_nesting", _("The tree of topics"))
        return line

    def _retire(self) -> None:
        leaving = [uri for uri, topic in self._named.items() if self._concepts[uri].deprecated and not topic.retired_at]
        if not leaving:
            return
        placed = Document.objects.in_scheme(self._scheme_id)
        in_use = set(placed.values_list(Func(F("its_topics"), function="unnest"), flat=True).distinct())
        live = [topic for topic in self._topics.values() if topic.retired_at is None]
        children = Counter(pk for topic in live for pk in (topic.parent_id, *topic.also_under))
        for uri in sorted(leaving, key=lambda uri: -len(self._line(self._named[uri].pk))):
            topic = self._named[uri]
            if topic.pk in in_use or children[topic.pk]:
                self._note(_("Deprecated but still in use, so kept until you merge or retire it"), topic.name)
            else:
                topic.retired_at, topic.merged_into_id = timezone.now(), self._current(uri)
                children.subtract([topic.parent_id, *topic.also_under])

    def _count(self, created: list[Topic], changed: list[Topic]) -> None:
        def live(topics: Iterable[Topic]) -> int:
            return sum(topic.retired_at is None for topic in topics)

        summary = self.summary
        summary.created, summary.updated = live(created), live(changed)
        summary.unchanged = live(self._named.values()) - summary.created - summary.updated
        summary.deprecated += len(self._named) - live(self._named.values())
        for note, names in self._notes.items():
            examples = ", ".join(f"“{name}”" for name in names[:_EXAMPLES])
            summary.notes.append(f"{note} ({len(names):,}): {examples}{', …' if names[_EXAMPLES:] else '.'}")

    def _note(self, note: str, name: str) -> None:
        self._notes.setdefault(note, []).append(name)

    def _fail(self, concept: Concept, cause: str) -> None:
        self.summary.errors.append(Problem(concept.row or concept.uri[:200], cause))
