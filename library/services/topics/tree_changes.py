"""Which topics a tree in memory must read again, by the log of changes."""

from dataclasses import dataclass
from itertools import chain

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from library.models import Topic
from library.models.topics import TopicChange

Version = tuple[int, int]  # a change's number and stamp

# A tree that has to go back further than this is read whole.
_MOST_STEPS = 100


@dataclass(frozen=True)
class Step:
    """One catching up of a tree. It is remembered so that it can be taken back."""

    version: Version
    topic_ids: frozenset[int] = frozenset()


def latest_version(scheme_id: int) -> Version:
    # In SQL because nearly every request asks, and building a queryset costs more than running this.
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT number, stamp FROM library_topicchange WHERE scheme_id = %s ORDER BY number DESC LIMIT 1",
            [scheme_id],
        )
        return cursor.fetchone() or (0, 0)


def still_true(steps: list[Step], scheme_id: int) -> tuple[list[Step], set[int]]:
    """The steps whose changes this connection sees, and the topics of the later ones.

    Those were rolled back, lost in a restore, made by a dry run, or are not yet committed by another thread.
    """
    logged = TopicChange.objects.filter(scheme=scheme_id, number__in=[step.version[0] for step in steps])
    versions = set(logged.values_list("number", "stamp"))
    count = max((place for place, step in enumerate(steps, 1) if step.version in versions), default=0)
    return steps[:count][-_MOST_STEPS:], set(chain.from_iterable(step.topic_ids for step in steps[count:]))


def changed_since(version: Version, scheme_id: int, also: set[int]) -> QuerySet[Topic]:
    """One statement reads the log and the topics, so that no topic comes without its new broader topic."""
    ids = RawSQL(
        "SELECT unnest(topics) FROM library_topicchange WHERE scheme_id = %s AND number > %s "
        "UNION ALL SELECT unnest(%s::int[])",
        [scheme_id, version[0], list(also)],
    )
    return Topic.objects.filter(scheme=scheme_id, pk__in=ids)
