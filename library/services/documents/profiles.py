"""Keeping each topic's keyword profile current.

A keyword's weight in one topic depends on all the others, so a language's profiles are rebuilt together.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import Min, Q, Sum
from django.utils import timezone

from library.machine.broker import Queue, wake
from library.models import Document, Keywords, Label, LabelSource, ProfileChange, Status, TopicProfile, Version, bulk
from library.services.base import locks
from library.services.base.changes import profiles_changed
from library.services.topics.topic_tree import current_tree

# A change waits a second for each so many documents, which keeps rebuilding to a small part of a worker's time.
DOCUMENTS_A_SECOND = 3000
# What a document's keywords are found in.
_WORDED = ["title", "abstract", "text", "language", "original_id"]


def take_out(ids: Collection[int]) -> None:
    """Take the keywords of documents that go to the bin out of the profiles at once. The weights wait for a rebuild."""
    tree, topics = current_tree(), defaultdict(set)
    # Any topic that a person ever gave it, since a profile may be older than its present label.
    given = Label.objects.filter(document_id__in_array=ids).exclude(source=LabelSource.MODEL)
    for key, own in given.values_list("document_id", "topics"):
        topics[key].update(tree.live_ids(own))
    if not topics:
        return
    members = defaultdict(list)
    found = Keywords.objects.filter(pk__in_array=topics).values_list("pk", "document__language", "keys")
    for key, language, keywords in found:
        for topic in topics[key]:
            members[topic, language].append(set(keywords))
    # A profile may also be older than an edit, and what keywords the document had then is not known.
    edits = Version.objects.filter(document_id__in_array=topics, fields__has_any_keys=_WORDED)
    unknown = {topic for key in edits.values_list("document_id", flat=True) for topic in topics[key]}

    stored = TopicProfile.objects.filter(topic__in_array=set().union(*topics.values()))
    profiles = [
        profile
        for profile in stored.order_by("id").select_for_update()
        if (profile.topic_id, profile.language) in members or profile.topic_id in unknown
    ]
    for profile in profiles:
        _subtract(profile, members[profile.topic_id, profile.language])
    bulk.update(profiles, ["documents", "keywords", "links"])
    stored.filter(Q(documents=0) | Q(topic__in_array=unknown)).delete()
    profiles_changed(profile.language for profile in profiles)


def _subtract(profile: TopicProfile, documents: list[set[str]]) -> None:
    """`documents` holds the keys of each one's keywords."""

    def left(entry: dict[str, Any], *keys: str) -> dict[str, Any]:
        return entry | {"count": entry["count"] - sum(own.issuperset(keys) for own in documents)}

    keywords = (left(entry, entry["key"]) for entry in profile.keywords)
    profile.keywords = [entry for entry in keywords if entry["count"] > 0]
    kept = {entry["key"] for entry in profile.keywords}
    links = (left(link, link["source"], link["target"]) for link in profile.links)
    profile.links = [link for link in links if link["count"] > 0 and {link["source"], link["target"]} <= kept]
    profile.documents = max(profile.documents - len(documents), 0)


def request_what_is_due() -> None:
    if _due():
        wake(Queue.KEYWORDS)


def rebuild_what_is_due() -> None:
    for language in _due():
        rebuild(language)


def _due() -> list[str]:
    def wait(language: str) -> timedelta:
        documents = TopicProfile.objects.filter(language=language).aggregate(all=Sum("documents"))["all"]
        return timedelta(seconds=(documents or 0) // DOCUMENTS_A_SECOND)

    changes = ProfileChange.objects.values_list("language").annotate(Min("created_at"))
    return [language for language, first in changes if first + wait(language) <= timezone.now()]


@transaction.atomic
def rebuild(language: str) -> None:
    from classifier.keywords.profiles import Labelled, profiles_of

    if not locks.try_to_take(locks.Lock.PROFILES):
        return
    # The notes go first: a change that this reading misses leaves its own.
    ProfileChange.objects.filter(language=language).delete()
    documents = Document.objects.confirmed().filter(language=language, keywords__isnull=False).order_by("id")
    rows, read = documents.values_list("id", "topics", "keywords__keys", "keywords__texts"), []

    def labelled() -> Iterator[Labelled]:
        for key, topics, keys, texts in rows.iterator(chunk_size=5000):
            read.append(key)
            yield Labelled(topics, keys, texts)

    profiles = profiles_of(labelled())
    # This waits for whoever is binning documents now. Whoever comes later takes them out of the new profiles.
    with connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLE {TopicProfile._meta.db_table} IN EXCLUSIVE MODE")
    if Document.objects.exclude(status=Status.TRASHED).filter(pk__in_array=read).count() < len(read):
        profiles_changed([language])  # the result holds a binned document's keywords, so it is made again
        return
    TopicProfile.objects.filter(language=language).delete()
    bulk.insert([TopicProfile(topic_id=topic, language=language, **vars(own)) for topic, own in profiles.items()])
