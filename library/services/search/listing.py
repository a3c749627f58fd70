"""The documents that a filter chooses, a page at a time and with their counts."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from classifier.search.query import Clause
from library.models import Document, Status
from library.services.search import sorting
from library.services.search.document_filters import DocumentFilter
from library.services.search.facets import Facets
from library.services.topics.schemes import all_schemes

if TYPE_CHECKING:
    from library.services.base.id_arrays import Ids
    from library.services.search.searching import Search

FEW = 10  # with fewer matches, the closest documents and another spelling are worth offering
FACETED = 10_000  # the first documents of a list that its facets are counted on, where no stored count serves
NAMED = 1000  # those whose authors, types and keywords are counted


def rows_needed(page: str | None, size: int) -> int | None:
    """To show a page, and to know whether another follows. None stands for all."""
    page = page or "1"
    return int(page) * size + 1 if re.fullmatch("[0-9]{1,9}", page) else None


class Listing:
    """In the filter's order, or `order`; else newest first or, for a search, best first. A paginator can take it.

    `needed` is how far the caller will read: a search for a phrase looks no further than it has to.
    `match=best` is heeded only if it `may_be_loose`, so that no count of what will be acted on has loose matches.
    """

    def __init__(
        self, chosen: DocumentFilter, needed: int | None = None, order: Sequence[str] = (), may_be_loose: bool = False
    ) -> None:
        self._chosen, self._counted = chosen, chosen.counted
        asked = chosen.form.cleaned_data
        self._queryset, self._order = chosen.queryset, asked.get("ordering") or order
        self.is_indexing = chosen.awaits_index  # asked first, as indexing may end while the list is made
        self._scope = chosen.scope
        self.is_loose = may_be_loose and bool(asked.get("q")) and asked.get("match") == "best"
        self._search: Search | None = None
        if query := asked.get("q"):
            self._search = chosen.search(query, self._scope, None if self._order else needed, self.is_loose)

    @property
    def clauses(self) -> list[Clause]:
        return self._search.clauses if self._search else []

    @property
    def count_is_exact(self) -> bool:
        return not self.is_indexing and (self._search is None or self._search.complete)

    def closest(self, count: int) -> list[Document]:
        """If few documents match the query, the best of those that have only some of its words."""
        return self._loaded(self._search.closest(count)) if self._search and self._has_few and not self.is_loose else []

    def corrected(self) -> str:
        """The query as it was probably meant, if it seems to have a misspelt word."""
        return self._search.corrected() if self._search and (self._has_few or self.is_loose) else ""

    def loose_among(self, documents: Sequence[Document]) -> set[int]:
        """The ids of those that lack something that the query asks for."""
        ids = [document.pk for document in documents]
        return set(ids) - self._search.strict_among(ids) if self._search else set()

    @property
    def _has_few(self) -> bool:
        return self._count < FEW and self.count_is_exact

    def count(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return len(self._ids)

    @cached_property
    def _ids(self) -> "Ids":
        """A search's are in no order, and any other list's newest first."""
        return self._search.ids if self._search else self._scope.mask.nonzero()[0][::-1]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, places: slice) -> list[Document]:
        start, stop, _step = places.indices(self._count)
        return self._loaded(self._in_order(start, stop) if self._order else self._unsorted(start, stop))

    def _loaded(self, ids: list[int]) -> list[Document]:
        documents = self._queryset.filter(self._chosen.visible.entries).in_bulk(ids)
        return [documents[key] for key in ids if key in documents]

    def _unsorted(self, start: int, stop: int) -> list[int]:
        return self._search.page(start, stop) if self._search else self._ids[start:stop].tolist()

    def _in_order(self, start: int, stop: int) -> list[int]:
        binned = self._chosen.chosen.get("status") == Status.TRASHED
        return sorting.first(self._ids, stop, self._order, self._chosen.scheme_id, binned=binned)[start:].tolist()

    def facets(self, *, subtopics_only: bool = False, named: int = NAMED, counted: int | None = None) -> Facets:
        """With `subtopics_only`, a scheme in which a topic was chosen need have only that topic's subtopics counted.

        Authors, types and keywords have no stored counts, and are counted on the first `named` documents.
        The others are counted on the first `counted`, where no stored count serves.
        """
        import numpy as np  # which most commands do without

        counts, counted = Facets(), counted or FACETED
        if not self._count:
            return counts
        counts.add_names_of(self._unsorted(0, min(named, self._count)), self._chosen.text_hidden)
        counts.names_exact = self.count_is_exact and self._count <= named
        scheme_ids = [scheme.pk for scheme in all_schemes()]
        if self._counted:
            scheme_ids = counts.add_stored(*self._counted, scheme_ids, subtopics_only=subtopics_only)
            if not scheme_ids:
                return counts
        whole = self._counted is not None and not subtopics_only
        read = self._ids if whole or self._count <= counted else np.array(self._unsorted(0, counted))
        if not self._counted:
            counts.add_fields_of(self._scope.census, read)
        counts.add_topics_of(self._scope.census, read, scheme_ids)
        if not (whole or (self.count_is_exact and self._count <= counted)):
            counts.partly = set(scheme_ids)
            counts.exact = self._counted is not None
        return counts
