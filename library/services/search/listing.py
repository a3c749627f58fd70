"""The documents that a filter chooses, a page at a time and with their counts."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from classifier.search.query import Clause
from library.models import Document
from library.services.documents import document_counts
from library.services.search.document_filters import DocumentFilter
from library.services.search.facets import Facets
from library.services.topics.schemes import all_schemes

if TYPE_CHECKING:
    from library.services.base.id_arrays import Ids
    from library.services.search.matching import Search

FACETED = 10_000  # the first documents of a list that its facets are counted on, where no stored count serves


def rows_needed(page: str | None, size: int) -> int | None:
    """To show a page, and to know whether another follows. None stands for all."""
    page = page or "1"
    return int(page) * size + 1 if re.fullmatch("[0-9]{1,9}", page) else None


class Listing:
    """In the filter's order, or `order`; else newest first or, for a search, best first. A paginator can take it.

    `needed` is how far the caller will read: a search for a phrase looks no further than it has to.
    """

    def __init__(self, chosen: DocumentFilter, needed: int | None = None, order: Sequence[str] = ()) -> None:
        self._chosen, self._counted = chosen, chosen.counted
        self._queryset, self._order = chosen.queryset, chosen.order or order
        self._documents = chosen.narrow(chosen.queryset)
        self._search: Search | None = None
        if query := chosen.form.cleaned_data.get("q"):
            from library.services.search import matching  # numpy, which commands that list nothing should not load

            self._search = matching.Search(query, self._documents, None if self._order else needed, chosen.left_out)

    @property
    def clauses(self) -> list[Clause]:
        return self._search.clauses if self._search else []

    @property
    def count_is_exact(self) -> bool:
        return self._search is None or self._search.complete

    def count(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        if self._counted is None:
            return len(self._ids)
        scheme_id, values = self._counted
        return document_counts.count(scheme_id, **values)

    @cached_property
    def _ids(self) -> "Ids":
        """All of a list that has no stored count, so that its filters run once for count, page and facets."""
        if self._search:
            return self._search.ids
        from library.services.base.id_arrays import ids_of

        ids = ids_of(self._documents)
        ids.sort()
        return ids[::-1]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, places: slice) -> list[Document]:
        start, stop, _step = places.indices(self._count)
        if self._order:
            ids = self._in_order(start, stop)
        else:
            ids = self._search.page(start, stop) if self._search else self._newest(start, stop)
        documents = {document.pk: document for document in self._queryset.filter(pk__in=ids)}
        return [documents[key] for key in ids if key in documents]

    def _in_order(self, start: int, stop: int) -> list[int]:
        documents = self._documents.in_scheme(self._chosen.scheme_id)  # type: ignore[attr-defined]
        if self._search:
            documents = documents.filter(pk__in_array=self._search.ids.tolist())
        return list(documents.order_by(*self._order).values_list("id", flat=True)[start:stop])

    def _newest(self, start: int, stop: int) -> list[int]:
        if self._counted is None:
            return self._ids[start:stop].tolist()
        # Only ids are skipped, and from the nearer end.
        ids = self._documents.values_list("id", flat=True)
        if start > self._count // 2:
            return list(ids.order_by("id")[self._count - stop : self._count - start])[::-1]
        return list(ids.order_by("-id")[start:stop])

    def facets(self, *, subtopics_only: bool = False) -> Facets:
        """With `subtopics_only`, a scheme in which a topic was chosen need have only that topic's subtopics counted."""
        counts = Facets()
        if not self._count:
            return counts
        scheme_ids = [scheme.pk for scheme in all_schemes()]
        if self._counted:
            scheme_ids = counts.add_stored(*self._counted, scheme_ids, subtopics_only=subtopics_only)
            if not scheme_ids:
                return counts
        whole = self._counted is not None and not subtopics_only
        read = self._documents if whole else Document.objects.filter(pk__in_array=self._newest(0, FACETED))
        if not self._counted:
            counts.add_fields_of(read)
        counts.add_topics_of(read, scheme_ids)
        if not (whole or (self.count_is_exact and self._count <= FACETED)):
            counts.partly = set(scheme_ids)
            counts.exact = self._counted is not None
        return counts
