"""Topics' keyword profiles, worked out when they are looked at, so that changing a document costs nothing here.

Every look checks which documents a topic has now. A profile is remembered only while they are the same, so it never
shows the keywords of one that went to the bin.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from django.core.cache import cache
from django.db import connection
from django.db.models import F, Q, QuerySet

from library.models import Document, Filing, Keywords, Topic
from library.models.id_lookup import literal
from library.services.documents import document_counts

if TYPE_CHECKING:
    import networkx

    from classifier.keywords.profiles import Use, Worded

# A profile is made from a topic's newest documents, and compared with an even sample of all, up to so many.
MOST_DOCUMENTS = 50_000
# Weights also depend on the other topics. They are remembered for a second for each so many documents.
DOCUMENTS_A_SECOND = 3000
_FEW_KEYS = 1500  # for more, reading every document's keywords is quicker than the index

_MEMBERS = """
    SELECT topic, language, (array_agg(id ORDER BY id DESC))[:{most}], sum(hash_array_extended(keys || texts, id))
    FROM ({documents}) document (id, language, topics), unnest(topics) topic, library_keywords
    WHERE document_id = id AND topic = ANY(%s) GROUP BY topic, language ORDER BY language
"""
_USES = """
    WITH counts AS MATERIALIZED (
        SELECT key, topic, count(*) FROM (
            SELECT key COLLATE "C", topics FROM ({documents}) document (id, language, topics), ({keywords}) own
            WHERE document_id = id AND mod(id, %s) = 0
        ) used, unnest(topics) topic GROUP BY key, topic
    )
    SELECT key, sum(share), max(share), (array_agg(topic ORDER BY share DESC, topic))[1] FROM (
        SELECT key, topic, least(count * %s / size::float, 1) AS share
        FROM counts JOIN unnest(%s::int[], %s::int[]) sizes (topic, size) USING (topic)
    ) shares GROUP BY key
"""


@dataclass(frozen=True)
class TopicProfile:
    """What is typical of a topic's confirmed documents in one language. See `classifier.keywords.profiles`."""

    topic_id: int
    language: str
    documents: int
    keywords: list[dict[str, Any]]  # [{keyword, key, count, weight, exclusive}, ...], most typical first
    links: list[dict[str, Any]]  # [{source, target, count, weight}, ...] between keys, strongest first

    def graph(self) -> "networkx.Graph":
        """Which keywords go together. The nodes are keys; nodes and edges carry the fields above."""
        import networkx

        return networkx.node_link_graph(
            {"nodes": self.keywords, "edges": self.links}, multigraph=False, name="key", edges="edges"
        )


def profile_of(topic: Topic, language: str) -> TopicProfile | None:
    return next(iter(_profiles(topic.scheme_id, [topic.pk], language)), None) if language else None


def profiles_of(topics: Sequence[Topic]) -> dict[int, list[TopicProfile]]:
    """By topic, one for each language. Many topics at once cost little more than the largest of them."""
    found: dict[int, list[TopicProfile]] = {topic.pk: [] for topic in topics}
    for scheme_id in {topic.scheme_id for topic in topics}:
        for profile in _profiles(scheme_id, [topic.pk for topic in topics if topic.scheme_id == scheme_id]):
            found[profile.topic_id].append(profile)
    return found


def _profiles(scheme_id: int, topic_ids: list[int], language: str = "") -> list[TopicProfile]:
    from classifier.keywords.profiles import make_profiles  # numpy, which most commands do without

    holding = _confirmed(scheme_id, language).filter(Q(its_topics__overlap=topic_ids))
    documents, parameters = holding.query.sql_with_params()
    members = _rows(_MEMBERS.format(most=MOST_DOCUMENTS, documents=documents), [*parameters, topic_ids])
    names = {(topic, code): f"profile:{topic}:{code}:{digest}" for topic, code, _ids, digest in members}
    known = cache.get_many(names.values())
    missing: dict[str, dict[int, list[int]]] = defaultdict(dict)
    for topic, code, ids, _digest in members:
        if names[topic, code] not in known:
            missing[code][topic] = ids[::-1]
    for code, topics in missing.items():
        confirmed = document_counts.count(scheme_id, filing=Filing.CONFIRMED, language=code)
        elsewhere = partial(_uses, scheme_id, code, list(topics), confirmed // MOST_DOCUMENTS + 1)
        made = {
            names[topic, code]: TopicProfile(topic, code, **asdict(profile))
            for topic, profile in make_profiles(_keywords(topics), elsewhere).items()
        }
        cache.set_many(made, timeout=confirmed // DOCUMENTS_A_SECOND)
        known |= made
    return [known[name] for name in names.values() if name in known]


def _confirmed(scheme_id: int, language: str) -> QuerySet[Any]:
    documents = Document.objects.confirmed(scheme_id)
    documents = documents.filter(language=language) if language else documents.exclude(language="")
    return documents.values_list("id", "language", F("its_topics"))


def _keywords(topics: dict[int, list[int]]) -> dict[int, list["Worded"]]:
    from classifier.keywords.profiles import Worded

    rows = Keywords.objects.filter(pk__in_array=set().union(*topics.values())).values_list("pk", "keys", "texts")
    worded = {key: Worded(keys, texts) for key, keys, texts in rows}
    return {topic: own for topic, ids in topics.items() if (own := [worded[key] for key in ids if key in worded])}


def _uses(scheme_id: int, language: str, without: list[int], step: int, keys: list[str]) -> dict[str, "Use"]:
    """How a scheme's other topics use some keywords, going by every `step`th document."""
    from classifier.keywords.profiles import Use

    sizes = document_counts.by_topic(scheme_id, own=True, filing=Filing.CONFIRMED, language=language)
    for topic in without:
        del sizes[topic]
    documents, parameters = _confirmed(scheme_id, language).query.sql_with_params()
    keywords, listed = "SELECT document_id, key FROM library_keywords, unnest(keys) key WHERE key = ANY(%s)", [keys]
    if len(keys) <= _FEW_KEYS:
        keywords, listed = f"{keywords} AND keys && %s::text[]", [keys, keys]
    statement = _USES.format(documents=documents, keywords=keywords)
    rows = _rows(statement, [*parameters, *listed, step, step, literal(sizes), literal(sizes.values())])
    return {key: Use(*use) for key, *use in rows}


def _rows(statement: str, parameters: list[Any]) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall()
