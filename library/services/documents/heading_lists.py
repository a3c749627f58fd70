"""Unknown headings as pages and reports list them: each once, with the number of its records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any
from uuid import UUID

from django.db.models import Count, Max, Min, QuerySet, Value
from django.utils.translation import get_language

from library.models import Scheme
from library.models.imports import HeadingDecision, UnknownHeading
from library.services.documents.unknown_headings import dismissed, mappings, waiting
from library.services.topics.topic_tree import current_tree

STATES = ("waiting", "mapped", "dismissed")


@dataclass(frozen=True)
class Listed:
    key: UUID
    scheme_id: int
    name: str
    records: int
    topic: int | None  # the nearest, or the one that it was mapped to

    @property
    def topics(self) -> list[int]:
        return [self.topic] if self.topic else []


def counted(headings: QuerySet[UnknownHeading]) -> QuerySet:
    """For `listed`: each heading once, the commonest first. Documents in the bin do not count."""
    rows = headings.filter(document__trashed_at=None).values_list("key", "scheme_id")
    summed = rows.annotate(first=Min("name"), records=Count("id"), like=Max("nearest"))
    return summed.order_by("-records", "first", "key")


def in_state(state: str, scheme_id: int) -> QuerySet:
    """For `listed`, by one of STATES."""
    if state == "mapped":
        return mappings(scheme_id).values_list("key", "scheme_id", "name", Value(0), "topic")
    headings = waiting() if state == "waiting" else dismissed()
    return counted(headings.filter(scheme=scheme_id))


def listed(rows: Iterable[tuple]) -> list[Listed]:
    tree_of = cache(current_tree)
    return [
        Listed(key, scheme_id, name, records, tree_of(scheme_id).live(topic or 0))
        for key, scheme_id, name, records, topic in rows
    ]


def described(headings: Sequence[Listed]) -> list[dict[str, Any]]:
    """As the API and an import's report give them."""
    slugs, tree_of = dict(Scheme.objects.values_list("id", "slug")), cache(current_tree)
    return [
        {
            "id": str(heading.key),
            "scheme": slugs[heading.scheme_id],
            "heading": heading.name,
            "documents": heading.records,
            "topic": tree_of(heading.scheme_id).path(heading.topic, get_language()) if heading.topic else None,
        }
        for heading in headings
    ]


def counts_by_scheme() -> dict[int, int]:
    """How many different headings wait in each scheme that has any, or has decisions on earlier ones."""
    decided = dict.fromkeys(HeadingDecision.objects.values_list("scheme_id", flat=True).distinct(), 0)
    live = waiting().filter(document__trashed_at=None)
    return decided | dict(live.values_list("scheme_id").annotate(Count("key", distinct=True)))
