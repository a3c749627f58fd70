"""Keeping each topic's keyword profile current.

A keyword's weight in one topic depends on all the others, so a language's profiles are rebuilt together.
"""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Min, Sum
from django.utils import timezone

from library.models import Document, ProfileChange, TopicProfile, bulk
from library.services import locks
from library.site.broker import Queue, wake

# A change waits a second for each so many documents, which keeps rebuilding to a small part of a worker's time.
DOCUMENTS_A_SECOND = 3000


def note_change(languages: Iterable[str]) -> None:
    bulk.insert([ProfileChange(language=language) for language in set(languages) if language])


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
    rows = documents.values_list("topics", "keywords__keys", "keywords__texts").iterator(chunk_size=5000)
    profiles = profiles_of(map(Labelled._make, rows))
    TopicProfile.objects.filter(language=language).delete()
    bulk.insert([TopicProfile(topic_id=topic, language=language, **vars(own)) for topic, own in profiles.items()])
