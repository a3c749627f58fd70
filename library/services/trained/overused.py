"""The topics that a model suggests far more often than people give them, which a librarian may want to bar."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

from django.db.models import F, Q

from library.models import Document, Filing, Kind, Status, TrainedModel
from library.services.documents import document_counts
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree

LISTED = 15
_TOO_OFTEN = 3  # times as often as people give it
_FEWEST = 5  # suggestions; fewer may be chance
_LATEST = 1000  # documents in review that are looked at
# Nobody has judged those yet, so a topic must stand out: by this share of them, or by so many times the usual count.
_COMMON, _TIMES_USUAL = 0.1, 10


@dataclass(frozen=True)
class Overused:
    topic: TopicNode
    suggested: int
    documents: int  # among so many
    right: int | None = None  # None: they wait for review


def overused(trained: TrainedModel, kind: Kind, tree: TopicTree) -> list[Overused]:
    """Those with the most wrong suggestions first. The test comes first, but a new thesaurus has none."""
    found: dict[int, Overused] = {}
    for entry in _in_test(trained, kind, tree) + (_in_review(trained, tree) if kind == Kind.SUBJECTS else []):
        if tree.suggestible([entry.topic.pk]) == [entry.topic.pk]:
            found.setdefault(entry.topic.pk, entry)
    return sorted(found.values(), key=lambda entry: ((entry.right or 0) - entry.suggested) / entry.documents)[:LISTED]


def _in_test(trained: TrainedModel, kind: Kind, tree: TopicTree) -> list[Overused]:
    """A class also has the documents below it: a model may have learned 34 for all the numbers of law."""
    documents, given = trained.evaluation["documents"], Counter[int]()
    for score in trained.evaluation["topics"]:
        for topic in tree.lineage_ids(score["topic"]) if kind == Kind.CLASSES else [score["topic"]]:
            given[topic] += score["support"]
    return [
        Overused(tree.topics[score["topic"]], suggested, documents, round(suggested * score["precision"]))
        for score in trained.evaluation["topics"]
        if (suggested := score.get("suggested", 0)) >= max(_FEWEST, _TOO_OFTEN * given[score["topic"]])
    ]


def _in_review(trained: TrainedModel, tree: TopicTree) -> list[Overused]:
    scheme_id, language = trained.scheme_id, trained.language
    # Looking for more than there are would read the whole table.
    most = min(_LATEST, document_counts.count(scheme_id, filing=Filing.REVIEW, language=language))
    waiting = Document.objects.in_scheme(scheme_id).filter(Q(its_filing=Filing.REVIEW), language=language)
    waiting = waiting.filter(status=Status.REVIEW) if trained.scheme.is_main else waiting.live()
    latest = list(waiting.order_by("-id").values_list(F("its_suggested"), flat=True)[:most])
    counts = Counter(chain.from_iterable(latest))
    least = min(_COMMON * len(latest), _TIMES_USUAL * counts.total() / max(len(counts), 1))
    common = [key for key, count in counts.items() if count >= max(_FEWEST, least)]
    given = document_counts.by_topic(scheme_id, own=True, only=common, filing=Filing.CONFIRMED)
    confirmed = max(document_counts.count(scheme_id, filing=Filing.CONFIRMED), 1)
    return [
        Overused(tree.topics[key], counts[key], len(latest))
        for key in common
        if counts[key] / len(latest) >= _TOO_OFTEN * given[key] / confirmed
    ]
