"""The filters that somebody asked for, within what they may see."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict

from library.models import Document, Filing, Status
from library.services.documents.visibility import Visibility
from library.services.search.document_filters import DocumentFilter

# These would tell of documents that are hidden, or of what waits for review in a further scheme.
_FOR_STAFF = ("near_duplicate", "similar_to", "reason")
_OPEN_FILINGS = (None, "", Filing.AUTOMATIC, Filing.CONFIRMED)


class VisibleFilter(DocumentFilter):
    """What is hidden is left out like any other filter's documents, so that the stored counts still apply."""

    def __init__(self, asked: QueryDict, documents: QuerySet[Document], visible: Visibility) -> None:
        if not visible.is_staff:
            is_closed = asked.get("status") not in (None, "", Status.ARCHIVED) or not visible.levels
            if is_closed or any(map(asked.get, _FOR_STAFF)) or asked.get("filing") not in _OPEN_FILINGS:
                documents = documents.none()
            asked = asked.copy()
            asked["status"] = Status.ARCHIVED
        super().__init__(asked, visible.censored(documents))
        self.visible, self.text_hidden = visible, visible.text_hidden()

    def narrow(self, rows: QuerySet[Document]) -> QuerySet[Document]:
        return super().narrow(rows).filter(self.visible.entries)

    @cached_property
    def counted(self) -> tuple[int, dict[str, Any]] | None:
        if (counted := super().counted) is None or self.visible.is_staff:
            return counted
        scheme_id, values = counted
        levels = [level for level in self.visible.levels if values.get("access", level) == level]
        return scheme_id, values | {"access": levels}
