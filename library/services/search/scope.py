"""The documents that a list is made of, or that a search may find or draw a suggestion from."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from library.models import MAIN, Document, Status
from library.services.base.id_arrays import ids_of
from library.services.documents.census import Census, Mask, current
from library.services.documents.visibility import Visibility


@dataclass(frozen=True)
class Scope:
    census: Census
    among: Mask  # what the filters that the census knows leave, whoever may see it
    rest: QuerySet[Document] | None  # what the other filters leave, if there are any
    visible: Visibility

    @classmethod
    def whole(cls, visible: Visibility) -> "Scope":
        census = current()
        return cls(census, census.where(status=Status.values), None, visible)

    @property
    def is_empty(self) -> bool:
        """Known without looking."""
        return self.rest is not None and self.rest.query.is_empty()

    @cached_property
    def seen(self) -> Mask:
        """All the documents that they may see."""
        return self.census.where(MAIN, **{"status": Status.values} | self.visible.values)

    @cached_property
    def mask(self) -> Mask:
        found = self.among if self.visible.is_staff else self.among & self.seen
        return found if self.rest is None else found & self.census.mask_of(ids_of(self.rest))
