"""A topic as the tree in memory holds it."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from library.models import Topic

_NOTHING: Mapping[str, Any] = {}


@dataclass(slots=True, eq=False)
class TopicNode:
    """Its fields are those of `Topic`. A process may hold 100,000 of them, so notes and links stay in the database."""

    pk: int
    scheme_id: int
    parent_id: int | None
    also_under: Sequence[int]
    name: str
    names: Mapping[str, str]
    alternative_names: Mapping[str, Sequence[str]]
    seed_words: Mapping[str, Sequence[str]]
    uri: str
    uuid: UUID
    notation: str
    barred: bool
    retired_at: datetime | None
    merged_into_id: int | None
    imported_id: int | None
    undone: bool

    def __post_init__(self) -> None:
        # Equal strings and empty containers are stored once.
        own = self.name
        self.names = {sys.intern(code): own if name == own else name for code, name in self.names.items()} or _NOTHING
        self.alternative_names, self.seed_words = self.alternative_names or _NOTHING, self.seed_words or _NOTHING
        self.also_under = tuple(self.also_under)

    @classmethod
    def of(cls, topic: Topic) -> "TopicNode":
        return cls(*(getattr(topic, name) for name in _FIELDS))

    @classmethod
    def read(cls, topics: QuerySet[Topic]) -> Iterator["TopicNode"]:
        return (cls(*row) for row in topics.order_by("id").values_list(*_FIELDS).iterator(chunk_size=2000))

    @property
    def broader_ids(self) -> list[int]:
        """Its parent first."""
        return [self.parent_id, *self.also_under] if self.parent_id else list(self.also_under)

    @property
    def public_uri(self) -> str:
        return self.uri or self.uuid.urn

    def name_in(self, language: str) -> str:
        return self.names.get(language) or self.name

    def label_in(self, language: str) -> str:
        """Its name after its class number, unless the name begins with that."""
        name = self.name_in(language)
        return name if name.split()[:1] == self.notation.split()[:1] else f"{self.notation} {name}".lstrip()


_FIELDS = [field.name for field in fields(TopicNode)]
