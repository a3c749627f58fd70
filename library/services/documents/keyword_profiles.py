"""Topics' keyword profiles, worked out when they are looked at, so that changing a document costs nothing here.

Every look checks which documents a topic has now. A profile is remembered only while they are the same, so it never
shows the keywords of one that went to the bin.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import F, Q, QuerySet

from library.models import Filing, Keywords, Status, Topic
from library.services.documents import document_counts
from library.services.documents.visibility import STAFF, Visibility
from library.services.topics.topic_tree import current_tree

if TYPE_CHECKING:
    import networkx

    from classifier.keywords.profiles import Use, Worded

# A profile is made from a topic's newest documents, and a very common keyword is counted in a sample, up to so many.
MOST_DOCUMENTS = 50_000
# Weights also depend on the other topics. They are remembered for a second for each so many documents.
DOCUMENTS_A_SECOND = 3000
# How many of a keyword's documents are read at first, and then if it may still be among the best. Then all are.
_STAGES = (20, 2000)
# Readers see profiles, and a document that is confirmed in a further scheme need not be archived yet.
_PROFILED: dict[str, Any] = {"filing": Filing.CONFIRMED, "status": Status.ARCHIVED}

_MEMBERS = """
    SELECT asked, language, (array_agg(id ORDER BY id DESC))[:{most}], sum(hash_array_extended(keys || texts, id))
    FROM (
        SELECT DISTINCT asked, language, id FROM ({documents}) document (id, language, topics), unnest(topics) topic
        JOIN unnest(%s::bigint[], %s::bigint[]) under (asked, topic) USING (topic)
    ) member JOIN library_keywords ON document_id = id GROUP BY asked, language ORDER BY language
"""
# `OFFSET 0` keeps the order of the steps: from a key to its documents' ids, and only then to each document.
_USES = """
    SELECT key, count(DISTINCT id), array_agg(topic) FROM unnest(%s::text[]) key, LATERAL (
        SELECT id, topics FROM (
            SELECT document_id FROM library_keywords WHERE keys @> ARRAY[key] AND mod(document_id, %s) = 0 OFFSET 0
        ) held, LATERAL (
            SELECT id, topics FROM ({documents}) document (id, language, topics) WHERE id = held.document_id OFFSET 0
        ) document LIMIT %s
    ) used, unnest(topics) topic GROUP BY key
