"""Topics' keyword profiles, worked out when they are looked at, so that changing a document costs nothing here.

Every look checks which documents a topic has now. A profile is remembered only while they are the same, so it never
shows the keywords of one that went to the bin.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from django.core.cache import cache

from library.models import Keywords, Topic
from library.services.documents import document_counts
from library.services.documents.visibility import STAFF, Visibility
from library.services.topics.topic_tree import current_tree

if TYPE_CHECKING:
    import networkx

    from classifier.keywords.profiles import Worded

# Weights also depend on the other topics. They are remembered for a second for each so many documents.
DOCUMENTS_A_SECOND = 3000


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
    """By topic, one for each language."""
    found: dict[int, list[TopicProfile]] = {topic.pk: [] for topic in topics}
    for scheme_id in {topic.scheme_id for topic in topics}:
        for profile in _profiles(scheme_id, [topic.pk for topic in topics if topic.scheme_id == scheme_id], visible):
            found[profile.topic_id].append(profile)
    return found


def _profiles(scheme_id: int, topic_ids: list[int], visible: Visibility, language: str = "") -> list[TopicProfile]:
    from classifier.keywords.profiles import make_profile  # numpy, which most commands do without
    from library.services.documents.profiled_documents import Confirmed, with_keywords

    if not visible.levels:
        return []
    tree = current_tree(scheme_id)
    under = {topic: tree.with_subtopics(topic) if topic in tree.topics else [topic] for topic in topic_ids}
    codes = [language] if language else filter(None, document_counts.languages())
    confirmed = {code: Confirmed(scheme_id, code, visible) for code in codes}
    members = with_keywords(
        {(topic, code): own.under(under[topic]) for code, own in confirmed.items() for topic in topic_ids}
    )
    names = {key: f"profile:{visible.name}:{key[0]}:{key[1]}:{digest}" for key, (_ids, digest) in members.items()}
    known = cache.get_many(names.values())
    missing: dict[str, dict[int, list[int]]] = defaultdict(dict)
    for (topic, code), (ids, _digest) in members.items():
        if names[topic, code] not in known:
            missing[code][topic] = ids
    for code, topics in missing.items():
        made = {}
        for topic, documents in _keywords(topics).items():
            profile = make_profile(topic, documents, confirmed[code].rivals(under[topic]))
            made[names[topic, code]] = TopicProfile(topic, code, **asdict(profile))
        cache.set_many(made, timeout=confirmed[code].count // DOCUMENTS_A_SECOND)
        known |= made
    return [known[name] for name in names.values() if name in known]


def _keywords(topics: dict[int, list[int]]) -> dict[int, list["Worded"]]:
    from classifier.keywords.profiles import Worded

    rows = Keywords.objects.filter(pk__in_array=set().union(*topics.values())).values_list("pk", "keys", "texts")
    worded = {key: Worded(keys, texts) for key, keys, texts in rows}
    return {topic: own for topic, ids in topics.items() if (own := [worded[key] for key in ids if key in worded])}
