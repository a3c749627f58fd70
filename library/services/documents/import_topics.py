"""The topics that an import made: they go when it is undone, and come back with a document from the bin."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from library.formats.record import PATH_SEPARATOR, Subject
from library.models import Document, Filing, Import, Priority, Stage, Topic, TopicProfile, bulk, locked
from library.models.topics import new_stamp
from library.services.base import locks, work
from library.services.topics.topic_editing import TopicFinder
from library.services.topics.topic_tree import current_tree


@transaction.atomic
def withdraw(imported: Import) -> None:
    """Take away those that no document outside the bin has, and that nobody has worked on."""
    if not imported.topics.exists():
        return
    locks.take(locks.Lock.TOPICS_IN_USE)
    locks.take(locks.Lock.TOPIC_NAMES)
    tree = current_tree()
    plain = imported.topics.filter(retired_at=None, uri="", seed_words={}, alternative_names={})
    unused = set(plain.values_list("id", flat=True))
    for topics in Document.objects.live().filter(topics__overlap=list(unused)).values_list("topics").distinct():
        unused.difference_update(*topics)
    for topic, _depth in reversed(list(tree.walk())):  # subtopics first
        if topic.pk not in unused:
            unused.discard(topic.parent_id or 0)
    if unused:
        Topic.objects.filter(pk__in=unused).update(undone=True, retired_at=timezone.now(), stamp=new_stamp())
        TopicProfile.objects.filter(topic__in=unused).delete()
        suggested = Document.objects.live().filter(filing=Filing.REVIEW, suggested__overlap=list(unused))
        work.request(suggested, Stage.FILING, Priority.AGAIN)


def bring_back(documents: QuerySet[Document]) -> None:
    """Give documents, in place of their withdrawn topics, live ones of the same names. Use it in a transaction."""
    locks.share(locks.Lock.TOPICS_IN_USE)
    tree = current_tree()
    if not (gone := {topic.pk for topic in tree.topics.values() if topic.undone}):
        return
    finder, holders = TopicFinder(), locked(documents.filter(topics__overlap=list(gone)).only("topics", "language"))
    for document in holders:
        topics = []
        for key in document.topics:
            path = PATH_SEPARATOR.join(topic.name for topic in tree.lineage(key))
            topics += finder.find_or_create([Subject(f"> {path}")], document.language) if key in gone else [key]
        document.topics = list(dict.fromkeys(topics))
    bulk.update(holders, ["topics"])