"""


@dataclass(frozen=True)
class TopicProfile:
    """What is typical of the confirmed documents of a topic and its subtopics, in one language."""

    topic_id: int
    language: str
    documents: int
    keywords: list[dict[str, Any]]  # [{keyword, key, count, weight, exclusive}, ...], most typical first
    links: list[dict[str, Any]]  # [{source, target, count, weight}, ...] between keywords, strongest first

    def graph(self) -> "networkx.Graph":
        """Which keywords go together. Nodes and edges carry the fields above."""
        import networkx

        return networkx.node_link_graph(
            {"nodes": self.keywords, "edges": self.links}, multigraph=False, name="key", edges="edges"
        )


def profile_of(topic: Topic, language: str, visible: Visibility = STAFF) -> TopicProfile | None:
    return next(iter(_profiles(topic.scheme_id, [topic.pk], visible, language)), None) if language else None


def profiles_of(topics: Sequence[Topic], visible: Visibility = STAFF) -> dict[int, list[TopicProfile]]:
    """By topic, one for each language. Many topics at once cost little more than the largest of them."""
    found: dict[int, list[TopicProfile]] = {topic.pk: [] for topic in topics}
    for scheme_id in {topic.scheme_id for topic in topics}:
        for profile in _profiles(scheme_id, [topic.pk for topic in topics if topic.scheme_id == scheme_id], visible):
            found[profile.topic_id].append(profile)
    return found


def _profiles(scheme_id: int, topic_ids: list[int], visible: Visibility, language: str = "") -> list[TopicProfile]:
    from classifier.keywords.profiles import make_profiles  # numpy, which most commands do without

    if not visible.levels:
        return []
    tree = current_tree(scheme_id)
    under = {topic: tree.with_subtopics(topic) if topic in tree.topics else [topic] for topic in topic_ids}
    asked, below = [topic for topic, own in under.items() for _ in own], list(chain.from_iterable(under.values()))
    broader = {topic: set(own) for topic, own in under.items() if len(own) > 1}
    holding = _confirmed(scheme_id, language, visible).filter(Q(its_topics__overlap=list(set(below))))
    documents, parameters = holding.query.sql_with_params()
    members = _rows(_MEMBERS.format(most=MOST_DOCUMENTS, documents=documents), [*parameters, asked, below])
    names = {(topic, code): f"profile:{visible.name}:{topic}:{code}:{digest}" for topic, code, _ids, digest in members}
    known = cache.get_many(names.values())
    missing: dict[str, dict[int, list[int]]] = defaultdict(dict)
    for topic, code, ids, _digest in members:
        if names[topic, code] not in known:
            missing[code][topic] = ids[::-1]
    for code, topics in missing.items():
        confirmed = document_counts.count(scheme_id, language=code, **_PROFILED | visible.values)
        elsewhere = _OtherTopics(scheme_id, code, confirmed // MOST_DOCUMENTS + 1, visible).uses
        made = {
            names[topic, code]: TopicProfile(topic, code, **asdict(profile))
            for topic, profile in make_profiles(_keywords(topics), elsewhere, broader).items()
        }
        cache.set_many(made, timeout=confirmed // DOCUMENTS_A_SECOND)
        known |= made
    return [known[name] for name in names.values() if name in known]


def _confirmed(scheme_id: int, language: str, visible: Visibility) -> QuerySet[Any]:
    documents = visible.with_text().confirmed(scheme_id).filter(status=Status.ARCHIVED)
    documents = documents.filter(language=language) if language else documents.exclude(language="")
    return documents.values_list("id", "language", F("its_topics"))


def _keywords(topics: dict[int, list[int]]) -> dict[int, list["Worded"]]:
    from classifier.keywords.profiles import Worded

    rows = Keywords.objects.filter(pk__in_array=set().union(*topics.values())).values_list("pk", "keys", "texts")
    worded = {key: Worded(keys, texts) for key, keys, texts in rows}
    return {topic: own for topic, ids in topics.items() if (own := [worded[key] for key in ids if key in worded])}


class _OtherTopics:
    """How a scheme's topics use keywords. For a very common one, only every `step`th document is read."""

    def __init__(self, scheme_id: int, language: str, step: int, visible: Visibility) -> None:
        values = _PROFILED | visible.values
        self._count = partial(document_counts.by_topic, scheme_id, own=True, language=language, **values)
        self._sizes: Counter[int] = Counter()
        self._documents, self._parameters = _confirmed(scheme_id, language, visible).query.sql_with_params()
        self._stages: list[tuple[int, int | None]] = [*((1, most) for most in _STAGES), (step, None)]
        self._asked: Counter[str] = Counter()

    def uses(self, keys: list[str]) -> dict[str, "Use"]:
        from classifier.keywords.profiles import Use

        found = dict.fromkeys(keys, Use({}))
        for stage in {self._asked[key] for key in keys}:
            step, most = self._stages[stage]
            own = [key for key in keys if self._asked[key] == stage]
            rows = _rows(_USES.format(documents=self._documents), [own, step, *self._parameters, most])
            if unknown := {topic for _key, _documents, topics in rows for topic in topics} - self._sizes.keys():
                self._sizes.update(self._count(only=unknown))
            for key, documents, topics in rows:
                counts = Counter(topic for topic in topics if topic in self._sizes)
                shares = {topic: count * step / self._sizes[topic] for topic, count in counts.items()}
                found[key] = Use(shares, complete=documents != most)
        self._asked.update(keys)
        return found


def _rows(statement: str, parameters: list[Any]) -> list[Any]:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL jit = off")  # compiling a query would take longer than running it
        cursor.execute(statement, parameters)
        return cursor.fetchall()
