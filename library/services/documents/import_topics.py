"""The topics that an import made: they go when it is undone, and come back with a document from the bin."""

from django.contrib.postgres.aggregates import ArrayAgg
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from library.formats.record import PATH_SEPARATOR, Subject
from library.models import Document, Filing, Import, Priority, Stage, Topic, locked
from library.models.imports import HeadingDecision
from library.services.base import locks, work
from library.services.documents import placements
from library.services.topics.topic_editing import TopicFinder
from library.services.topics.topic_tree import current_tree


@transaction.atomic
def withdraw(imported: Import) -> None:
    """Take away those that no document outside the bin has, and that nobody has worked on."""
    if not imported.topics.exists():
        return
    locks.take(locks.Lock.TOPICS_IN_USE)
    locks.take(locks.Lock.TOPIC_NAMES)
    for scheme_id in set(imported.topics.values_list("scheme_id", flat=True)):
        _withdraw_from(scheme_id, imported)


def _withdraw_from(scheme_id: int, imported: Import) -> None:
    plain = imported.topics.filter(scheme=scheme_id, retired_at=None, uri="", seed_words={}, alternative_names={})
    unused = set(
        plain.exclude(pk__in=HeadingDecision.objects.exclude(topic=None).values("topic")).values_list("id", flat=True)
    )
    documents = Document.objects.live().in_scheme(scheme_id)
    for topics in documents.filter(Q(its_topics__overlap=list(unused))).values_list(F("its_topics")).distinct():
        unused.difference_update(*topics)
    for topic, _depth in reversed(list(current_tree(scheme_id).walk())):  # subtopics first
        if topic.pk not in unused:
            unused.discard(topic.parent_id or 0)
    if unused:
        Topic.objects.filter(pk__in=unused).update(undone=True, retired_at=timezone.now())
        suggested = documents.filter(Q(its_filing=Filing.REVIEW, its_suggested__overlap=list(unused)))
        work.request(suggested, Stage.FILING, Priority.AGAIN, scheme_id)


def bring_back(documents: QuerySet[Document]) -> None:
    """Give documents, in place of their withdrawn topics, live ones of the same names. Use it in a transaction."""
    locks.share(locks.Lock.TOPICS_IN_USE)
    withdrawn = Topic.objects.filter(undone=True).values_list("scheme_id").annotate(ids=ArrayAgg("id"))
    for scheme_id, gone in withdrawn.order_by("scheme_id"):
        _bring_back_in(scheme_id, documents, set(gone))


def _bring_back_in(scheme_id: int, documents: QuerySet[Document], gone: set[int]) -> None:
    chosen = Document.objects.filter(pk__in=documents.values("id")).in_scheme(scheme_id)
    holders = locked(chosen.filter(Q(its_topics__overlap=list(gone))).only("topics", "language"))
    tree, finder, placed = (
        current_tree(scheme_id),
        TopicFinder(None, scheme_id),
        placements.in_scheme(holders, scheme_id),
    )
    for own in placed:
        topics = []
        for key in own.topics:
            path = PATH_SEPARATOR.join(topic.name for topic in tree.lineage(key))
            topics += finder.find_or_create([Subject(f"> {path}")], own.document.language) if key in gone else [key]
        own.topics = list(dict.fromkeys(topics))
    placements.save(placed, ["topics"])
